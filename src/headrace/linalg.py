"""Products and norms, as in `tf.linalg`."""

from typing import Any

from headrace.api.calculating import matmul, norm
from headrace.composites.arrays import expand_dims, squeeze
from headrace.composites.math import l2_normalize
from headrace.graph.tensor import Tensor
from headrace.values.names import missing_names

__all__ = ["l2_normalize", "matmul", "matvec", "norm"]
__getattr__ = missing_names(__name__)


def matvec(a: Any, b: Any, transpose_a: bool = False, *, name: str | None = None) -> Tensor:
    """The product of the matrices in the last two axes of `a` and the vectors in `b`."""
    return squeeze(matmul(a, expand_dims(b, -1), transpose_a), -1, name)
