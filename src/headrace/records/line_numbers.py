"""Finds the line that an error is on. Lines are counted only then, which keeps reading quick."""

from __future__ import annotations

import os

_READ_BYTES = 1 << 20

_known: dict[str, tuple[int, int]] = {}
"""By path: an offset and its line, from which the count for the next error can go on."""


def note_text_file(path: str, is_plain: bool) -> None:
    """Say that a file is read as text, and whether its offsets are those of the stored bytes."""
    if is_plain and os.path.isfile(path):
        _known[path] = 0, 1
    else:
        _known.pop(path, None)


def line_at(path: str, offset: int) -> int | None:
    """The line, counted from 1, that starts at the offset of a plain, local text file."""
    if (known := _known.get(path)) is None:
        return None
    start, stop = sorted((known[0], offset))
    ends, last = 0, b""
    try:
        with open(path, "rb") as file:
            file.seek(start)
            while data := file.read(min(stop - file.tell(), _READ_BYTES)):
                ends += data.count(b"\n") + data.count(b"\r") - (last + data).count(b"\r\n")
                last = data[-1:]
    except OSError:
        return None
    line = known[1] + (ends if offset >= known[0] else -ends)
    _known[path] = offset, line
    return line
