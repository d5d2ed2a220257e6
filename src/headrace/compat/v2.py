"""The present API under its other name: `import headrace.compat.v2 as tf`."""

import headrace
from headrace.graph.graph import enable_eager_execution as enable_v2_behavior
from headrace.values.names import names_from

__all__ = ["enable_v2_behavior"]
__getattr__ = names_from(headrace, __name__)
