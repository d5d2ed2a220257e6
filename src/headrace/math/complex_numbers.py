"""Complex numbers from their parts, and back. A real number counts as one too."""

from __future__ import annotations

from headrace import arrays, ops
from headrace.graph.specs import as_leaf
from headrace.graph.tensor import Tensor
from headrace.typing import TensorLike


def complex(real: TensorLike, imag: TensorLike, name: str | None = None) -> Tensor:
    """real + imag * 1j."""
    return ops.Complex.apply(real, imag, name=name)


def real(input: TensorLike, name: str | None = None) -> Tensor:
    """The real part."""
    x = as_leaf(input)
    return ops.Real.apply(x, name=name) if x.dtype.is_complex else x


def imag(input: TensorLike, name: str | None = None) -> Tensor:
    """The imaginary part."""
    x = as_leaf(input)
    return ops.Imag.apply(x, name=name) if x.dtype.is_complex else arrays.zeros_like(x)


def conj(x: TensorLike, name: str | None = None) -> Tensor:
    """The number with its imaginary part negated."""
    number = as_leaf(x)
    return ops.Conj.apply(number, name=name) if number.dtype.is_complex else number


def angle(input: TensorLike, name: str | None = None) -> Tensor:
    """The angle to the positive real axis, between -pi and pi."""
    return ops.Atan2.apply(imag(input), real(input), name=name)
