"""`concatenate`: one input after another."""

from typing import NamedTuple

from headrace.data.engine.chunk import Chunk, Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.randomness import mix
from headrace.graph.specs import Layout

# Stored states name each `concatenate`, so only deeper ones than any of those can have are merged.
_MOST_NESTED = 250


def common_layout(name: str, inputs: tuple[Stage, ...]) -> Layout:
    """The layout that fits the elements of all the inputs."""
    layout = inputs[0].layout
    for other in inputs[1:]:
        try:
            layout = layout.joined_with(other.layout)
        except (TypeError, ValueError) as error:
            raise TypeError(f"the datasets given to {name} do not match: {error}") from None
    return layout


class Concatenate(Stage):
    """The elements of each input in turn."""

    name = "concatenate"
    traits = Trait.IGNORES_POSITIONS

    def __init__(self, *inputs: Stage) -> None:
        layout = common_layout(self.name, inputs)
        if max(stage.depth for stage in inputs) > _MOST_NESTED:
            inputs = tuple(part.stage for stage in inputs for part in _parts_of(stage, 0))
        super().__init__(layout, *inputs)

    def cardinality(self) -> int:
        counts = [part.stage.cardinality() for part in _parts_of(self, 0)]
        return INFINITE if INFINITE in counts else UNKNOWN if UNKNOWN in counts else sum(counts)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self, context, state)


class _Part(NamedTuple):
    stage: Stage
    branch: int


def _parts_of(stage: Stage, branch: int) -> list[_Part]:
    """The inputs, with those of nested concatenations in their place, however deep those go."""
    parts, pending = [], [_Part(stage, branch)]
    while pending:
        stage, branch = part = pending.pop()
        if type(stage) is Concatenate:
            inputs = [_Part(each, mix(branch, at)) for at, each in enumerate(stage.inputs)]
            pending += reversed(inputs)
        else:
            parts.append(part)
    return parts


def _flat_state(stage: Stage, state: State) -> tuple[int, State, int]:
    """The part, the position in it and a count to skip, from a state with a level for each nesting.

    States of version 1 are like that.
    """
    part, skip, position = 0, 0, {"state": state, "skip": 0}
    while type(stage) is Concatenate and position["state"]:
        state, skip = position["state"], skip + position["skip"]
        part += sum(len(_parts_of(earlier, 0)) for earlier in stage.inputs[: state["index"]])
        stage, position = stage.inputs[state["index"]], state["input"]
    if type(stage) is Concatenate:
        return part, None, skip + position["skip"]
    return part, position, skip


class _Cursor(Passing):
    def __init__(self, stage: Concatenate, context: Context, state: State) -> None:
        self._parts, self._context = _parts_of(stage, context.branch), context
        if state and "part" in state:
            self._part, position, skip = state["part"], state["input"], 0
        else:
            self._part, position, skip = _flat_state(stage, state)
        super().__init__(self._feed(position))
        while skip and ((item := self.input.take(skip)) or self._advance()):
            skip -= item.count if isinstance(item, Chunk) else item is not None

    def _feed(self, position: State) -> Feed:
        stage, branch = self._parts[self._part]
        return Feed.of(stage, self._context._replace(branch=branch), position)

    def _advance(self) -> bool:
        if self._part + 1 == len(self._parts):
            return False
        self._part += 1
        self.input = self._feed(None)
        return True

    def next(self, limit: int) -> Item | None:
        while (item := self.input.pull(limit)) is None and self._advance():
            pass
        return item

    def state(self) -> State:
        return {"input": self.input.position(), "part": self._part}
