"""The parsing functions whose arguments have another order in TensorFlow 1."""

from __future__ import annotations

from typing import Any

from headrace.io import parsing
from headrace.typing import TensorLike

__all__ = ["parse_example", "parse_single_example"]


def parse_example(
    serialized: TensorLike,
    features: Any,
    name: str | None = None,
    example_names: TensorLike | None = None,
) -> dict[Any, Any]:
    """A tensor for each of `features`, from a vector of Examples or from a single one."""
    return parsing.parse_example(serialized, features, example_names, name)


def parse_single_example(
    serialized: TensorLike,
    features: Any,
    name: str | None = None,
    example_names: TensorLike | None = None,
) -> dict[Any, Any]:
    """A tensor for each of `features`, from one Example."""
    return parsing.parse_single_example(serialized, features, example_names, name)
