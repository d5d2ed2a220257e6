"""TensorFlow's names for types in annotations, as in `tf.types`."""

from headrace.types import experimental as experimental
from headrace.values.names import offer as _offer

_offer(__name__, "experimental")
