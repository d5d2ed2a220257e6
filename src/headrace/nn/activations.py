"""The activations that `math` lacks."""

from __future__ import annotations

from typing import Any

from headrace import ops
from headrace.graph.tensor import Tensor


def relu(features: Any, name: str | None = None) -> Tensor:
    """The greater of each element and 0."""
    return ops.Relu.apply(features, name=name)
