"""The ways in which a call can give no reply."""


class CallError(RuntimeError):
    """A call gave no reply. Its text says why.

    Attributes:
        status: The HTTP status of the failure, if it had one.
    """

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    def __repr__(self) -> str:
        """Inspect logs this as a failed sample's reason, which users read."""
        return str(self)


class TransientError(CallError):
    """A failure that may pass, such as a rate limit or a dropped connection.

    Attributes:
        wait: The seconds that the server asked us to wait.
    """

    def __init__(self, message: str, status: int | None, wait: float) -> None:
        super().__init__(message, status)
        self.wait = wait
