"""Random tensors, as in `tf.random`. A seed makes them repeatable, with numbers of their own."""

from headrace.graph.randomness import set_seed as set_seed
from headrace.random.sampling import (
    normal as normal,
    shuffle as shuffle,
    stateless_normal as stateless_normal,
    stateless_uniform as stateless_uniform,
    truncated_normal as truncated_normal,
    uniform as uniform,
)
from headrace.values.names import offer as _offer

_offer(__name__)
