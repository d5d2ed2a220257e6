"""Tensors: a value at hand, or an output of a node in a graph."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from headrace.graph.jax_types import offer_to_jax
from headrace.graph.registry import find_op
from headrace.kernels._buffer import Exporter
from headrace.values import arrays
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.shapes import ShapeLike, TensorShape

if TYPE_CHECKING:
    from headrace.graph.graph import Graph
    from headrace.graph.node import Operation


class CompositeTensor:
    """A tensor that is made of plain ones, such as a sparse or a ragged tensor."""

    __array_priority__ = 100

    @property
    def type_spec(self) -> Any:
        """The TypeSpec that takes this tensor apart and puts it together."""
        raise NotImplementedError

    def _apply_op(self, op: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """What `op.apply` gives when this tensor is among its inputs."""
        raise TypeError(f"{op.op_type} takes dense tensors, and not a {type(self).__name__}")


_Operator: TypeAlias = "Callable[[Tensor, TensorLike], Tensor]"


def _unary(op_name: str) -> Callable[[Tensor], Tensor]:
    return lambda self: find_op(op_name).as_operator(self)


def _binary(op_name: str, *, reflected: bool = False) -> _Operator:
    def method(self: Tensor, other: Any) -> Any:
        if isinstance(other, CompositeTensor):
            return NotImplemented
        other = find_op("Const").operand(other, self.dtype)
        return find_op(op_name).as_operator(*((other, self) if reflected else (self, other)))

    return method


def _both_ways(op_name: str) -> tuple[_Operator, _Operator]:
    return _binary(op_name), _binary(op_name, reflected=True)


def _equality(op_name: str, *, when_same: bool) -> Callable[[Tensor, Any], Any]:
    compare = _binary(op_name)

    def method(self: Tensor, other: Any) -> Any:
        if other is None or self._is_feedable():
            return (self is other) == when_same
        return compare(self, other)

    return method


class Tensor(Exporter):
    """An immutable array. An eager tensor has a value; a symbolic one gets it when its graph runs.

    In headrace's own code, `known` is the value where it is certain before the graph runs, and
    `known_parts` is an object array of integers with None for those that are not.
    """

    __slots__ = ("__weakref__", "_op", "dtype", "known", "known_parts", "shape", "value_index")
    __array_priority__ = 100

    def __init__(
        self, dtype: DType, shape: TensorShape, op: Operation | None = None, value_index: int = 0
    ) -> None:
        self.dtype = dtype
        self.shape = shape
        self.value_index = value_index
        self.known: Value | None = None
        self.known_parts: np.ndarray | None = None
        self._op = op

    @classmethod
    def of(cls, value: Value) -> Tensor:
        """The eager tensor that holds this value, without a copy."""
        shape = TensorShape()
        shape.sizes = value.shape
        tensor = cls(arrays.dtype_of(value), shape)
        tensor.known = value
        return tensor

    @property
    def is_eager(self) -> bool:
        """Whether the tensor is a value and belongs to no graph."""
        return self._op is None and self.known is not None

    @property
    def op(self) -> Operation:
        """The node whose output this is."""
        if self._op is None:
            raise AttributeError("an eager tensor belongs to no graph")
        return self._op

    @property
    def graph(self) -> Graph:
        """The graph that the tensor belongs to."""
        return self.op.graph

    @property
    def name(self) -> str:
        """The node's name and the output's index, as in `"size:0"`."""
        return f"{self.op.name}:{self.value_index}"

    @property
    def ndim(self) -> int | None:
        """The number of axes, where it is known."""
        return self.shape.rank

    operation = node = op

    @property
    def index(self) -> int:
        """Which of its node's outputs this is."""
        return self.value_index

    def consumers(self) -> list[Operation]:
        """The nodes that read the tensor."""
        nodes = self.graph.get_operations()
        return [node for node in nodes if any(each is self for each in node.inputs)]

    def get_shape(self) -> TensorShape:
        """The static shape."""
        return self.shape

    def set_shape(self, shape: ShapeLike) -> None:
        """Add to what is known of the shape. Nothing checks it when the graph runs."""
        self.shape = self.shape.merge_with(shape)

    def numpy(self) -> Any:
        """A copy of the value: an array, or a NumPy scalar or bytes for shape ()."""
        if not self.is_eager:
            raise AttributeError(
                "a symbolic tensor has no numpy(): to see values inside map, use numpy_function"
            )
        return arrays.unboxed(arrays.handed_out(arrays.frozen(self.known)))

    _numpy = numpy  # What tfds.as_numpy calls.

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        """The value, from the given Session or the default one."""
        return self.graph.run_in_session(self, feed_dict, session)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        if not self.is_eager:
            raise NotImplementedError(
                "a symbolic tensor cannot be given to NumPy: wrap the call in numpy_function"
            )
        value = self.known
        array = arrays.frozen(value) if type(value) is np.ndarray else arrays.handed_out(value)
        return np.array(array, dtype, copy=copy)

    def _exported(self) -> Value:
        """What `memoryview(tensor)` shows."""
        if not (
            self.is_eager and type(self.known) is np.ndarray and self.known.dtype.kind in "biufc"
        ):
            raise TypeError("only an eager tensor of bools or of NumPy's own numbers has a buffer")
        return arrays.frozen(self.known)

    def __dlpack__(self, **options: Any) -> Any:
        # Most takers cannot mark memory read-only, so a value that others may use is copied.
        shared = self.known if type(self.known) is np.ndarray and self.is_eager else np.array(self)
        return arrays.handed_out(shared).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __bool__(self) -> bool:
        return bool(self.numpy()) if self.is_eager else self.graph.truth_of(self)

    def _number(self) -> Any:
        if not self.is_eager:
            return self.graph.number_in(self)
        number = self.numpy()
        return number.item() if isinstance(number, np.ndarray) and number.size == 1 else number

    def __int__(self) -> int:
        return int(self._number())

    def __index__(self) -> int:
        if not self.dtype.is_integer or self.shape.rank not in (0, None):
            raise TypeError("only an integer scalar tensor can be used as an index")
        return operator.index(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __len__(self) -> int:
        if self.shape.rank == 0:
            raise TypeError("a scalar tensor has no length")
        length = self.shape[0]
        return self.graph.length_of(self) if length is None else length

    def __iter__(self) -> Iterator[Tensor]:
        length = len(self) if self.is_eager or self.shape.rank == 0 else self.graph.steps_of(self)
        return (self[index] for index in range(length))

    def __getitem__(self, key: Any) -> Tensor:
        return find_op("StridedSlice").as_operator(self, key)

    __add__, __radd__ = _both_ways("AddV2")
    __sub__, __rsub__ = _both_ways("Sub")
    __mul__, __rmul__ = _both_ways("Mul")
    __truediv__, __rtruediv__ = _both_ways("RealDiv")
    __floordiv__, __rfloordiv__ = _both_ways("FloorDiv")
    __mod__, __rmod__ = _both_ways("FloorMod")
    __pow__, __rpow__ = _both_ways("Pow")
    __matmul__, __rmatmul__ = _both_ways("MatMul")
    __and__, __rand__ = _both_ways("LogicalAnd")
    __or__, __ror__ = _both_ways("LogicalOr")
    __xor__, __rxor__ = _both_ways("LogicalXor")
    __lt__, __le__ = _binary("Less"), _binary("LessEqual")
    __gt__, __ge__ = _binary("Greater"), _binary("GreaterEqual")
    __eq__ = _equality("Equal", when_same=True)
    __ne__ = _equality("NotEqual", when_same=False)
    __neg__, __abs__, __invert__ = _unary("Neg"), _unary("Abs"), _unary("LogicalNot")

    def _is_feedable(self) -> bool:
        """Tensors that a Session runs are keys in `feed_dict`, so they compare by identity."""
        return self._op is not None and not self._op.graph.building_function

    def __hash__(self) -> int:
        if not self._is_feedable():
            raise TypeError("a tensor is not hashable, since == compares its elements")
        return id(self)

    def __copy__(self) -> Tensor:
        return self

    def __deepcopy__(self, memo: Any) -> Tensor:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # A traced function is pickled as its plan, in which a symbolic tensor is only a label.
        return (Tensor.of, (self.known,)) if self.is_eager else (Tensor, (self.dtype, self.shape))

    def __format__(self, spec: str) -> str:
        return format(self.numpy(), spec) if self.is_eager else format(repr(self), spec)

    def __repr__(self) -> str:
        facts = f"shape={self.shape}, dtype={self.dtype.name}"
        if self.is_eager:
            return f"<Tensor: {facts}, numpy={self.numpy()!r}>"
        return f"<Tensor {self.name!r} {facts}>" if self._op else f"<Tensor {facts}>"


Output = Tensor

offer_to_jax(Tensor)


class _OneOutput(Protocol):
    def as_output(self) -> Tensor: ...


class _ForeignArray(Protocol):
    def __array__(self) -> np.ndarray: ...


TensorLike: TypeAlias = (
    Tensor
    | CompositeTensor
    | _OneOutput
    | _ForeignArray
    | TensorShape
    | Sequence[Any]
    | complex
    | bytes
)
"""A tensor, an op with one output, an array, or Python numbers and strings in nested lists."""
