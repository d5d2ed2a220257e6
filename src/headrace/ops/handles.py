"""What the ops that make or take lists, queues and readers have in common."""

from __future__ import annotations

from typing import Any, TypeVar

from headrace.graph import runtime
from headrace.graph.op import Effect, Op, Spec
from headrace.graph.signature import Attr, text
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.arrays import Handle, Value
from headrace.values.names import unsupported
from headrace.values.shapes import SCALAR

T = TypeVar("T")


def origin(handle: Tensor) -> Any:
    """The object behind a handle where it exists already, or else the op that will make it."""
    if handle.is_eager:
        return handle.known
    node = handle.op
    if node.type == "Identity":
        return origin(node.inputs[0])
    return node.get_attr("value") if node.type == "Const" else node.definition


def expect(kind: type[T], handle: Value) -> T:
    """The handle, which must be of this class."""
    if not isinstance(handle, kind):
        raise ValueError(f"expected a {kind.__name__}, but got a {type(handle).__name__}")
    return handle


def scalar(value: Value, name: str) -> Any:
    """The Python value of an input that must have shape ()."""
    if value.ndim:
        raise ValueError(f"{name} must be a scalar, but its shape is {value.shape}")
    return value.item()


class MakesResource(Op, abstract=True):
    """Gives an object that its Session keeps. Ops with the same `shared_name` give the same one."""

    container = Attr(text, "")
    shared_name = Attr(text, "")
    effects = Effect.READS

    def create(self) -> Handle:
        """A new object."""
        raise NotImplementedError

    def infer(self) -> Spec:
        return dtypes.resource, SCALAR

    def compute(self) -> Handle:
        run = runtime.current()
        if not self.shared_name:
            return run.resource(self, self.create)
        if run.resources is None:
            raise unsupported(self.op_type, "shared_name outside a Session", "Share the object.")
        first = run.resource((self.container, self.shared_name), lambda: self)
        if first._settings() != self._settings():
            raise ValueError(
                f"the shared name {self.shared_name!r} belongs to a {first.op_type} "
                f"with {first._settings()}"
            )
        return run.resource(first, first.create)

    def _settings(self) -> dict[str, Any]:
        return {"op": self.op_type} | {name: getattr(self, name) for name in self.signature.attrs}
