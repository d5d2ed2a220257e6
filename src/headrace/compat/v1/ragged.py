"""`tf.compat.v1.ragged`: `tf.ragged`, and the class of what a Session gives for a ragged tensor."""

from headrace import ragged as _ragged
from headrace.ragged.value import RaggedTensorValue
from headrace.values.names import names_from

__all__ = ["RaggedTensorValue"]
__getattr__ = names_from(_ragged, __name__)
