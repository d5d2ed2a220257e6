"""How many elements a stage that makes its own chunks should put in the next one."""

from headrace.data.engine.stage import Context

_FIRST_COUNT = 16


class ChunkSizer:
    """Aims at the byte budget, and at chunks that end where a later stage's batches end.

    A batch that lies within one chunk is a view of it. One that spans two costs a copy.
    """

    def __init__(self, context: Context) -> None:
        self._budget = context.chunk_bytes
        self._batch_size = context.batch_size
        self._given = 0
        self.element_bytes = 0.0
        """The recent mean size of an element, or 0 before the first."""

    def count(self, limit: int) -> int:
        """The size of the next chunk, at most `limit`."""
        if not self.element_bytes:
            return min(limit, _FIRST_COUNT)
        count = max(1, min(limit, int(self._budget / self.element_bytes)))
        to_batch_end = self._batch_size - self._given % self._batch_size
        if count >= to_batch_end:
            return count - (count - to_batch_end) % self._batch_size
        return to_batch_end if to_batch_end <= min(limit, 2 * count) else count

    def note(self, count: int, size: int) -> None:
        """Take note of a chunk of `count` elements and `size` bytes."""
        self._given += count
        each = max(size / count, 1.0)
        self.element_bytes = (self.element_bytes + each) / 2 if self.element_bytes else each
