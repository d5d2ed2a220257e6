"""The error, gamma and Bessel functions. They need SciPy, which the `special` extra brings."""

from __future__ import annotations

from headrace.graph.tensor import Tensor
from headrace.ops.math.special import SpecialFunction
from headrace.typing import TensorLike


def erf(x: TensorLike, name: str | None = None) -> Tensor:
    """The error function."""
    return SpecialFunction.apply([x], "erf", name=name)


def erfc(x: TensorLike, name: str | None = None) -> Tensor:
    """1 - erf(x), precise for large x."""
    return SpecialFunction.apply([x], "erfc", name=name)


def erfinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erf`."""
    return SpecialFunction.apply([x], "erfinv", name=name)


def erfcinv(x: TensorLike, name: str | None = None) -> Tensor:
    """The inverse of `erfc`."""
    return SpecialFunction.apply([x], "erfcinv", name=name)


def ndtri(x: TensorLike, name: str | None = None) -> Tensor:
    """The quantiles of the standard normal distribution."""
    return SpecialFunction.apply([x], "ndtri", name=name)


def lgamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The logarithm of the gamma function's magnitude."""
    return SpecialFunction.apply([x], "gammaln", name=name)


def digamma(x: TensorLike, name: str | None = None) -> Tensor:
    """The derivative of `lgamma`."""
    return SpecialFunction.apply([x], "psi", name=name)


def polygamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The a-th derivative of `digamma`."""
    return SpecialFunction.apply([a, x], "polygamma", name=name)


def igamma(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The lower incomplete gamma function, regularized."""
    return SpecialFunction.apply([a, x], "gammainc", name=name)


def igammac(a: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The upper incomplete gamma function, regularized."""
    return SpecialFunction.apply([a, x], "gammaincc", name=name)


def betainc(a: TensorLike, b: TensorLike, x: TensorLike, name: str | None = None) -> Tensor:
    """The incomplete beta function, regularized."""
    return SpecialFunction.apply([a, b, x], "betainc", name=name)


def zeta(x: TensorLike, q: TensorLike, name: str | None = None) -> Tensor:
    """Hurwitz's zeta function."""
    return SpecialFunction.apply([x, q], "zeta", name=name)


def bessel_i0(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of order 0."""
    return SpecialFunction.apply([x], "i0", name=name)


def bessel_i0e(x: TensorLike, name: str | None = None) -> Tensor:
    """bessel_i0(x) * exp(-abs(x))."""
    return SpecialFunction.apply([x], "i0e", name=name)


def bessel_i1(x: TensorLike, name: str | None = None) -> Tensor:
    """The modified Bessel function of order 1."""
    return SpecialFunction.apply([x], "i1", name=name)


def bessel_i1e(x: TensorLike, name: str | None = None) -> Tensor:
    """bessel_i1(x) * exp(-abs(x))."""
    return SpecialFunction.apply([x], "i1e", name=name)
