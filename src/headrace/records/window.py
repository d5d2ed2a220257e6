"""The part of a source that is in memory."""

import numpy as np

from headrace import errors
from headrace.records.sources import BrokenStreamError, Source

_NOTHING = np.empty(0, np.uint8)
_GROWTH = 4


class Window:
    """Moves through a source. Bytes that it has shown are never written to again."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.failure: Exception | None = None
        """Why the last `load` came short, unless it met a clean end."""
        self._buffer = _NOTHING
        self._start = 0
        self.end = 0
        """The offset after the last byte in memory."""

    def at(self, offset: int) -> np.ndarray:
        """The bytes in memory from `offset` on."""
        if offset < self._start:
            return _NOTHING
        return self._buffer[offset - self._start : self.end - self._start]

    def load(self, offset: int, need: int, want: int) -> np.ndarray:
        """The bytes from `offset` on: `need` or more, unless the source ends or fails first.

        If it has to read, it reads up to `want` bytes.
        """
        self.failure = None
        while len(data := self.at(offset)) < need:
            if not len(data) or offset + need > self._start + len(self._buffer):
                size = max(need, want)
                if self.source.size is None:  # Take memory only for data that proves to be there.
                    size = min(size, max(want, _GROWTH * len(data), 1))
                self._renew(offset, data, self.source.available(offset, size))
            if not self._fill(offset + need):
                return self.at(offset)
        return data

    def _renew(self, offset: int, kept: np.ndarray, size: int) -> None:
        if size > len(kept) or not len(kept):
            buffer = np.empty(size, np.uint8)
            buffer[: len(kept)] = kept
            self._buffer, self._start, self.end = buffer, offset, offset + len(kept)

    def _fill(self, needed_end: int) -> bool:
        """Read into the rest of the buffer, and say whether the source may have more."""
        room = self._buffer[self.end - self._start :]
        if not len(room):
            return False
        try:
            while len(room) and not (self.source.live and self.end >= needed_end):
                count = self.source.read_into(room, self.end)
                if not count:
                    return False
                self.end += count
                room = room[count:]
        except errors.CancelledError:
            raise
        except (BrokenStreamError, errors.OpError) as error:
            self.failure = error
            return False
        return True
