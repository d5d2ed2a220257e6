"""The present API under its other name: `import headrace.compat.v2 as tf`."""

from typing import TYPE_CHECKING

from headrace.graph.graph import enable_eager_execution as enable_v2_behavior
from headrace.values.names import offer_over

if TYPE_CHECKING:
    from headrace import *  # noqa: F403

__all__ = ["enable_v2_behavior"]


__getattr__ = offer_over("headrace", __name__)
