"""The nodes that some outputs need, in order, ready to run on one element or on a chunk."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from headrace import errors
from headrace.graph import fusion, runtime
from headrace.graph.grouping import Grouped, Grouping, whole
from headrace.graph.mixed_sizes import are_small
from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op, as_list
from headrace.graph.schedule import Schedule, Step
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value, frozen
from headrace.values.columns import Column, Listed, Shared, from_values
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
        for op, reads, fills, frees, _, has_lazy_rule, is_reused in schedule.tasks:
            values = [slots[slot] for slot in reads]
            if has_lazy_rule and (results := fusion.of_large_values(op, values)) is not None:
                fuses = True
                if is_reused:
                    fusion.keep(results)
            else:
                results = op.run([fusion.value_of(each) for each in values] if fuses else values)
            for slot, value in zip(fills, results, strict=True):
                slots[slot] = value
            for slot in frees:
                slots[slot] = None
        outputs = [slots[slot] for slot in schedule.outputs]
        return [fusion.value_of(output) for output in outputs] if fuses else outputs

    def run_chunk(self, inputs: Sequence[Column], count: int) -> list[Column]:
        """The outputs for `count` elements. If any of them fails, so does the whole call."""
        schedule = self._schedule or self._scheduled()
        slots: list[Any] = [*inputs, *schedule.start]
        for slot, value in schedule.constants:
            slots[slot] = Shared(value, count)
        for op, reads, fills, frees, per_element, has_lazy_rule, is_reused in schedule.tasks:
            columns = [slots[slot] for slot in reads]
            forms = set(map(type, columns))
            if not per_element and forms <= _ALL_SHARED:
                values = op.run([column.value for column in columns])
                results = [Shared(value, count) for value in values]
            else:
                results = self._batched(op, has_lazy_rule, columns, forms, count)
                if has_lazy_rule and is_reused:
                    fusion.keep(results)
            for slot, column in zip(fills, results, strict=True):
                slots[slot] = column
            for slot in frees:
                slots[slot] = None
        return [settled(whole(slots[slot])) for slot in schedule.outputs]

    def _batched(
        self, op: Any, has_lazy_rule: bool, columns: list[Any], forms: set[type], count: int
    ) -> list[Any]:
        """The op by the first of its rules that takes the columns, or else in groups or a loop."""
        if Grouped in forms:
            return self._in_groups(op, list(map(settled, columns)), count)
        lazy_first = has_lazy_rule and (Lazy in forms or Listed in forms or op.is_heavy(columns))
        results = op.batch_lazily(*columns) if lazy_first else None
        if results is None:
            columns = list(map(settled, columns)) if Lazy in forms else columns
            results = op.batch(*columns)
        if results is None and has_lazy_rule and not lazy_first:
            results = op.batch_lazily(*columns)
        if results is None and Listed in forms and _has_rule(op):
            listed, columns = columns, list(map(regular, columns))
            results = None if columns == listed else op.batch(*columns)
        return self._in_groups(op, columns, count) if results is None else as_list(results)

    def _in_groups(self, op: Op, columns: list[Any], count: int) -> list[Any]:
        """The op on each group of elements that have equal shapes."""
        grouping = Grouping.by_shape(columns, count) if _has_rule(op) else None
        if grouping is None:
            return self._looped(op, list(map(whole, columns)), count)
        run, results = runtime.current(), []
        for members, *parts in zip(grouping.members, *map(grouping.divided, columns), strict=True):
            with run.narrowed(members):
                batched = op.batch(*parts)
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


def _has_rule(op: Op) -> bool:
    return type(op).batch is not Op.batch and not op.effects & Effect.STATE


def loop(op: Op, columns: Sequence[Column], count: int) -> list[Column]:
    """The meaning of every batching rule: the op on each element in turn."""
    run, rows = runtime.current(), []
    for index in range(count):
        with run.narrowed(slice(index, index + 1)):
            rows.append(op.run([column.at(index) for column in columns]))
    return [from_values(list(values)) for values in zip(*rows, strict=True)]


CHUNK_ERRORS = (errors.OpError, ValueError, IndexError, OverflowError, MemoryError)
"""What `run_chunk` raises when an element is bad, or the chunk is too large."""
