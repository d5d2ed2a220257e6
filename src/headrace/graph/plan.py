"""The nodes that some outputs need, in order, ready to run on one element or on a chunk."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from headrace import errors
from headrace.graph import runtime
from headrace.graph.grouping import Grouped, Grouping, whole
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.node import Operation
from headrace.graph.op import Effect, Op, as_list
from headrace.graph.tensor import Tensor
from headrace.values.arrays import Value, frozen
from headrace.values.columns import Column, Shared, from_values
from headrace.values.lazy import Lazy, settled

_PER_ELEMENT = Effect.RANDOM | Effect.STATE
# A formula of so few ops is worked out by each of its readers, in place of being stored.
_CHEAP = 2


class Step(NamedTuple):
    """One op, the slots that it reads and fills, and those that nothing needs after it."""

    op: Op
    reads: list[int]
    fills: list[int]
    frees: list[int]
    per_element: bool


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
            self.steps.append(Step(op, reads, fills, [], bool(op.effects & _PER_ELEMENT)))
            self.effects |= op.effects
        self._spare: list[Any] = [None] * (size - len(given))
        self._outputs = [slots[id(tensor)] for tensor in outputs]
        self._input_count = len(inputs)
        readers = Counter(slot for step in self.steps for slot in set(step.reads))
        readers.update(self._outputs)
        self._read_twice = {slot for slot, count in readers.items() if count > 1}
        kept = set(self._outputs)
        for step in reversed(self.steps):
            step.frees.extend({*step.reads, *step.fills} - kept)
            kept.update(step.frees)

    @property
    def output_slots(self) -> list[int]:
        """Which of the values that it holds are its results."""
        return self._outputs

    def run(self, inputs: Sequence[Value]) -> list[Value]:
        """The outputs for one element."""
        slots = [*inputs, *self.constants, *self._spare]
        for op, reads, fills, frees, _ in self.steps:
            for slot, value in zip(fills, op.run([slots[slot] for slot in reads]), strict=True):
                slots[slot] = value
            for slot in frees:
                slots[slot] = None
        return [slots[slot] for slot in self._outputs]

    def run_chunk(self, inputs: Sequence[Column], count: int) -> list[Column]:
        """The outputs for `count` elements. If any of them fails, so does the whole call."""
        slots = [*inputs, *[Shared(value, count) for value in self.constants], *self._spare]
        for op, reads, fills, frees, per_element in self.steps:
            columns: list[Any] = [slots[slot] for slot in reads]
            if not per_element and all(type(column) is Shared for column in columns):
                values = op.run([column.value for column in columns])
                results: list[Any] = [Shared(value, count) for value in values]
            else:
                results = self._batched(op, columns, count)
            for slot, column in zip(fills, results, strict=True):
                if type(column) is Lazy and column.cost > _CHEAP and slot in self._read_twice:
                    column.settled()
                slots[slot] = column
            for slot in frees:
                slots[slot] = None
        return [settled(whole(slots[slot])) for slot in self._outputs]

    def _batched(self, op: Any, columns: list[Any], count: int) -> list[Any]:
        """The op by the first of its rules that takes the columns, or else in groups or a loop."""
        if Grouped in map(type, columns):
            return self._in_groups(op, list(map(settled, columns)), count)
        has_lazy_rule = isinstance(op, HasLazyRule)
        lazy_first = has_lazy_rule and op.prefers_lazy(columns)
        results = op.batch_lazily(*columns) if lazy_first else None
        if results is None:
            columns = list(map(settled, columns))
            results = op.batch(*columns)
        if results is None and has_lazy_rule and not lazy_first:
            results = op.batch_lazily(*columns)
        return self._in_groups(op, columns, count) if results is None else as_list(results)

    def _in_groups(self, op: Op, columns: list[Any], count: int) -> list[Any]:
        """The op on each group of elements that have equal shapes."""
        has_rule = type(op).batch is not Op.batch and not op.effects & Effect.STATE
        grouping = Grouping.by_shape(columns, count) if has_rule else None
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
        for op, reads, fills, _, per_element in self.steps:
            if per_element or varying.intersection(reads):
                varying.update(fills)
                if type(op).batch is Op.batch:
                    found.add(op.op_type)
                for inner in op.inner_plans():
                    found |= inner.looping_ops()
        return found


def loop(op: Op, columns: Sequence[Column], count: int) -> list[Column]:
    """The meaning of every batching rule: the op on each element in turn."""
    run, rows = runtime.current(), []
    for index in range(count):
        with run.narrowed(slice(index, index + 1)):
            rows.append(op.run([column.at(index) for column in columns]))
    return [from_values(list(values)) for values in zip(*rows, strict=True)]


CHUNK_ERRORS = (errors.OpError, ValueError, IndexError, OverflowError, MemoryError)
"""What `run_chunk` raises when an element is bad, or the chunk is too large."""
