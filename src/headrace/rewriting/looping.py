"""Traces the body of a loop on a tensor into a `While` op."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Iterable
from contextlib import suppress
from typing import Any, NamedTuple

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.graph import building
from headrace.graph.specs import Layout, flattened, spec_of
from headrace.graph.tensor import Tensor
from headrace.graph.tracing import current_attempt
from headrace.ops.lists.base import declare_alike
from headrace.rewriting import leaves, plain_values
from headrace.rewriting.blocks import Block, tensors_in
from headrace.rewriting.branching import Exits
from headrace.rewriting.changes import Write
from headrace.rewriting.jumps import NO_JUMP, NONE, RETURN, Jump
from headrace.rewriting.places import MISSING, Place
from headrace.values import dtypes, nest

Round = Callable[[], Generator[Any, None, Any]]
"""Yields to the loop's statements for one round, and returns the condition for the next."""

_MOST_TRACES = 16


class _Carried(NamedTuple):
    """A place that one round hands to the next: its first value, and what fits all its values."""

    place: Place
    first: Any
    layout: Layout


class _Variable(NamedTuple):
    """The tensors that stand for one value before the loop, in its body, and after a round."""

    first: list[Tensor]
    parameters: list[Tensor]
    last: list[Tensor]
    layout: Layout


class Looping:
    """The body is traced once, unless that shows more places to hand on, or looser shapes."""

    def __init__(self, assigned: Iterable[Place], exits: Exits, caller: Any) -> None:
        self._assigned, self._exits, self._caller = list(assigned), exits, caller
        self._attempt = current_attempt()
        self._carried: dict[Hashable, _Carried] = {}
        self._attempt.has_loop = True
        for place in self._assigned:
            value = place.get()
            if not (leaves.is_plain(value) and self._attempt.leaves_to_python()):
                with suppress(*leaves.NO_TENSORS):
                    self._carry(place, value, value)

    def _carry(self, place: Place, first: Any, later: Any) -> None:
        def leaf(*values: Any) -> Any:
            return None if values[0] is values[1] is None else leaves.of_one_dtype(values)[0]

        tensors = nest.map_structure(leaf, first, later, check_types=False)
        layout = Layout(nest.map_structure(spec_of, tensors))
        self._carried[place.key] = _Carried(place, tensors, layout)

    def abandon(self) -> None:
        """Give up, since an exception has left the body."""
        self._block.abandon()

    def traced(self, condition: Tensor, one_round: Round, endless: bool) -> Generator[Any]:
        """Yield to the loop's statements as `one_round` does, then add the op."""
        for _ in range(_MOST_TRACES):
            self._block = block = Block([*self._assigned, *self._exits], self._caller)
            self._parameters = {}
            for key, (place, first, layout) in self._carried.items():
                block.writes.setdefault(key, Write(place, place.get(), True))
                self._parameters[key] = block.parameters(layout.components)
                declare_alike(self._parameters[key], layout.flatten(first))
                place.set(value := layout.pack(self._parameters[key]))
                plain_values.note_leaves(value, block.writes[key].before)
            self._exits.jump.set(NO_JUMP)
            goes_on = to_tensor((yield from one_round()))
            block.close()
            copies = {key: leaves.copy_of(write.place.get()) for key, write in block.writes.items()}
            self._left, self._copies = block.undo(), copies
            self._variables: dict[Hashable, _Variable] = {}
            own = {box.key for box in self._exits}
            settled = [self._settle(w, goes_on) for k, w in block.writes.items() if k not in own]
            if all(settled):
                return self._add_op(condition, goes_on, endless)
        self._attempt.refuse("the types of a loop's variables keep changing")

    def _settle(self, write: Write, goes_on: Tensor) -> bool:
        """Work out how a place goes from round to round. False if the body must be traced anew."""
        place, before, key = write.place, write.before, write.place.key
        last = self._copies[key]
        try:
            if key in self._carried:
                return self._hand_on(self._carried[key], before, last)
            if self._left[key] is before:
                return True
            if before is MISSING:
                return self._hand_out(write, last)
            self._carry(place, before, last)
            return False
        except leaves.NO_TENSORS as error:
            if self._block.is_local(place) and not self._is_read(key, goes_on):
                place.set(MISSING)  # It is scratch, unless it is read after the loop.
            elif self._block.outlives(place):
                self._attempt.refuse(
                    f"a loop on a tensor changes the type of {place.name}: {error}"
                )
            return True

    def _hand_on(self, carried: _Carried, before: Any, last: Any) -> bool:
        place, first, layout = carried
        if leaves.is_plain(before) and isinstance(last, Tensor) and last.dtype is not first.dtype:
            self._carry(place, before, last)
            if self._carried[place.key].first.dtype is last.dtype:
                return False
        with building(self._block):
            last = nest.map_structure(_like, first, last, check_types=False)
            found, tensors = flattened(last)
        joined = layout.joined_with(found)
        if joined.components != layout.components:
            self._carried[place.key] = carried._replace(layout=joined)
            return False
        parameters = self._parameters[place.key]
        self._variables[place.key] = _Variable(layout.flatten(first), parameters, tensors, joined)
        return True

    def _hand_out(self, write: Write, last: Any) -> bool:
        """Deal with a place that has no value before the loop, and so no round reads."""
        if write.place.owner is None:
            with suppress(*leaves.NO_TENSORS):
                self._variables[write.place.key] = self._only_written(MISSING, last)
        elif self._block.outlives(write.place):
            raise ValueError("it has no value before the loop")
        return True

    def _only_written(self, first: Any, last: Any) -> _Variable:
        with building(self._block):
            layout, tensors = flattened(nest.map_structure(lambda leaf: _like(leaf, leaf), last))
        if first is not MISSING:
            first = nest.map_structure(_like, layout.pack(tensors), first, check_types=False)
            layout = layout.joined_with(flattened(first)[0])
        initial = leaves.unset(layout.components) if first is MISSING else layout.flatten(first)
        return _Variable(initial, self._block.parameters(layout.components), tensors, layout)

    def _is_read(self, key: Hashable, goes_on: Tensor) -> bool:
        """Whether a round may read what a place held when the round began."""
        if key not in self._carried or not leaves.is_tensor(self._carried[key].first):
            return True
        read = [tensor for node in self._block.nodes for tensor in node.inputs]
        for value in [goes_on, *self._copies.values()]:
            read += [tensor for tensors in tensors_in(value) for tensor in tensors]
        return not set(map(id, read)).isdisjoint(map(id, self._parameters[key]))

    def _add_op(self, condition: Tensor, goes_on: Tensor, endless: bool) -> None:
        jump_box, result_box = self._exits
        before, after = jump_box.get(), self._left[jump_box.key]
        possible = before.possible | after.possible
        if endless and self._block.most_rounds is None:
            possible = possible - {NONE} or possible
        if len(possible) > 1:
            self._variables[jump_box.key] = self._only_written(before.code, after.code)
        if RETURN in after.possible:
            first = result_box.get() if RETURN in before.possible else MISSING
            try:
                result = self._only_written(first, self._copies[result_box.key])
            except leaves.NO_TENSORS as error:
                self._attempt.refuse(f"a loop on a tensor returns what is no tensor: {error}")
            self._variables[result_box.key] = result
        variables = list(self._variables.values())
        if self._block.most_rounds is not None:
            condition, goes_on, counter = self._limited(condition, goes_on)
            variables.append(counter)
        body = self._block.function(
            [tensor for each in variables for tensor in each.parameters],
            [goes_on, *[tensor for each in variables for tensor in each.last]],
        )
        initial = [tensor for each in variables for tensor in each.first]
        outputs = iter(ops.While.apply(condition, initial, body.captures, body))
        for key, variable in self._variables.items():
            place, held, _ = self._block.writes[key]
            tensors = [next(outputs) for _ in variable.last]
            if held is MISSING and place is not result_box:
                assigned = condition | ops.Equal.apply(before.code, RETURN)
                tensors = [ops.IfAssigned.apply(each, assigned, place.name) for each in tensors]
            place.set(value := variable.layout.pack(tensors))
            plain_values.note_leaves(value, self._copies[key])
        jump_box.set(Jump.among(possible, jump_box.get()))

    def _limited(self, condition: Tensor, goes_on: Tensor) -> tuple[Tensor, Tensor, _Variable]:
        """Both conditions under the limit of `set_loop_options`, and the count that they need."""
        limit = ops.Cast.apply(self._block.most_rounds, dtypes.int64)
        layout, first = flattened(limit)
        (left,) = self._block.parameters(layout.components)
        with building(self._block):
            goes_on, counter = goes_on & (left > 1), _Variable(first, [left], [left - 1], layout)
        return condition & (limit > 0), goes_on, counter


def _like(model: Any, leaf: Any) -> Any:
    """The leaf as a tensor, with the model's dtype if it is a Python value that suits that."""
    return None if leaf is None else leaves.of_one_dtype([model, leaf])[1]
