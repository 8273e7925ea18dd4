"""Turns keyword arguments into the flags of the same names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime, timedelta

_TIMES = {"deadline", "expire", "not_before", "time_limit", "grace", "timeout", "since", "until"}
_SIZES = {"memory", "memory_limit", "log_limit"}
_PLURALS = {"inputs": "input", "outputs": "output"}


def _text(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds")
    if isinstance(value, (int, float)) and name in _TIMES:
        return f"{value:f}s"
    if isinstance(value, (int, float)) and name in _SIZES:
        return f"{value:.0f}B"
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    return str(value)


def _numbers(numbers: Iterable[int]) -> str:
    if isinstance(numbers, range) and numbers and numbers.step > 0:
        return f"{numbers[0]}-{numbers[-1]}:{numbers.step}"
    return ",".join(map(str, numbers))


def _values(name: str, value: object) -> Iterator[str]:
    if isinstance(value, (str, bytes)) or not isinstance(value, Iterable):
        yield _text(name, value)
    elif name == "array":
        yield _numbers(value)
    elif isinstance(value, Mapping):
        for key, given in value.items():
            yield f"{key}={','.join(_values(name, given))}"
    else:
        yield from (_text(name, item) for item in value)


def flags(options: Mapping[str, object]) -> list[str]:
    """None and False leave a flag out. A list or a dict repeats it."""
    words: list[str] = []
    for name, value in options.items():
        flag = "--" + _PLURALS.get(name, name).replace("_", "-")
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for text in _values(name, value):
                words += [flag, text]
    return words
