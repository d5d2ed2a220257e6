"""`tf.compat.v1.distributions`: the Beta distribution, from which mixup draws its weights."""

from __future__ import annotations

from typing import Any

from headrace import arrays, debugging, random
from headrace.graph.conversion import convert_to_tensor, first_tensor
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike
from headrace.values import dtypes
from headrace.values.names import missing_name, offer

__all__ = ["Beta"]


class Beta:
    """The distribution of `a / (a + b)`, where a and b have gamma distributions of these shapes."""

    def __init__(
        self,
        concentration1: TensorLike | None = None,
        concentration0: TensorLike | None = None,
        validate_args: bool = False,
        allow_nan_stats: bool = True,
        name: str = "Beta",
    ) -> None:
        if concentration1 is None or concentration0 is None:
            raise ValueError("Beta needs both concentrations")
        given = first_tensor([concentration1, concentration0])
        self.concentration1 = convert_to_tensor(
            concentration1, None if given is None else given.dtype
        )
        self.dtype = self.concentration1.dtype
        self.concentration0 = convert_to_tensor(concentration0, self.dtype)
        self.total_concentration = self.concentration1 + self.concentration0
        self.validate_args, self.allow_nan_stats, self.name = validate_args, allow_nan_stats, name
        if validate_args:
            for concentration in (self.concentration1, self.concentration0):
                debugging.assert_positive(concentration, "a concentration must be positive")

    def sample(
        self, sample_shape: TensorLike = (), seed: int | None = None, name: str = "sample"
    ) -> Tensor:
        """`sample_shape` draws for each pair of concentrations, whose axes come last."""
        shape = arrays.reshape(convert_to_tensor(sample_shape, dtypes.int32), [-1])
        zeros = arrays.zeros_like(self.total_concentration)
        pairs = arrays.stack([self.concentration1 + zeros, self.concentration0 + zeros], -1)
        # In float32, both draws from small concentrations would often be the least float.
        draws = random.gamma(shape, arrays.cast(pairs, dtypes.float64), None, dtypes.float64, seed)
        return arrays.cast(draws[..., 0] / (draws[..., 0] + draws[..., 1]), self.dtype, name)

    def mean(self, name: str = "mean") -> Tensor:
        """The mean of the draws."""
        return arrays.identity(self.concentration1 / self.total_concentration, name)

    def variance(self, name: str = "variance") -> Tensor:
        """The variance of the draws."""
        mean = self.mean()
        return arrays.identity(mean * (1 - mean) / (1 + self.total_concentration), name)

    def __getattr__(self, name: str) -> Any:
        raise missing_name("Beta", name)


offer(__name__)
