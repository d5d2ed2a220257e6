"""Draws TensorFlow's random numbers. Each row of `states` is one element's key and counter."""

from libc.math cimport INFINITY, exp, isfinite
from libc.stdint cimport int64_t, uint32_t, uint64_t

import numpy as np

from .philox cimport (
    check_states, hr_philox, hr_philox_double, hr_philox_gamma, hr_philox_start, hr_philox_word,
)

cdef enum:
    BLOCKS_FOR_EACH_GAMMA = 256


def words(const uint64_t[:, ::1] states, uint32_t[:, ::1] out):
    """Fill each row with the first words of its stream."""
    cdef hr_philox stream
    cdef Py_ssize_t i, j
    check_states(states, out.shape[0])
    with nogil:
        for i in range(out.shape[0]):
            hr_philox_start(&stream, &states[i, 0], 0)
            for j in range(out.shape[1]):
                out[i, j] = hr_philox_word(&stream)


def shuffle(const uint64_t[:, ::1] states, const int64_t[::1] splits, int64_t[::1] values):
    """Shuffle each run `values[splits[i]:splits[i + 1]]` in place."""
    cdef hr_philox stream
    cdef Py_ssize_t i, at, other
    check_states(states, splits.shape[0] - 1)
    for i in range(states.shape[0]):
        if not 0 <= splits[i] <= splits[i + 1] <= values.shape[0]:
            raise ValueError("a run lies outside the values")
    with nogil:
        for i in range(states.shape[0]):
            hr_philox_start(&stream, &states[i, 0], 0)
            for at in range(splits[i], splits[i + 1] - 1):
                other = at + hr_philox_word(&stream) % (splits[i + 1] - at)
                values[at], values[other] = values[other], values[at]


def categories(
    const uint64_t[:, ::1] states, const double[:, :, ::1] logits, int64_t[:, :, ::1] out
):
    """Draw classes for each row of logits. One that is not finite is never drawn."""
    cdef hr_philox stream
    cdef Py_ssize_t i, row, at, low, high, middle, classes = logits.shape[2]
    cdef double[::1] bounds = np.empty(classes)
    cdef double top, total, wanted
    check_states(states, out.shape[0])
    if logits.shape[0] != out.shape[0] or logits.shape[1] != out.shape[1]:
        raise ValueError("the output does not fit the logits")
    with nogil:
        for i in range(out.shape[0]):
            hr_philox_start(&stream, &states[i, 0], 0)
            for row in range(out.shape[1]):
                top, total = -INFINITY, 0
                for at in range(classes):
                    if isfinite(logits[i, row, at]):
                        top = max(top, logits[i, row, at])
                for at in range(classes):
                    if isfinite(logits[i, row, at]):
                        total += exp(logits[i, row, at] - top)
                    bounds[at] = total
                for at in range(out.shape[2]):
                    wanted, low, high = hr_philox_double(&stream) * total, 0, classes
                    while low < high:
                        middle = (low + high) // 2
                        if bounds[middle] > wanted:
                            high = middle
                        else:
                            low = middle + 1
                    out[i, row, at] = low


def gammas(const uint64_t[:, ::1] states, const double[:, ::1] alphas, double[:, :, ::1] out):
    """Set each `out[i, :, j]` to draws from the gamma distribution of shape `alphas[i, j]`."""
    cdef hr_philox stream
    cdef Py_ssize_t i, j, at, draws = out.shape[1]
    check_states(states, out.shape[0])
    if alphas.shape[0] != out.shape[0] or alphas.shape[1] != out.shape[2]:
        raise ValueError("the output does not fit the alphas")
    with nogil:
        for i in range(out.shape[0]):
            for j in range(out.shape[2]):
                for at in range(draws):
                    hr_philox_start(
                        &stream, &states[i, 0], BLOCKS_FOR_EACH_GAMMA * (j * draws + at)
                    )
                    out[i, at, j] = hr_philox_gamma(&stream, alphas[i, j])
