"""`tf.compat.v1.nn`: `tf.nn`, with the signatures of TensorFlow 1."""

from headrace import nn
from headrace.compat.v1.math import softmax
from headrace.values.names import names_from

__all__ = ["softmax"]
__getattr__ = names_from(nn, __name__)
