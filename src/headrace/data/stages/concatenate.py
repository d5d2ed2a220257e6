"""`concatenate`: one input after another."""

from headrace.data.engine.chunk import Item
from headrace.data.engine.feed import Feed, Passing
from headrace.data.engine.stage import INFINITE, UNKNOWN, Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.graph.specs import Layout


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
        super().__init__(common_layout(self.name, inputs), *inputs)

    def cardinality(self) -> int:
        counts = [stage.cardinality() for stage in self.inputs]
        return INFINITE if INFINITE in counts else UNKNOWN if UNKNOWN in counts else sum(counts)

    def open(self, context: Context, state: State) -> Cursor:
        return _Cursor(self.inputs, context, state)


class _Cursor(Passing):
    def __init__(self, inputs: tuple[Stage, ...], context: Context, state: State) -> None:
        self._inputs, self._context = inputs, context
        self._index: int = state["index"] if state else 0
        super().__init__(self._feed(state and state["input"]))

    def _feed(self, position: State) -> Feed:
        return Feed.of(self._inputs[self._index], self._context.branched(self._index), position)

    def next(self, limit: int) -> Item | None:
        while (item := self.input.pull(limit)) is None and self._index + 1 < len(self._inputs):
            self._index += 1
            self.input = self._feed(None)
        return item

    def state(self) -> State:
        return {"input": self.input.position(), "index": self._index}
