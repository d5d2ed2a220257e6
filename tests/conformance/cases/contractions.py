"""`tensordot` and `einsum`."""

import numpy as np
from conformance.answers import error_names


def numbers(*shape):
    return (np.arange(np.prod(shape, dtype=int)) * 7 % 11 - 4).reshape(shape).astype(np.float32)


def case_tensordot(tf, tmp):
    cube = numbers(2, 3, 4)
    return [
        tf.tensordot(cube, numbers(4, 2), 1),
        tf.tensordot(cube, numbers(3, 4), 2),
        tf.tensordot(numbers(2), numbers(3), 0),
        tf.tensordot(numbers(4), numbers(4), 1),
        tf.tensordot(cube, numbers(4, 5, 2), [[0, -1], [2, 0]]),
        tf.linalg.tensordot(cube.astype(np.int32), [1, 2, 3], (1, 0)),
    ]


def case_einsum(tf, tmp):
    equations = {
        "ij,jk->ik": [(2, 3), (3, 4)],
        "ij , jk": [(2, 3), (3, 4)],
        "bij,bkj->bki": [(2, 2, 3), (2, 4, 3)],
        "...ij,...j->...i": [(2, 1, 2, 3), (4, 3)],
        "i,j->ji": [(2,), (3,)],
        "ii": [(3, 3)],
        "iji->ji": [(2, 3, 2)],
        "ab...->b...": [(2, 3, 2)],
        "ba": [(2, 3)],
        "ij,ij->": [(2, 3), (2, 3)],
        "ij,ij->ij": [(2, 3), (2, 3)],
        ",i->i": [(), (2,)],
        "ab,bc,cd,d->a": [(2, 3), (3, 2), (2, 4), (4,)],
        "abc,cde->ebd": [(2, 3, 2), (2, 2, 3)],
    }
    return {
        equation: tf.einsum(equation, *[numbers(*shape) for shape in shapes])
        for equation, shapes in equations.items()
    }


def case_mistakes(tf, tmp):
    matrix = numbers(2, 3)
    return error_names(
        lambda: tf.tensordot(matrix, matrix, 1),
        lambda: tf.tensordot(matrix, matrix, 3),
        lambda: tf.tensordot(matrix, matrix, [[0, 1], [0]]),
        lambda: tf.einsum("ij,jk->ik", matrix, matrix),
        lambda: tf.einsum("i-j", matrix),
    )
