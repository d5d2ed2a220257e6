"""The graph of a branch or of a loop's body, which notes the Python values written in it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from headrace.graph.graph import Graph, current_graph, defaults
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.graph.tracing import FunctionGraph
from headrace.rewriting.places import Attribute, Item, Place, Variable, is_reachable

CATCHES = "it catches an error that is raised under a condition on a tensor"


class Write(NamedTuple):
    """A place that a block writes to, and what it held before."""

    place: Place
    before: Any
    is_direct: bool
    """Whether the block's own statements write to it, and not a function that they call."""


class Block(FunctionGraph):
    """From when it is made until it is closed, ops go into it. `caller` is its Python frame."""

    is_block = True

    def __init__(self, places: Iterable[Place], caller: Any = None) -> None:
        super().__init__()
        self.caller = caller
        self.attempt.converted = True
        self.writes = {place.key: Write(place, place.get(), True) for place in places}
        self.changed_in_place: list[Any] = []
        """Objects, such as arrays, whose changes cannot be undone."""
        self.most_rounds: Any = None
        """For a loop's body: the limit that `set_loop_options` has set."""
        defaults.graphs.append(self)

    def close(self) -> None:
        """Go back to the graph around the block."""
        defaults.graphs.pop()

    def undo(self) -> dict[Hashable, Any]:
        """Restore the places that matter outside the block, and give what it left in them."""
        left = {}
        for key, (place, before, is_direct) in list(self.writes.items()):
            value = place.get()
            # Python values that a called function stores, as in a cache, are stored once for all.
            is_relevant = is_direct or any(tensors_in(value)) or any(tensors_in(before))
            is_named = is_direct and place.owner is None
            if is_named or (is_relevant and is_readable(before, self.outer)):
                left[key] = value
                place.set(before)
            else:
                del self.writes[key]
        for owner in self.changed_in_place:
            if self._can_see(owner):
                kind = type(owner).__name__
                self.attempt.refuse(f"it changes a {kind} under a condition or a loop on a tensor")
        return left

    def abandon(self) -> None:
        """Close the block after an exception, which is fatal even if the user's code catches it."""
        self.close()
        self.attempt.refusal = self.attempt.refusal or CATCHES
        self.changed_in_place.clear()
        self.undo()

    def is_local(self, place: Place) -> bool:
        """Whether the place is a variable that ends with the function's call."""
        names = self.caller.f_code.co_cellvars if self.caller else ()
        return type(place) is Variable and place.name in names

    def outlives(self, place: Place) -> bool:
        """Whether the place is no part of an object that was made in the block."""
        return place.owner is None or self._can_see(place.owner)

    def _can_see(self, owner: Any) -> bool:
        if self.caller is None:
            return False
        named = [self.caller.f_globals.get(name) for name in self.caller.f_code.co_names]
        variables = [value for name, value in self.caller.f_locals.items() if name[0] != "<"]
        return is_reachable(owner, [*variables, *named])


def open_blocks() -> Iterator[Block]:
    """The blocks that this thread is in, from the innermost."""
    graph = current_graph()
    while graph is not None:
        if isinstance(graph, Block):
            yield graph
        graph = graph.outer


def note_write(place: Place, caller: Any) -> None:
    """Tell the open blocks that the code of a Python frame is about to write to a place."""
    for block in open_blocks():
        is_direct = caller is not None and block.caller is caller
        earlier = block.writes.get(place.key) or Write(place, place.get(), False)
        block.writes[place.key] = earlier._replace(is_direct=is_direct or earlier.is_direct)


def tensors_in(value: Any, depth: int = 8) -> Iterator[list[Tensor]]:
    """The plain tensors of each dense or composite tensor in a structure."""
    if isinstance(value, Tensor):
        yield [value]
    elif isinstance(value, CompositeTensor):
        # Taking it apart by its spec might add ops. A dataset's tensors are in its stage.
        parts = [*vars(value).values(), *getattr(getattr(value, "stage", None), "symbolic", ())]
        yield [each for each in parts if isinstance(each, Tensor)]
    elif isinstance(value, dict | list | tuple) and depth:
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item, depth - 1)


def is_readable(value: Any, graph: Graph | None) -> bool:
    """Whether ops in the graph may take all the tensors in the value."""
    return all(
        tensor.is_eager or (graph is not None and graph.can_read(tensor.graph))
        for tensors in tensors_in(value)
        for tensor in tensors
    )


class WatchedItems:
    """Stands for an object while one of its items is assigned or deleted."""

    def __init__(self, owner: Any, caller: Any) -> None:
        self._owner, self._caller = owner, caller

    def __getitem__(self, index: Any) -> Any:
        return self._owner[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        self._note(index, keeps_order=True)
        self._owner[index] = value

    def __delitem__(self, index: Any) -> None:
        self._note(index, keeps_order=False)
        del self._owner[index]

    def _note(self, index: Any, keeps_order: bool) -> None:
        owner = self._owner
        if isinstance(owner, Mapping):
            note_write(Item(owner, index), self._caller)
        elif isinstance(owner, list) and isinstance(index, int) and keeps_order and owner:
            note_write(Item(owner, index % len(owner)), self._caller)
        else:
            for block in open_blocks():
                if block.caller is self._caller:
                    block.changed_in_place.append(owner)


class WatchedAttributes:
    """Stands for an object while one of its attributes is assigned or deleted."""

    def __init__(self, owner: Any, caller: Any) -> None:
        object.__setattr__(self, "_watched", (owner, caller))

    def __getattribute__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_watched")[0], name)

    def __setattr__(self, name: str, value: Any) -> None:
        owner, caller = object.__getattribute__(self, "_watched")
        note_write(Attribute(owner, name), caller)
        setattr(owner, name, value)

    def __delattr__(self, name: str) -> None:
        owner, caller = object.__getattribute__(self, "_watched")
        note_write(Attribute(owner, name), caller)
        delattr(owner, name)
