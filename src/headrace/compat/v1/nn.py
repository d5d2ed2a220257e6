"""`tf.compat.v1.nn`: `tf.nn`, with the signatures of TensorFlow 1."""

from headrace.compat.v1.math import softmax
from headrace.values.names import offer_over

__all__ = ["softmax"]


__getattr__ = offer_over("headrace.nn", __name__)
