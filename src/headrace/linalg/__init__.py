"""Products and norms, as in `tf.linalg`."""

from headrace.linalg.contractions import einsum as einsum, tensordot as tensordot
from headrace.linalg.norms import norm as norm
from headrace.linalg.products import matmul as matmul, matvec as matvec
from headrace.math import l2_normalize as l2_normalize
from headrace.values.names import offer as _offer

_offer(__name__)
