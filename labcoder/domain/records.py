"""Frozen records as JSON, and back."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

# Now, since pydantic cannot load it lazily once Qt has hooked into importing.
import pydantic.fields  # noqa: F401
from pydantic import TypeAdapter

T = TypeVar("T")
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(record: object) -> str:
    return _adapter(type(record)).dump_json(record).decode()


def from_json(kind: type[T], text: str | bytes) -> T:
    record: T = _adapter(kind).validate_json(text)
    return record
