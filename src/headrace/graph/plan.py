"""The nodes that some outputs need, in order, ready to run on one element or on a chunk."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import Any

from headrace import errors
from headrace.graph import fusion, runtime
from headrace.graph.grouping import Grouped, Grouping, whole
from headrace.graph.mixed_sizes import HasLazyRule, are_small
from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op, as_list
from headrace.graph.schedule import Schedule, Step
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value, frozen
from headrace.values.columns import Column, Listed, Shared, Stacked, from_values
from headrace.values.lazy import Lazy, regular, settled

_ALL_SHARED = {Shared}


def needed_nodes(targets: Iterable[Tensor | Operation], given: Iterable[Tensor]) -> list[Operation]:
    """The nodes that must run for the targets, each after all that it depends on."""
    skipped = {id(tensor) for tensor in given}
    ordered: dict[Operation, None] = {}
    seen: set[Operation] = set()
    stack: list[tuple[Any, bool]] = [(target, False) for target in reversed(list(targets))]
    while stack:
        target, ready = stack.pop()
        if id(target) in skipped:
            continue
        node = target.op if isinstance(target, Tensor) else target
        if ready:
            ordered[node] = None
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack += [(each, False) for each in reversed([*node.control_inputs, *node.inputs])]
    return list(ordered)


class Plan:
    """Computes `outputs` from `inputs` by running `nodes`. It keeps no link to their graph."""

    def __init__(
        self,
        inputs: Sequence[Tensor],
        nodes: Sequence[Operation],
        outputs: Sequence[Tensor],
        constants: Sequence[Tensor] = (),
    ) -> None:
        given = [*inputs, *constants]
        slots = {id(tensor): slot for slot, tensor in enumerate(given)}
        self.constants = [frozen(tensor.known) for tensor in constants]
        self.steps: list[Step] = []
        self.effects = Effect.NONE
        self.looped: set[str] = set()
        """The types of the ops that have fallen back to a loop in some chunk."""
        size = len(given)
        for node in nodes:
            op, fills = node.definition, list(range(size, size + len(node.outputs)))
            reads = [slots[id(tensor)] for tensor in node.inputs]
            for tensor, slot in zip(node.outputs, fills, strict=True):
                slots.setdefault(id(tensor), slot)
            size += len(fills)
            self.steps.append(Step(op, reads, fills, are_small([*node.inputs, *node.outputs])))
            self.effects |= op.effects
        self._spare: list[Any] = [None] * (size - len(given))
        self._outputs = [slots[id(tensor)] for tensor in outputs]
        self._input_count = len(inputs)
        held = chain(given, *[node.outputs for node in nodes])
        self._holds_only_arrays = all(tensor.dtype.is_numpy_compatible for tensor in held)
        self._schedule: Schedule | None = None

    @property
    def output_slots(self) -> list[int]:
        """Which of the values that it holds are its results."""
        return self._outputs

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_schedule": None}

    def _scheduled(self) -> Schedule:
        start = [*self.constants, *self._spare]
        self._schedule = Schedule(self.steps, self._input_count, start, self._outputs)
        return self._schedule

    def run(self, inputs: Sequence[Value]) -> list[Value]:
        """The outputs for one element."""
        schedule = self._schedule or self._scheduled()
        slots, fuses = [*inputs, *schedule.start], False
        for op, read, fills, frees, _, prefers_lazy, is_reused in schedule.tasks:
            values, results = read(slots), None
            if prefers_lazy and (fuses or op.touches_items):
                results = fusion.of_large_values(op, values)
            if results is None:
                results = op.run(list(map(fusion.value_of, values)) if fuses else values)
            else:
                fuses = True
                if is_reused:
                    fusion.keep(results)
            if len(results) != fills.stop - fills.start:
                raise _miscounted(op, results)
            slots[fills] = results
            for slot in frees:
                slots[slot] = None
        outputs = [slots[slot] for slot in schedule.outputs]
        return [fusion.value_of(output) for output in outputs] if fuses else outputs

    def run_chunk(
        self, inputs: Sequence[Column], count: int, finish: Callable[[Any], Column] = settled
    ) -> list[Column]:
        """The outputs for `count` elements. If any of them fails, so does the whole call."""
        if count == 1 and self._holds_only_arrays:  # As in a rare branch. Kernels cost less.
            return [Stacked(value[None]) for value in self.run([each.at(0) for each in inputs])]
        schedule = self._schedule or self._scheduled()
        slots: list[Any] = [*inputs, *schedule.start_for(count)]
        for op, read, fills, frees, per_element, prefers_lazy, is_reused in schedule.tasks:
            columns = read(slots)
            forms = set(map(type, columns))
            if not per_element and forms <= _ALL_SHARED:
                values = op.run([column.value for column in columns])
                results = [Shared(value, count) for value in values]
            else:
                results = self._batched(op, prefers_lazy, columns, forms, count)
                if prefers_lazy and is_reused:
                    fusion.keep(results)
            if len(results) != fills.stop - fills.start:
                raise _miscounted(op, results)
            slots[fills] = results
            for slot in frees:
                slots[slot] = None
        return [finish(whole(slots[slot])) for slot in schedule.outputs]

    def _batched(
        self, op: Any, prefers_lazy: bool, columns: Sequence[Any], forms: set[type], count: int
    ) -> list[Any]:
        """The op by the first of its rules that takes the columns, or else in groups or a loop."""
        if Grouped in forms:
            return self._in_groups(op, list(map(settled, columns)), count)
        lazy_first = prefers_lazy and (Lazy in forms or Listed in forms or op.is_heavy(columns))
        results = op.batch_lazily(*columns) if lazy_first else None
        if results is None and Lazy in forms:
            columns = list(map(fusion.for_inner_plan if op.hands_on_lazy else settled, columns))
        if results is None:
            results = op.batch(*columns)
        if results is None and not lazy_first and isinstance(op, HasLazyRule):
            results = fusion.unless_light(op.batch_lazily(*columns))
        if results is None and Listed in forms and _has_rule(op):
            listed, columns = list(columns), list(map(regular, columns))
            results = None if columns == listed else op.batch(*columns)
        if results is None:
            return self._in_groups(op, list(map(settled, columns)), count)
        return results if type(results) is list else [results]

    def _in_groups(self, op: Op, columns: Sequence[Any], count: int) -> list[Any]:
        """The op on each group of elements that have equal shapes."""
        grouping = Grouping.by_shape(columns, count) if _has_rule(op) else None
        if grouping is None:
            return self._looped(op, list(map(whole, columns)), count)
        run, results = runtime.current(), []
        for members, *parts in zip(grouping.members, *map(grouping.divided, columns), strict=True):
            with run.narrowed(members):
                batched = op.batch(*parts)
                if batched is None and isinstance(op, HasLazyRule):
                    batched = list(map(settled, as_list(op.batch_lazily(*parts)))) or None
                declined = batched is None
                results.append(
                    self._looped(op, parts, len(members)) if declined else as_list(batched)
                )
        return [grouping.result(list(parts)) for parts in zip(*results, strict=True)]

    def _looped(self, op: Op, columns: Sequence[Column], count: int) -> list[Column]:
        self.looped.add(op.op_type)
        return loop(op, columns, count)

    def looping_ops(self) -> set[str]:
        """The types of the ops that have no batching rule, or were seen to loop all the same."""
        found, varying = set(self.looped), set(range(self._input_count))
        for step in self.steps:
            if step.per_element or varying.intersection(step.reads):
                varying.update(step.fills)
                if type(step.op).batch is Op.batch:
                    found.add(step.op.op_type)
                for inner in step.op.inner_plans():
                    found |= inner.looping_ops()
        return found


def _miscounted(op: Op, results: Sequence[Any]) -> TypeError:
    return TypeError(f"{op.op_type} gave {len(results)} results, which is not what it declares")


def _has_rule(op: Op) -> bool:
    return type(op).batch is not Op.batch and not op.effects & Effect.STATE


def loop(op: Op, columns: Sequence[Column], count: int) -> list[Column]:
    """The meaning of every batching rule: the op on each element in turn."""
    run, rows = runtime.current(), []
    for index in range(count):
        with run.narrowed(slice(index, index + 1)) if op.effects else nullcontext():
            rows.append(op.run([column.at(index) for column in columns]))
    return [from_values(list(values)) for values in zip(*rows, strict=True)]


CHUNK_ERRORS = (errors.OpError, ValueError, IndexError, OverflowError, MemoryError)
"""What `run_chunk` raises when an element is bad, or the chunk is too large."""
