"""Random tensors, as in `tf.random`. A seed makes them repeatable."""

from headrace.graph.randomness import set_seed as set_seed
from headrace.random import experimental as experimental
from headrace.random.sampling import (
    normal as normal,
    shuffle as shuffle,
    stateless_normal as stateless_normal,
    stateless_truncated_normal as stateless_truncated_normal,
    stateless_uniform as stateless_uniform,
    truncated_normal as truncated_normal,
    uniform as uniform,
)
from headrace.random.seeds import fold_in as fold_in, split as split
from headrace.random.weighted import (
    categorical as categorical,
    gamma as gamma,
    stateless_categorical as stateless_categorical,
    stateless_gamma as stateless_gamma,
)
from headrace.values.names import offer as _offer

_offer(__name__, "experimental")
