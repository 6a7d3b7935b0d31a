"""Send a request in a provider's batch, and tell a whole batch's failure from one line's."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from inspect_ai.model import Model
from inspect_ai.util import LimitExceededError
from tenacity import RetryError

from fairdraw.formats.eval_log import Spec
from fairdraw.solvers.calling.errors import CallError
from fairdraw.solvers.calling.state import state_of
from fairdraw.solvers.calling.uncollected import uncollected

# Inspect gives no batch's state, only an error for each request. These match the errors' text.
_ENDED = re.compile(
    r"ended with status '(cancelled|expired)'|^Batch rejected"  # OpenAI
    r"|^\[(?!request_timeout)\w+\] "  # OpenAI's codes, such as [batch_expired]
    r"|ended in state JOB_STATE_"  # Google
)
_ONE_LINE = re.compile(r"without a result for this request|^\[request_timeout\] |\(code: \w+\)$")
# Anthropic's states arrive as errors of the network, which Inspect would retry.
_ANTHROPIC_STATES = {"APIConnectionError": "was cancelled", "APITimeoutError": "expired"}
_NO_ACCESS = (401, 403)
_REFUSALS = (400, 401, 402, 403, 404, 413, 422, 429)


class _SentOnce(Model):
    """A model whose requests Inspect never sends again.

    `max_retries` then governs only the calls that create a batch and fetch its results. It equals
    the model that it stands for, so that Inspect gives it the task's settings.
    """

    def __init__(self, model: Model) -> None:
        vars(self).update(vars(model))

    def should_retry(self, ex: BaseException) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and other.api is self.api

    def __hash__(self) -> int:
        return id(self.api)


def check_may_send(model: Model, spec: Spec) -> None:
    """Refuse a call after a batch has failed, or if an earlier run's batch may hold its answer."""
    state = state_of(model)
    if not (state.lost_batch or state.batched.holds(spec)):
        state.lost_batch = uncollected(model, spec)
    if state.lost_batch:
        raise CallError(state.lost_batch)


@contextmanager
def in_batch(model: Model, spec: Spec) -> Iterator[Model]:
    """Surrounds one batched request, and gives the model to send it to.

    One line's error is raised as it came. A whole batch's stops all further calls to the model.
    """
    state = state_of(model)
    state.batched.add(model, spec)
    collected = False
    try:
        yield _SentOnce(model)
        collected = True
    except LimitExceededError:
        collected = True
        raise
    except Exception as error:
        cause = error.__cause__ or error  # Inspect wraps some errors, and adds the whole request
        # Inspect hands one error to all of a batch's requests, and each line an error of its own.
        shared, state.batch_error = cause is state.batch_error, cause
        ending = _ending(model, error)
        if not (ending or shared) and _is_one_lines(error):
            collected = True
            raise
        if ending is None and _refused_to_create(cause):
            ending = f"was refused ({_described(cause)})"
        collected = ending is not None
        what = ending or f"gave no results ({_described(cause)})"
        failure = CallError(f"a batch {what}, so no more are sent")
        state.lost_batch = str(failure)
        raise failure from None
    finally:
        state.batched.remove(collected=collected)


def _ending(model: Model, error: Exception) -> str | None:
    """How the provider ended the batch without answering, if it did."""
    if str(model).startswith("anthropic/") and not error.__cause__:
        return _ANTHROPIC_STATES.get(type(error).__name__)
    return f"ended early ({error})" if _ENDED.search(str(error)) else None


def _refused_to_create(error: BaseException) -> bool:
    """Whether the provider turned the batch down, so that there is none to collect.

    Only the requests that create a batch are posted. A server's error leaves it open whether one
    was made.
    """
    last = error.last_attempt.exception() if isinstance(error, RetryError) else error
    response = getattr(last, "response", None)  # httpx's, or under Google's client aiohttp's
    status = getattr(response, "status_code", None) or getattr(response, "status", None)
    method = getattr(getattr(response, "request", response), "method", None)
    return method == "POST" and status in _REFUSALS


def _described(error: BaseException) -> str:
    if isinstance(error, RetryError):
        return f"{type(error.last_attempt.exception()).__name__} at every try"
    return f"{type(error).__name__}: {error}"


def _is_one_lines(error: Exception) -> bool:
    if status := getattr(error, "status_code", None):
        return status not in _NO_ACCESS
    return bool(_ONE_LINE.search(str(error)))
