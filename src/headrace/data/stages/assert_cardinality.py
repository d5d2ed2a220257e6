"""`assert_cardinality`: a promise about the number of elements, checked as they pass."""

from typing import Any

from headrace import errors
from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.feed import Counting
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.static import known_int


class AssertCardinality(Stage):
    """The input, with an error for each element too many, and one at an end that is not due."""

    name = "assert_cardinality"
    traits = Trait.CHECKS_TOTAL

    def __init__(self, input: Stage, expected: Any) -> None:
        super().__init__(input.layout, input)
        self.expected = self.integer("expected_cardinality", expected)

    def cardinality(self) -> int:
        expected = known_int(self.expected)
        return UNKNOWN if expected is None else expected

    def settings(self) -> dict[str, Any]:
        return {"expected_cardinality": self.expected}

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self.inputs[0], context, state, context.number(self.expected))


def wrong_count(owner: str, expected: int, found: object) -> Failure:
    """The failure for a number of elements other than the one that was asserted."""
    due = "no end of" if expected == INFINITE else expected
    message = f"assert_cardinality: {owner} should have {due} elements, but has {found}"
    return Failure(errors.FailedPreconditionError(message))


class _Cursor(Counting):
    def __init__(self, input: Stage, context: Context, state: State, expected: int) -> None:
        super().__init__(input, context, state)
        self._expected = expected
        self._ended: bool = bool(state and state["ended"])

    def next(self, limit: int) -> Item | None:
        room = limit if self._expected == INFINITE else self._expected - self.count
        item = None if self._ended else self.input.take(max(min(limit, room), 1))
        if isinstance(item, Chunk):
            self.count += item.count
            if room <= 0:
                return wrong_count("the dataset", self._expected, f"at least {self.count}")
        elif item is None and not self._ended:
            self._ended = True
            if self.count != self._expected:
                return wrong_count("the dataset", self._expected, self.count)
        return item

    def state(self) -> State:
        return {**super().state(), "ended": self._ended}
