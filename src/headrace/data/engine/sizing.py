"""How many elements a stage should put in its next chunk."""

from __future__ import annotations

from headrace import limits
from headrace.data.engine.chunk import MOST_ELEMENTS
from headrace.data.engine.stage import Context

_FIRST_COUNT = 16
_GROWTH = 16
_SECONDS = 0.03
_TIMES_THE_FIXED_COST = 10
_LARGE_FIXED_SECONDS = 0.001
_MOST_STRETCH = 4
_USUAL_STRETCH = 2
# Fresh memory is costly too, so each further budget is earned by bytes done or fixed costs paid.
_BUDGETS_TO_EARN_ONE = 16
_FIXED_SECONDS_TO_EARN_ONE = 0.03
# Time spent waiting, as for a server, counts this much less than CPU time.
_WAITING_DISCOUNT = 25


class _Costs:
    """What a stage's elements have cost so far. Any thread may add to it."""

    def __init__(self) -> None:
        self.element_bytes = 0.0
        self.total_bytes = 0
        self.most_by_time: float = MOST_ELEMENTS
        self.stretch = 1.0
        """How far the byte budget gives way to the fixed cost."""
        self.is_growing = True
        self.fixed_seconds = self.fixed_so_far = 0.0
        self.shortest_seconds = float("inf")
        self.smallest = (MOST_ELEMENTS + 1, 0.0)
        """The count and seconds of the chunk with the fewest elements."""


class ChunkSizer:
    """Aims at the byte budget, and at chunks that end where a later stage's batches end.

    A batch that lies within one chunk is a view of it. One that spans two costs a copy. Where work
    is timed, chunks also stay short enough to be spread, but long beside their fixed cost. All
    sizers of one `owner` share what they learn.
    """

    def __init__(self, context: Context, owner: object) -> None:
        self._chunk_bytes = context.chunk_bytes
        self._batch_size = context.batch_size
        self._costs = context.remembered(owner, _Costs)
        self._given = 0
        growth = max(context.chunk_bytes / limits.chunk_bytes, 1)
        # A budget that has grown with the threads has given way already.
        self._usual_stretch, self._most_stretch = _USUAL_STRETCH / growth, _MOST_STRETCH / growth
        # The more threads there are, the smaller Python's part of a chunk has to be.
        self._times_the_calls = _TIMES_THE_FIXED_COST * growth ** (1 / 2)

    @property
    def element_bytes(self) -> float:
        """The recent mean size of an element, or 0 before the first."""
        return self._costs.element_bytes

    @property
    def total_bytes(self) -> int:
        """The size of all chunks so far."""
        return self._costs.total_bytes

    @property
    def budget(self) -> int:
        """The bytes that a chunk aims at."""
        return int(self._chunk_bytes * self._costs.stretch)

    def fitting(self) -> int:
        """The best size for a chunk, batches aside."""
        costs = self._costs
        if not costs.element_bytes:
            return _FIRST_COUNT
        return max(1, int(min(self.budget / costs.element_bytes, costs.most_by_time)))

    def is_settled(self) -> bool:
        """Whether the size comes from chunks about as large, and is no longer a cautious guess."""
        return not self._costs.is_growing

    def count(self, limit: int, obliging: bool = False) -> int:
        """The size of the next chunk, at most `limit`.

        With `obliging`, a limit a little past the budget is taken for what the reader wants.
        """
        count = max(1, min(limit, self.fitting()))
        if obliging and self.element_bytes and limit <= self._usual_stretch * (count + 1):
            count = max(count, limit)
        to_batch_end = self._batch_size - self._given % self._batch_size
        if count >= to_batch_end:
            return count - (count - to_batch_end) % self._batch_size
        return to_batch_end if to_batch_end <= min(limit, 2 * count) else count

    def note(self, count: int, size: int) -> None:
        """Take note that a chunk of `count` elements and `size` bytes was given."""
        self.advance(count)
        self.learn(count, size)

    def advance(self, count: int) -> None:
        """Take note that `count` elements were given."""
        self._given += count

    def learn(self, count: int, size: int) -> None:
        """Take note that `count` elements needed `size` bytes. Growth is believed at once."""
        each = max(size / count, 1.0)
        self._costs.total_bytes += size
        self._costs.element_bytes = max(each, (self._costs.element_bytes + 3 * each) / 4)

    def note_too_many(self, count: int) -> None:
        """Take note that `count` elements did not fit in memory."""
        self._costs.element_bytes = max(self._costs.element_bytes, 4 * self.budget / count)
        self._costs.is_growing = True

    def learn_time(self, count: int, cpu: float, wall: float, least_fixed: float) -> None:
        """Take note that `count` elements took so many seconds: a fixed cost, and one for each."""
        costs, seconds = self._costs, max(cpu, wall / _WAITING_DISCOUNT)
        (few, short), (many, long) = sorted([costs.smallest, (count, seconds)])
        costs.smallest = few, short
        costs.shortest_seconds = min(costs.shortest_seconds, seconds)
        if 2 * few <= many <= MOST_ELEMENTS:
            costs.fixed_seconds = max(short - few * (long - short) / (many - few), 0.0)
        fixed = min(max(costs.fixed_seconds, least_fixed), costs.shortest_seconds)
        each = (seconds - fixed) / count + 1e-12
        for_calls = self._times_the_calls * min(least_fixed, fixed)
        worth_it = max(_TIMES_THE_FIXED_COST * fixed, for_calls) / each
        most = self._most_stretch if fixed > _LARGE_FIXED_SECONDS else self._usual_stretch
        if least_fixed > _LARGE_FIXED_SECONDS:  # This is counted and not timed, so it is no noise.
            needed = for_calls / each * costs.element_bytes
            most = max(most, min(needed / self._chunk_bytes, _MOST_STRETCH))
        costs.fixed_so_far += fixed
        earned = costs.total_bytes / (_BUDGETS_TO_EARN_ONE * self._chunk_bytes)
        most = min(most, 1 + earned + costs.fixed_so_far / _FIXED_SECONDS_TO_EARN_ONE)
        # Noise in a long job passes for a fixed cost, which must not cost memory.
        longest = max(2 * _SECONDS, for_calls)
        stretched = min(worth_it, count * longest / (seconds + 1e-12))
        costs.stretch = max(min(stretched * costs.element_bytes / self._chunk_bytes, most), 1)
        by_time = max(_SECONDS / each, worth_it)
        if by_time < count == few:
            by_time = min(by_time, count // 2)  # Only a clearly smaller one shows the fixed cost.
        cautious = max(_GROWTH * count, 0 if costs.is_growing else costs.most_by_time)
        costs.most_by_time = min(by_time, cautious, MOST_ELEMENTS)
        costs.is_growing = cautious < min(by_time, self.budget / costs.element_bytes, MOST_ELEMENTS)
