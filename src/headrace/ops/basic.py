"""Constants, placeholders and the ops that compute nothing."""

from __future__ import annotations

from typing import Any

from headrace import errors
from headrace.graph import static
from headrace.graph.conversion import to_tensor
from headrace.graph.mixed_sizes import HasLazyRule
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, In, Out
from headrace.graph.tensor import Tensor
from headrace.values import arrays, literals
from headrace.values.arrays import Value
from headrace.values.columns import Column
from headrace.values.dtypes import DType, as_dtype
from headrace.values.shapes import UNKNOWN, as_shape

__all__ = ["Const", "Identity", "NoOp", "Placeholder", "PlaceholderWithDefault"]


class Const(Op):
    """A value that is fixed when the graph is built."""

    value: Any = Attr(lambda data: data.known if isinstance(data, Tensor) else data)
    dtype = Attr(as_dtype, None)
    output = Out()

    @staticmethod
    def operand(data: Any, dtype: DType) -> Tensor:
        """The other operand of a tensor's operator, which takes the tensor's dtype."""
        return data if isinstance(data, Tensor) else to_tensor(data, dtype)

    def infer(self) -> Spec:
        # What is read-only already needs no copy to stay as it is.
        if self.dtype or not arrays.is_frozen(self.value):
            self.value = arrays.frozen(literals.to_value(self.value, self.dtype))
        self.dtype = arrays.dtype_of(self.value)
        return self.dtype, self.value.shape

    def compute(self) -> Value:
        return self.value


class Placeholder(Op):
    """A value that must be fed."""

    dtype = Attr(as_dtype)
    shape = Attr(as_shape, UNKNOWN)
    output = Out()
    effects = Effect.READS

    def infer(self) -> Spec:
        return self.dtype, self.shape

    def compute(self) -> Value:
        name = self.operation.name if self.operation else self.op_type
        raise errors.InvalidArgumentError(
            f"a value must be fed for {name!r}, of dtype {self.dtype.name} and shape {self.shape}"
        )


class Identity(HasLazyRule):
    """Its input, under another name."""

    input = In(group="T")
    output = Out()
    passes_on = True

    def infer(self, input: Tensor) -> Spec:
        return input.dtype, input.shape

    def known_parts(self, input: Tensor) -> Any:
        return static.known_parts(input)

    def compute(self, input: Value) -> Value:
        return input

    def batch(self, input: Column) -> Column:
        return input

    batch_lazily = batch


class PlaceholderWithDefault(Identity):
    """Its input, unless another value is fed."""

    shape = Attr(as_shape)
    effects = Effect.READS

    def infer(self, input: Tensor) -> Spec:
        self.shape.assert_is_compatible_with(input.shape)
        return input.dtype, self.shape


class NoOp(Op):
    """Does nothing, once its control inputs have run."""

    def compute(self) -> None:
        return None
