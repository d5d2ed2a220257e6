"""`tf.compat.v1.random`: `tf.random`, in which `set_seed` has its older name."""

from headrace import random
from headrace.values.names import names_from

__all__ = ["set_random_seed"]
__getattr__ = names_from(random, __name__)

set_random_seed = random.set_seed
