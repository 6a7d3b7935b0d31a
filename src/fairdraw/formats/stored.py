"""The base of the values that are stored as JSON, and checked when they are read back."""

import json
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fairdraw.errors import InputError
from fairdraw.params.values import check_format


class DamagedError(ValueError):
    """A file is not what fairdraw wrote. Its reader knows what the user should do about that."""


class Stored(BaseModel):
    """A frozen value. Reading ignores unknown keys, so that a later release may add some."""

    model_config = ConfigDict(
        frozen=True, protected_namespaces=(), validate_by_name=True, serialize_by_alias=True
    )

    @classmethod
    def from_file(cls, content: bytes, known_format: int, location: object) -> Self:
        """The value that a whole file holds. Its `format` is checked before its other keys."""
        try:
            stored = json.loads(content)
            check_format(stored["format"], known_format)
            return cls.model_validate(stored)
        except InputError as error:
            raise InputError(f"{location}: {error.message}") from None
        except ValidationError as error:
            raise DamagedError(f"its {error.errors()[0]['loc'][0]} is missing or wrong") from None
        except (KeyError, TypeError):
            raise DamagedError("it has no format") from None
        except ValueError as error:
            raise DamagedError(str(error)) from None


def stored_as(key: str, default: Any = ...) -> Any:
    """A field whose key in the file differs from its name here."""
    return Field(default, validation_alias=key, serialization_alias=key)
