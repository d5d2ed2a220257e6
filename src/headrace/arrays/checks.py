"""How a function that is composed of ops checks its arguments when it runs."""

from __future__ import annotations

from headrace import ops
from headrace.graph.conversion import to_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def provided(holds: TensorLike, complaint: str, tensor: TensorLike) -> Tensor:
    """The tensor. Computing it raises InvalidArgumentError unless all of `holds` is true."""
    everywhere = ops.All.apply(ops.Reshape.apply(holds, [-1]), 0)
    if everywhere.known is not None and everywhere.known:
        return to_tensor(tensor)
    check = ops.Assert.apply(everywhere, [complaint])
    with check.graph.control_dependencies([check]):
        return ops.Identity.apply(tensor)
