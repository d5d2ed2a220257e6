"""The base of all ops. One class is an op's signature, shape rule, kernel and batching rule."""

from __future__ import annotations

import enum
from collections import namedtuple
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np

from headrace import errors
from headrace.graph.conversion import Input, first_tensor, to_int64, to_preferred, to_tensor
from headrace.graph.graph import Graph, current_graph
from headrace.graph.node import Node, Operation
from headrace.graph.registry import find_op, register
from headrace.graph.scope import EAGER, Scope
from headrace.graph.signature import Attrs, In, Signature
from headrace.graph.tensor import CompositeTensor, Tensor
from headrace.values import arrays, dtypes, literals
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.shapes import as_shape

Spec: TypeAlias = tuple[DType, Any]
"""An output's dtype, and its static shape in any form that TensorShape takes."""

_LARGEST_FOLDED = 256
# A user may keep an eager result for long, so it is cut loose from an input that is much larger.
_SPARE_BYTES = 1024


class Effect(enum.Flag):
    """What an op does besides computing outputs from inputs."""

    NONE = 0
    READS = enum.auto()
    """It reads something outside the graph, so its result is not known in advance."""
    CHECKS = enum.auto()
    """It exists to raise, so a function runs it even if nothing uses it."""
    RANDOM = enum.auto()
    """Its result depends on a `randomness.Stream`."""
    STATE = enum.auto()
    """It changes state or calls the user's code: once for each element, in order, on demand."""
    ANEW = enum.auto()
    """It makes or changes an object of each element's own, so equal inputs cannot share a run."""
    WAITS = enum.auto()
    """It may wait for another op, through `waiting.wait`."""


class Op:
    """Adds one node to `scope`'s graph, or runs at once if the scope has none.

    A subclass declares `In`, `Attr` and `Out` members and writes `infer` and `compute`, and `batch`
    if it can. All three get the inputs flat and in order; all three return one result for an op
    with one output, and a list otherwise. A class that declares `abstract=True` is only a base.
    """

    op_type: ClassVar[str]
    """TensorFlow's name for the op, where it is not the name of the class."""
    signature: ClassVar[Signature]
    Attrs: ClassVar[type[Attrs]] = Attrs
    effects = Effect.NONE
    passes_on: bool = False
    """Whether its one result is its first input as it is, so that a plan may leave it out."""
    hands_on_lazy: ClassVar[bool] = False
    """Whether `batch` only hands its inputs to inner plans, so that they may stay Lazy."""
    operation: Operation | None = None

    def __init_subclass__(cls, abstract: bool = False) -> None:
        if abstract:
            return
        cls.op_type = vars(cls).get("op_type", cls.__name__)
        cls.signature = Signature(cls)
        cls.signature.add_setters(cls)
        register(cls)

    # What a subclass writes

    def infer(self, *inputs: Any) -> Spec | list[Spec]:
        """The outputs' dtypes and static shapes. Raises ValueError or TypeError for a mistake."""
        return []

    def compute(self, *values: Any) -> Any:
        """The outputs' values for one element. It must not write to its inputs."""
        raise NotImplementedError

    def batch(self, *columns: Any) -> Any:
        """The outputs' columns for a whole chunk, or None to run `compute` in a loop.

        The results equal the loop's bit for bit, and it raises if the loop would for any element.
        """
        return None

    def known_parts(self, *inputs: Any) -> Any:
        """For ops that shapes pass through: the outputs as object arrays, None where unknown."""
        return None

    def inner_plans(self) -> list[Any]:
        """For ops that hold traced functions: their plans."""
        return []

    @classmethod
    def as_operator(cls, *operands: Any) -> Any:
        """What the Python operator that stands for this op does."""
        return cls.apply(*operands)

    # Making an op

    def __init__(self, scope: Scope, /, *args: Any, **keywords: Any) -> None:
        if not isinstance(scope, Scope):
            raise TypeError(f"{type(self).__name__} takes a Scope first, not {scope!r}")
        given = self.signature.bind(args, keywords)
        graph, name = scope.graph, ""
        if graph is not None:
            name = graph.node_name(scope.prefix, scope.op_name or self.op_type)
        declared = list(self._converted_inputs(given, scope, name))
        inputs = [tensor for _, _, tensor in declared]
        attrs, well_typed = self.signature.attrs.items(), False
        try:
            for attr_name, attr in attrs:
                setattr(self, attr_name, attr.converted(attr_name, given.get(attr_name)))
            well_typed = True
            for attr_name, attr in attrs:
                attr.check_choice(attr_name, getattr(self, attr_name))
            self._check_dtypes(declared)
            specs = as_list(self.infer(*inputs))
        except (ValueError, TypeError, OverflowError) as error:
            mistake = TypeError if isinstance(error, TypeError) else ValueError
            # Eagerly, TensorFlow leaves all but the Python types of attributes to its kernels.
            in_kernel = graph is None and (well_typed or mistake is ValueError)
            raised = errors.InvalidArgumentError if in_kernel else mistake
            raise raised(f"{self.op_type}: {error}") from error
        if graph is None:
            with np.errstate(all="ignore"):
                values = self.run([tensor.known for tensor in inputs])
            self._set_outputs(list(map(eager_result, values)))
            return
        node = Operation(graph, name, self, inputs, list(dict.fromkeys(scope.control_inputs)))
        node.outputs = [
            Tensor(dtype, as_shape(shape), node, index)
            for index, (dtype, shape) in enumerate(specs)
        ]
        self._fold(node)
        self.operation = graph.add(node)
        self._set_outputs(self.operation.outputs)

    @classmethod
    def apply(cls, *args: Any, name: str | None = None, **keywords: Any) -> Any:
        """Run the op, or add it to the graph being built, as TensorFlow's Python functions do.

        Gives the one output, a named tuple of several, or the operation if there are none.
        """
        for declared, given in zip(cls.signature.inputs.values(), args, strict=False):
            for item in given if declared.many and isinstance(given, list | tuple) else [given]:
                if isinstance(item, CompositeTensor):
                    return item._apply_op(cls, args, {**keywords, "name": name})
        graph = current_graph() or _graph_among([*args, *keywords.values()])
        op = cls(Scope.ambient(name, graph), *args, **keywords)
        outputs = [getattr(op, output) for output in cls.signature.outputs]
        if len(outputs) > 1:
            return _result_type(cls.op_type, tuple(cls.signature.outputs))(*outputs)
        return outputs[0] if outputs else op.operation

    def _converted_inputs(
        self, given: dict[str, Any], scope: Scope, op_name: str
    ) -> Iterator[tuple[str, In, Tensor]]:
        flat = [
            (name, declared, item)
            for name, declared in self.signature.inputs.items()
            for item in (given[name] if declared.many else [given[name]])
        ]
        self.group_dtypes: dict[str, DType] = {}
        for _, declared, item in flat:
            if declared.group and (tensor := first_tensor(item)) is not None:
                self.group_dtypes.setdefault(declared.group, tensor.dtype)
        # An index or a size never wraps: it makes all of its group int64.
        wide = {
            declared.group or name
            for name, declared, item in flat
            if declared.prefer is dtypes.int32 and literals.exceeds_int32(item)
        }
        self.group_dtypes.update(dict.fromkeys(wide & self.group_dtypes.keys(), dtypes.int64))
        for name, declared, item in flat:
            place = scope.graph and Scope(scope.graph, f"{op_name}/", name, scope.control_inputs)
            if declared.only:
                tensor = to_tensor(item, declared.only, place or EAGER)
            elif (declared.group or name) in wide:
                tensor = to_int64(item, place or EAGER)
            else:
                wanted = self.group_dtypes.get(declared.group or "", declared.prefer)
                tensor = to_preferred(item, wanted, place or EAGER)
            if declared.group:
                self.group_dtypes.setdefault(declared.group, tensor.dtype)
            yield name, declared, _placed(tensor, place or EAGER)

    def _check_dtypes(self, inputs: list[tuple[str, In, Tensor]]) -> None:
        for name, declared, tensor in inputs:
            allowed = declared.allowed
            if declared.group and tensor.dtype is not self.group_dtypes[declared.group]:
                allowed = [self.group_dtypes[declared.group]]
            if allowed is not None and tensor.dtype not in allowed:
                wanted = " or ".join(dtype.name for dtype in allowed)
                raise TypeError(f"{name} must be {wanted}, but it is {tensor.dtype.name}")

    def _fold(self, node: Node) -> None:
        """Work out small results at once, since the static shapes of later ops depend on them."""
        if self.effects:
            return
        values = [tensor.known for tensor in node.inputs]
        sizes = [tensor.shape.num_elements() for tensor in node.outputs]
        small = all(size is not None and size <= _LARGEST_FOLDED for size in sizes)
        if all(value is not None for value in values) and (small or not values):
            # An error belongs to the run, which may never come to this node.
            with suppress(errors.OpError), np.errstate(all="ignore"):
                for tensor, value in zip(node.outputs, self.run(values), strict=True):
                    tensor.known = (
                        arrays.frozen(value) if tensor.dtype.is_numpy_compatible else None
                    )
        elif (parts := self.known_parts(*node.inputs)) is not None:
            for tensor, part in zip(node.outputs, as_list(parts), strict=True):
                tensor.known_parts = part = np.asarray(part, object)
                if all(item is not None for item in part.flat):
                    tensor.known = arrays.frozen(part.astype(tensor.dtype.numpy))

    def _set_outputs(self, outputs: list[Tensor]) -> None:
        self._outputs = outputs
        vars(self).update(self.signature.named_outputs(outputs))

    def run(self, values: Sequence[Value]) -> list[Value]:
        """`compute`, with the results in a list and NumPy's errors as TensorFlow's."""
        try:
            results = self.compute(*values)
        except errors.OpError as error:
            if error.row_count is None and values:
                error.row_count = values[0].size
            raise
        except (ValueError, IndexError, OverflowError) as error:
            raise errors.InvalidArgumentError(f"{self.op_type}: {error}") from error
        except MemoryError as error:
            raise errors.ResourceExhaustedError(f"{self.op_type}: {error}") from error
        if type(results) is np.ndarray:
            return [results]
        if isinstance(results, np.generic):
            return [np.asarray(results)]
        return [
            np.asarray(value) if isinstance(value, np.generic) else value
            for value in as_list(results)
        ]

    # An op that has been made

    @classmethod
    def from_operation(cls, operation: Operation) -> Self:
        """The op behind a node, which must be of this type."""
        if not isinstance(operation, Node):
            raise TypeError(f"from_operation takes an Operation, not {operation!r}")
        if not isinstance(operation.definition, cls) or operation.type != cls.op_type:
            raise TypeError(f"{operation.name!r} is a {operation.type}, not a {cls.op_type}")
        return operation.definition

    @property
    def node(self) -> Node | None:
        """The op's node, or None if it ran at once."""
        return self.operation

    def as_output(self) -> Tensor:
        """The only output."""
        if len(self._outputs) != 1:
            names = list(self.signature.outputs)
            raise TypeError(f"{self.op_type} does not have just one output: it has {names}")
        return self._outputs[0]

    def as_input(self) -> Input:
        """The only output, as an input."""
        return Input(self.as_output())

    def graph_element(self) -> Tensor | Operation | None:
        """What the op stands for in its graph: its only output, or else its node."""
        return self._outputs[0] if len(self._outputs) == 1 else self.operation

    def several_outputs(self) -> list[Tensor]:
        """The outputs, if there is more than one."""
        return self._outputs if len(self._outputs) > 1 else []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "operation": None}


def eager_result(value: Value) -> Tensor:
    """The tensor that a user gets for a value that an op has just worked out."""
    return Tensor.of(arrays.compacted(value, _SPARE_BYTES))


def as_list(results: Any) -> list[Any]:
    """What one of an op's methods returned, as a list with an item for each output."""
    if type(results) is list:
        return results
    return [] if results is None else [results]


def _placed(tensor: Tensor, scope: Scope) -> Tensor:
    """The tensor as something that a node in the scope may read."""
    if tensor.is_eager:
        return tensor if scope.graph is None else find_op("Const")(scope, tensor.known).output
    if scope.graph is None or not scope.graph.can_read(tensor.graph):
        raise ValueError(f"{tensor!r} belongs to another graph or function")
    return tensor


def _graph_among(arguments: list[Any]) -> Graph | None:
    """The graph of the first symbolic tensor, for ops that are called outside `as_default`."""
    for argument in arguments:
        tensor = first_tensor(argument)
        if tensor is not None and not tensor.is_eager and not tensor.graph.building_function:
            return tensor.graph
    return None


@cache
def _result_type(op_type: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(op_type, fields)
