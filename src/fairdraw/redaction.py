"""Keep keys out of our output. A provider's error can quote the key that it rejects."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from dotenv import dotenv_values, find_dotenv

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SECRET_ARGUMENT = re.compile(
    "key|token(?!izer)|secret|passw|credential|auth|cookie", re.IGNORECASE
)
_SECRET_FORM = re.compile(
    r"\b(sk-|AIza|hf_|gsk_)[\w*-]{8,}|(?<=Bearer )\S+|(?<=key=)[\w-]+|(?<=://)[^/\s@]+(?=@)"
    r'|(?i:(?<=[-_]key": ")|(?<=[-_]key":")|(?<=token": ")|(?<=token":"))[^"]+'  # in -M's headers
)
# Logs are also read where the key is unknown, so an error loses whatever could be one.
_POSSIBLE_KEY = re.compile(
    r"(?:(?<=key provided: )|(?<=api key: ))[\w*+/=-]+|[a-z\d]{32,}", re.IGNORECASE
)
_LEAST_LENGTH = 8
_ERROR_LENGTH = 300


def redacted(text: str, also: Iterable[str] = ()) -> str:
    """Text without the keys in `also`, the environment or `.env`, or anything like a key."""
    variables = [*os.environ.items(), *_dotenv().items()]
    known = [value for name, value in variables if value and _SECRET_NAME.search(name)]
    keys = {key.strip() for key in (*known, *also) if len(key.strip()) >= _LEAST_LENGTH}
    keys |= {quote(key, safe="", errors="replace") for key in keys}  # as it stands in a URL
    for key in sorted(keys, key=len, reverse=True):  # one key can hold another
        text = text.replace(key, "[redacted]")
    return _SECRET_FORM.sub("[redacted]", text)


def secrets_in(value: object, name: str = "") -> Iterator[str]:
    """The secrets in a model's arguments: values with a secret's name, and the keys in URLs."""
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from secrets_in(each, f"{name}.{key}")
    elif isinstance(value, list | tuple):
        for each in value:
            yield from secrets_in(each, name)
    elif isinstance(value, str) and _SECRET_ARGUMENT.search(name):
        yield value
        yield value.rpartition(" ")[2]  # without a header's scheme, such as Bearer
    elif isinstance(value, str) and name.endswith("url"):
        url = urlsplit(value)
        yield unquote(url.password or url.username or "")
        yield from secrets_in(dict(parse_qsl(url.query)))


def _dotenv() -> dict[str, str | None]:
    """The `.env` file that a run from here would load. Other commands don't load it."""
    file = Path(find_dotenv(usecwd=True))
    readable = file.is_file() and os.access(file, os.R_OK)
    return _parsed(file.read_text(encoding="utf-8-sig", errors="replace")) if readable else {}


@cache
def _parsed(text: str) -> dict[str, str | None]:
    return dotenv_values(stream=io.StringIO(text))


def brief(error: object) -> str:
    """An error on one short line, with no key in it."""
    text = _POSSIBLE_KEY.sub("[redacted]", redacted(" ".join(str(error).split())))
    text = text or type(error).__name__
    return text if len(text) <= _ERROR_LENGTH else f"{text[:_ERROR_LENGTH]}..."
