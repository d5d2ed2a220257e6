"""`tf.types.experimental`."""

from headrace.graph.tensor import TensorLike as TensorLike
from headrace.values.names import offer as _offer

_offer(__name__)
