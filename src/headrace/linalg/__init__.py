"""Products and norms, as in `tf.linalg`."""

from headrace.arrays import eye as eye
from headrace.linalg.contractions import einsum as einsum, tensordot as tensordot
from headrace.linalg.matrices import (
    adjoint as adjoint,
    band_part as band_part,
    cholesky as cholesky,
    cross as cross,
    det as det,
    diag as diag,
    diag_part as diag_part,
    inv as inv,
    matrix_transpose as matrix_transpose,
    set_diag as set_diag,
    solve as solve,
    trace as trace,
)
from headrace.linalg.norms import norm as norm, normalize as normalize
from headrace.linalg.products import matmul as matmul, matvec as matvec
from headrace.math import l2_normalize as l2_normalize
from headrace.values.names import offer as _offer

_offer(__name__)
