"""Traces both sides of a condition on a tensor, and joins what they leave into an `If` op."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from functools import reduce
from typing import Any, NamedTuple

from headrace import ops
from headrace.graph.graph import building
from headrace.graph.specs import TypeSpec, spec_of
from headrace.graph.tensor import Tensor
from headrace.rewriting import leaves, plain_values
from headrace.rewriting.blocks import Block, is_readable
from headrace.rewriting.changes import Revocable, Write
from headrace.rewriting.jumps import RETURN, Jump
from headrace.rewriting.places import MISSING, Box, Place
from headrace.values import nest

_UNREAD: Any = object()
"""What a branch leaves in a place that nothing reads after that branch."""


class Exits(NamedTuple):
    """Where a function keeps the jump that is under way, and what it returns."""

    jump: Box
    result: Box


class _Pending:
    """A leaf that is to be made of some outputs of the op."""

    def __init__(self, spec: TypeSpec, at: slice, sources: list[Any]) -> None:
        self._spec, self._at, self._sources = spec, at, sources

    def made_of(self, outputs: list[Tensor]) -> Any:
        return plain_values.noted(self._spec.from_components(outputs[self._at]), *self._sources)


class Branching:
    """Made where the first branch begins. Each branch starts from the same Python values.

    `assigned` are the places that the branches name. With `converts`, Python values in those
    become tensors even if neither branch changes them.
    """

    def __init__(
        self,
        condition: Tensor,
        assigned: Iterable[Place],
        exits: Exits | None = None,
        caller: Any = None,
        converts: bool = True,
    ) -> None:
        self._condition, self._exits, self._caller = condition, exits, caller
        self._places, self._converts = [*assigned, *(exits or ())], converts
        self._blocks = [Block(self._places, caller)]
        self._left: list[dict[Hashable, Any]] = []
        self._outputs: list[list[Tensor]] = [[], []]

    def switch(self) -> None:
        """End the first branch, and begin the second."""
        self._end_branch()
        self._blocks.append(Block(self._places, self._caller))

    def abandon(self) -> None:
        """Give up, since an exception has left a branch."""
        if len(self._left) < len(self._blocks):
            self._blocks[-1].abandon()

    def _end_branch(self) -> None:
        self._blocks[-1].close()
        self._left.append(self._blocks[-1].undo())

    def join(self) -> None:
        """End the branches, and give each place that they wrote to the value of the chosen one."""
        if len(self._blocks) == 1:
            self.switch()
        self._end_branch()
        writes = self._blocks[1].writes | self._blocks[0].writes
        sides = [self._side(writes, left) for left in self._left]
        joined = {}
        if self._exits:
            jumps: list[Jump] = [left[self._exits.jump.key] for left in self._left]
            possible = jumps[0].possible | jumps[1].possible
            code = self._leaf(*[jump.code for jump in jumps]) if len(possible) > 1 else None
            del writes[self._exits.jump.key]
        for key, write in writes.items():
            joined[key] = self._joined(write, [side[key] for side in sides])
        pairs = zip(self._blocks, self._outputs, strict=True)
        _, outputs = ops.If.choose(self._condition, *[b.function([], out) for b, out in pairs])
        for key, (value, is_new) in joined.items():
            writes[key].place.set(value := _filled(value, outputs) if is_new else value)
            if is_new:
                self._note_stand_in(value, [side[key][0] for side in sides])
        if self._exits:
            self._exits.jump.set(Jump.among(possible, _filled(code, outputs)))

    def _note_stand_in(self, joined: Any, sides: list[Any]) -> None:
        attempt = self._blocks[0].attempt
        if isinstance(joined, list | dict) and isinstance(attempt, Revocable):
            attempt.stand_ins[id(joined)] = joined, [side for side in sides if side is not _UNREAD]

    def _side(self, writes: dict[Hashable, Write], left: dict[Hashable, Any]) -> dict[Any, Any]:
        """Each place's value after one branch: as it is, and as a copy."""
        for key, value in left.items():
            writes[key].place.set(value)
        side = {}
        for key, write in writes.items():
            value = _UNREAD if self._is_unread(write.place, left) else write.place.get()
            side[key] = value, leaves.copy_of(value)
        for key in left:
            writes[key].place.set(writes[key].before)
        return side

    def _is_unread(self, place: Place, left: dict[Hashable, Any]) -> bool:
        if self._exits is None:
            return False
        jump = left[self._exits.jump.key]
        if place is self._exits.result:
            return RETURN not in jump.possible
        return jump.has_returned and self._blocks[0].is_local(place)

    def _joined(self, write: Write, sides: list[tuple[Any, Any]]) -> tuple[Any, bool]:
        """A place's value after the op, and whether outputs are still to be put into it."""
        place = write.place
        read = [value for value, _ in sides if value is not _UNREAD]
        if not read:
            return write.before, False
        is_result = self._exits is not None and place is self._exits.result
        converts = self._converts and len(read) == 2 and not self._blocks[0].attempt.lenient
        # What one branch returns is copied, since the other goes on and may change it.
        stays = not (is_result and len(read) == 1) and not (converts and leaves.is_plain(read[0]))
        if read[0] is read[-1] and stays and is_readable(read[0], self._blocks[0].outer):
            return read[0], False
        count = len(self._outputs[0])
        try:
            if any(value is MISSING for value in read):
                raise ValueError("only one branch gives it a value")
            return self._structure([copy for _, copy in sides]), True
        except leaves.NO_TENSORS as error:
            for outputs in self._outputs:
                del outputs[count:]
            return self._unjoined(write, read, error), False

    def _unjoined(self, write: Write, values: list[Any], error: Exception) -> Any:
        """What to leave in a place whose values cannot be joined, which matters if it is read."""
        place, block = write.place, self._blocks[0]
        if block.is_local(place):
            return MISSING
        if write.is_direct and block.outlives(place):
            block.attempt.refuse(f"the branches of a condition differ in {place.name}: {error}")
        # The owner was made in a branch. If not, the use of a branch's tensor gives it away.
        return next((value for value in values if value is not write.before), write.before)

    def _structure(self, values: list[Any]) -> Any:
        read = [value for value in values if value is not _UNREAD]
        if len(read) == 2:
            return nest.map_structure(self._leaf, *values, check_types=False)
        if values[0] is _UNREAD:
            return nest.map_structure(lambda leaf: self._leaf(_UNREAD, leaf), read[0])
        return nest.map_structure(lambda leaf: self._leaf(leaf, _UNREAD), read[0])

    def _leaf(self, *values: Any) -> Any:
        read = [value for value in values if value is not _UNREAD]
        differs = read[0] is not read[-1] or (len(read) == 2 and leaves.is_plain(read[0]))
        if not differs and is_readable(read[0], self._blocks[0].outer):
            return read[0]
        tensors = leaves.of_one_dtype(read)
        specs: list[Any] = [spec_of(tensor) for tensor in tensors]
        spec = reduce(lambda ours, theirs: ours.joined_with(theirs), specs)
        start = len(self._outputs[0])
        for block, value, outputs in zip(self._blocks, values, self._outputs, strict=True):
            with building(block):
                is_unread = value is _UNREAD
                outputs += (
                    leaves.unset(spec.component_specs)
                    if is_unread
                    else spec.to_components(tensors.pop(0))
                )
        return _Pending(spec, slice(start, len(self._outputs[0])), read)


def _filled(structure: Any, outputs: list[Tensor]) -> Any:
    def fill(leaf: Any) -> Any:
        return leaf.made_of(outputs) if type(leaf) is _Pending else leaf

    return nest.map_structure(fill, structure)
