"""`tf.compat.v1.ragged`: `tf.ragged`, and the class of what a Session gives for a ragged tensor."""

from headrace.ragged.value import RaggedTensorValue
from headrace.values.names import offer_over

__all__ = ["RaggedTensorValue"]


__getattr__ = offer_over("headrace.ragged", __name__)
