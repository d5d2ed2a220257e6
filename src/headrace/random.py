"""Random tensors, as in `tf.random`. A seed makes them repeatable, with numbers of their own."""

from headrace.composites.random import (
    normal,
    shuffle,
    stateless_normal,
    stateless_uniform,
    truncated_normal,
    uniform,
)
from headrace.graph.randomness import set_seed
from headrace.values.names import missing_names

__all__ = [
    "normal",
    "set_seed",
    "shuffle",
    "stateless_normal",
    "stateless_uniform",
    "truncated_normal",
    "uniform",
]
__getattr__ = missing_names(__name__)
