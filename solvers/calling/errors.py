"""The ways in which a call can give no reply."""


class CallError(RuntimeError):
    """A call gave no reply. Its text says why, and `status` is the HTTP status, if any."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    def __repr__(self) -> str:
        """Inspect logs this as a failed sample's reason, which users read."""
        return str(self)


class TransientError(CallError):
    """A failure worth retrying, such as a rate limit. The server asked for `wait` seconds' rest."""

    def __init__(self, message: str, status: int | None, wait: float) -> None:
        super().__init__(message, status)
        self.wait = wait


class EmptyError(CallError):
    """A response came, but held an error in place of a reply."""


class CapError(CallError):
    """A call was not made, because the run has made as many as it may."""
