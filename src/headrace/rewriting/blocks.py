"""The graph of a branch or of a loop's body, which notes the Python values written in it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

from headrace.graph.graph import Graph, current_graph, defaults
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.graph.tracing import FunctionGraph
from headrace.rewriting.changes import Changes, Revocable
from headrace.rewriting.places import Place, Variable
from headrace.rewriting.reach import named_by, objects_within

CATCHES = "it catches an error that is raised under a condition on a tensor"


class Block(FunctionGraph):
    """From when it is made until it is closed, ops go into it. `caller` is its Python frame."""

    is_block = True

    def __init__(self, places: Iterable[Place], caller: Any = None) -> None:
        super().__init__()
        self.caller = caller
        self.attempt.converted = True
        self.changes = Changes(places)
        self.writes = self.changes.writes
        self.most_rounds: Any = None
        """For a loop's body: the limit that `set_loop_options` has set."""
        defaults.graphs.append(self)

    def close(self) -> None:
        """Go back to the graph around the block."""
        defaults.graphs.pop()
        self.changes.settle()

    def undo(self) -> dict[Hashable, Any]:
        """Restore the places that matter outside the block, and give what it left in them."""
        left = {key: write.place.get() for key, write in self.writes.items()}
        # The block's own writes go first, which hides the objects that were made in it.
        for key, write in sorted(self.writes.items(), key=lambda item: not item[1].is_direct):
            place, before, is_direct = write
            if not is_direct and left[key] is not before and self._is_of_this_call(place):
                self.writes[key], is_direct = write._replace(is_direct=True), True
            # Other Python values that a called function stores, as in a cache, are stored once.
            is_relevant = is_direct or any(tensors_in(left[key])) or any(tensors_in(before))
            is_named = is_direct and place.owner is None
            if is_named or (is_relevant and is_readable(before, self.outer)):
                place.set(before)
            else:
                del self.writes[key], left[key]
        for snapshot in self.changes.snapshots.values():
            owner = snapshot.owner
            if self._can_see(owner) and (snapshot.is_direct or not self._lasts(owner)):
                kind = type(owner).__name__
                self.attempt.refuse(
                    f"it changes an outer {kind} under a tensor's condition or loop"
                )
        return left

    def abandon(self) -> None:
        """Close the block after an exception, which is fatal even if the user's code catches it."""
        self.close()
        self.attempt.refusal = self.attempt.refusal or CATCHES
        self.changes.snapshots.clear()
        self.undo()

    def is_local(self, place: Place) -> bool:
        """Whether the place is a variable that ends with the function's call."""
        names = self.caller.f_code.co_cellvars if self.caller else ()
        return type(place) is Variable and place.name in names

    def outlives(self, place: Place) -> bool:
        """Whether the place is no part of an object that was made in the block."""
        return place.owner is None or self._can_see(place.owner)

    def _is_of_this_call(self, place: Place) -> bool:
        """Whether the place was there before the block, but not before the traced call."""
        if type(place) is Variable:
            is_seen = self.is_local(place) or self._can_see(place.cell)
            return is_seen and not self._lasts(place.cell)
        owner = place.owner
        return owner is not None and self._can_see(owner) and not self._lasts(owner)

    def _lasts(self, owner: Any) -> bool:
        return not isinstance(self.attempt, Revocable) or self.attempt.lasts(owner)

    def _can_see(self, owner: Any) -> bool:
        return self.caller is not None and id(owner) in self._visible

    @cached_property
    def _visible(self) -> dict[int, Any]:
        variables = [value for name, value in self.caller.f_locals.items() if name[0] != "<"]
        return objects_within([*variables, *named_by(self.caller.f_code, self.caller.f_globals)])


def open_blocks() -> Iterator[Block]:
    """The blocks that this thread is in, from the innermost."""
    graph = current_graph()
    while graph is not None:
        if isinstance(graph, Block):
            yield graph
        graph = graph.outer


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
