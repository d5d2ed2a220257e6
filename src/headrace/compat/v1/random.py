"""`tf.compat.v1.random`: `tf.random`, in which `set_seed` has its older name."""

from headrace import random
from headrace.values.names import offer_over

__all__ = ["set_random_seed"]

set_random_seed = random.set_seed


__getattr__ = offer_over("headrace.random", __name__)
