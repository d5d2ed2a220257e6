"""The activations that input pipelines use, as in `tf.nn`."""

from typing import Any

from headrace import ops
from headrace.api.calculating import sigmoid, tanh
from headrace.composites.math import l2_normalize, softmax
from headrace.graph.tensor import Tensor
from headrace.values.names import missing_names

__all__ = ["l2_normalize", "relu", "sigmoid", "softmax", "tanh"]
__getattr__ = missing_names(__name__)


def relu(features: Any, name: str | None = None) -> Tensor:
    """The greater of each element and 0."""
    return ops.Relu.apply(features, name=name)
