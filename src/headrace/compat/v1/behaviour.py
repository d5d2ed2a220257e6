"""The switches between how TensorFlow 1 and TensorFlow 2 behave."""

from __future__ import annotations

from typing import Any

from headrace.compat import dimension_value
from headrace.graph.graph import disable_eager_execution, enable_eager_execution
from headrace.values.dimensions import Behaviour, Dimension
from headrace.values.shapes import TensorShape

__all__ = [
    "Dimension",
    "dimension_at_index",
    "dimension_value",
    "disable_eager_execution",
    "disable_v2_behavior",
    "disable_v2_tensorshape",
    "enable_eager_execution",
    "enable_v2_behavior",
    "enable_v2_tensorshape",
]


def disable_v2_tensorshape() -> None:
    """From now on, the sizes in a shape are Dimensions, which have a `value`."""
    Behaviour.gives_dimensions = True


def enable_v2_tensorshape() -> None:
    """From now on, the sizes in a shape are integers or None."""
    Behaviour.gives_dimensions = False


def disable_v2_behavior() -> None:
    """From now on, ops go into the global graph, and the sizes in a shape are Dimensions."""
    disable_eager_execution()
    disable_v2_tensorshape()


def enable_v2_behavior() -> None:
    """From now on, ops run at once, and the sizes in a shape are integers or None."""
    enable_eager_execution()
    enable_v2_tensorshape()


def dimension_at_index(shape: TensorShape, index: int) -> Any:
    """One size as a Dimension, whichever way shapes behave."""
    return Dimension(shape[index])
