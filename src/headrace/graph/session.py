"""Runs parts of a graph, and keeps the state of its queues and readers between runs."""

from __future__ import annotations

import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any, Self, TypeAlias

import numpy as np

from headrace import errors
from headrace.graph.graph import Graph, defaults, get_default_graph
from headrace.graph.node import Operation
from headrace.graph.op import Op
from headrace.graph.overlap import OverlappingPlan, could_deadlock
from headrace.graph.plan import Plan, needed_nodes
from headrace.graph.runtime import Runtime
from headrace.graph.scope import Scope
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import arrays, literals, nest
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.names import unsupported
from headrace.values.workers import Workers, computed

_MOST_PLANS = 256

_Prepared: TypeAlias = tuple[Plan, list[tuple[Any, list[Tensor | Operation]]]]
"""A plan, and each leaf of the fetches with what it stands for in the graph."""


class RunOptions:
    """Options for one `Session.run`. A timeout of 0 means none."""

    __slots__ = ("timeout_in_ms",)

    def __init__(self, timeout_in_ms: int = 0) -> None:
        self.timeout_in_ms = timeout_in_ms


class ConfigProto:
    """Options for a Session. The larger thread count is used; 0 leaves the choice to headrace.

    There are no devices, so the options about them are only hints.
    """

    def __init__(
        self,
        intra_op_parallelism_threads: int = 0,
        inter_op_parallelism_threads: int = 0,
        operation_timeout_in_ms: int = 0,
        allow_soft_placement: bool = True,
        log_device_placement: bool = False,
        device_count: Mapping[str, int] | None = None,
    ) -> None:
        self.intra_op_parallelism_threads = intra_op_parallelism_threads
        self.inter_op_parallelism_threads = inter_op_parallelism_threads
        self.operation_timeout_in_ms = operation_timeout_in_ms
        self.gpu_options = SimpleNamespace()


class Session:
    """Runs the graph of a Scope, a given graph, or the default graph. Threads may share one."""

    def __init__(
        self, target: Any = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        if isinstance(target, Scope | Graph):
            graph = target if isinstance(target, Graph) else target.graph
        elif target:
            raise unsupported("Session", "a remote target")
        self.graph = graph or get_default_graph()
        self._config = config = config or ConfigProto()
        threads = max(config.intra_op_parallelism_threads, config.inter_op_parallelism_threads, 0)
        self._workers = Workers(threads)
        self._resources: dict[object, Any] = {}
        self._plans: dict[object, Plan] = {}
        self._runs: dict[object, _Prepared] = {}
        self._release = weakref.finalize(self, _release, self._workers, self._resources)

    @property
    def closed(self) -> bool:
        """Whether `close` has been called."""
        return self._workers.closed

    def run(self, fetches: Any, feed_dict: Any = None, options: RunOptions | None = None) -> Any:
        """The values of `fetches`, in their structure. Only the nodes that they need run.

        A fetch is a tensor, an operation (which gives None), the name of one, or an op (which
        gives its output, or a list of them).
        """
        if self._workers.closed:
            raise RuntimeError("the Session is closed")
        feeds = dict(self._feeds(feed_dict)) if feed_dict else {}
        plan, leaves = self._prepared(tuple(feeds), nest.flatten(fetches))
        timeout = (options and options.timeout_in_ms) or self._config.operation_timeout_in_ms
        deadline = time.monotonic() + timeout / 1000 if timeout > 0 else None
        run = Runtime(self._workers, self._resources, deadline)
        values = iter(computed(partial(_results, plan, list(feeds.values()), run)))
        return nest.pack_sequence_as(fetches, [_fetched(*leaf, values) for leaf in leaves])

    def make_callable(self, fetches: Any, feed_list: Sequence[Any] = ()) -> Callable[..., Any]:
        """A function that runs `fetches`, and takes a value for each of `feed_list`."""
        return lambda *values: self.run(fetches, dict(zip(feed_list, values, strict=True)))

    def _elements(self, leaf: Any) -> list[Tensor | Operation]:
        if isinstance(leaf, CompositeTensor):
            parts = leaf.type_spec.to_components(leaf)
        else:
            parts = (isinstance(leaf, Op) and leaf.several_outputs()) or [leaf]
        try:
            return [self.graph.as_graph_element(part) for part in parts]
        except KeyError as error:
            raise ValueError(*error.args) from None

    def _feeds(self, feed_dict: Mapping[Any, Any]) -> Iterator[tuple[Tensor, Value]]:
        for key, fed in feed_dict.items():
            for leaf, data in zip(nest.flatten(key), nest.flatten_up_to(key, fed), strict=True):
                try:
                    tensors = self._elements(leaf)
                except ValueError as error:
                    raise TypeError(f"cannot feed {leaf!r}: {error}") from error
                parts = data if isinstance(leaf, CompositeTensor) else [data]
                for tensor, part in zip(tensors, parts, strict=True):
                    if not isinstance(tensor, Tensor):
                        raise TypeError(f"cannot feed {leaf!r}: it is not a tensor")
                    yield tensor, _fed_value(tensor, part)

    def _prepared(self, fed: tuple[Tensor, ...], leaves: list[Any]) -> _Prepared:
        # The entry keeps the leaves alive, and the graph the fed tensors, so no id is used again.
        key = tuple(map(id, fed)), tuple(map(id, leaves))
        if (found := self._runs.get(key)) is None:
            parts = [(leaf, self._elements(leaf)) for leaf in leaves]
            plan = self._plan(fed, tuple(each for _, elements in parts for each in elements))
            if len(self._runs) >= _MOST_PLANS:
                self._runs.clear()
            found = self._runs[key] = plan, parts
        return found

    def _plan(self, fed: tuple[Tensor, ...], targets: tuple[Tensor | Operation, ...]) -> Plan:
        plan = self._plans.get((fed, targets))
        if plan is None:
            # A placeholder that is fed has nothing to do, even for a node that waits for it.
            idle = {tensor.op for tensor in fed if tensor.op.type == "Placeholder"}
            nodes = [node for node in needed_nodes(targets, fed) if node not in idle]
            outputs = [target for target in targets if isinstance(target, Tensor)]
            plan = (OverlappingPlan if could_deadlock(nodes, fed) else Plan)(fed, nodes, outputs)
            if len(self._plans) >= _MOST_PLANS:
                self._plans.clear()
            self._plans[fed, targets] = plan
        return plan

    def close(self) -> None:
        """Cancel the runs that wait, and release files and threads."""
        self._release()

    @contextmanager
    def as_default(self) -> Iterator[Self]:
        """A context in which `Tensor.eval` and `Operation.run` use this Session."""
        defaults.sessions.append(self)
        try:
            yield self
        finally:
            defaults.sessions.pop()

    def __enter__(self) -> Self:
        defaults.graphs.append(self.graph)
        defaults.sessions.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        defaults.sessions.pop()
        defaults.graphs.pop()
        self.close()


def _release(workers: Workers, resources: dict[object, Any]) -> None:
    workers.close()
    for resource in list(resources.values()):
        if hasattr(resource, "release"):
            resource.release()
    resources.clear()


def _results(plan: Plan, fed: list[Value], run: Runtime) -> list[Any]:
    with run:
        return _unshared(plan.run(fed))


def _unshared(values: list[Value]) -> list[Any]:
    """The values as arrays for the user, no two of which share memory."""
    seen: list[tuple[int, int]] = []
    return [
        array.copy() if type(array) is np.ndarray and arrays.overlaps(array, seen) else array
        for array in map(arrays.handed_out, values)
    ]


def _fetched(leaf: Any, elements: list[Tensor | Operation], values: Iterator[Any]) -> Any:
    if type(leaf) is Tensor:
        return arrays.unboxed(next(values))
    if isinstance(leaf, CompositeTensor):
        return leaf.type_spec.to_numpy([next(values) for _ in elements])
    if len(elements) > 1:
        return [arrays.unboxed(next(values)) for _ in elements]
    return arrays.unboxed(next(values)) if isinstance(elements[0], Tensor) else None


def _as_array(data: Any, dtype: DType) -> np.ndarray:
    """NumPy makes floats of some lists of whole numbers, which rounds the large ones."""
    array = np.asarray(data)
    if dtype.is_integer and array.dtype.kind == "f" and isinstance(data, list | tuple):
        with suppress(OverflowError, ValueError):
            if np.array_equal(whole := np.asarray(data, dtype.numpy), array):
                return whole
    return array


def _fed_value(tensor: Tensor, data: Any) -> Value:
    if isinstance(data, Tensor) and not data.is_eager:
        raise TypeError(f"the value fed to {tensor.name!r} cannot be a symbolic tensor")
    if type(data) is int and tensor.dtype.is_integer:
        if not tensor.dtype.min <= data <= tensor.dtype.max:
            raise TypeError(f"{data} is out of range for {tensor.name!r}, of {tensor.dtype.name}")
    elif tensor.dtype.is_numeric or tensor.dtype.is_bool:
        data = _as_array(data, tensor.dtype)
    value = literals.to_value(data, tensor.dtype)
    if tensor.dtype.is_integer and not np.array_equal(value, data):
        raise errors.InvalidArgumentError(
            f"the value fed to {tensor.name!r} would change as {tensor.dtype.name}: "
            "it is out of range or has a fraction"
        )
    if not tensor.shape.is_compatible_with(value.shape):
        raise ValueError(
            f"cannot feed shape {value.shape} to {tensor.name!r}, whose shape is {tensor.shape}"
        )
    return value
