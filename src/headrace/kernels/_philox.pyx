"""Draws TensorFlow's random numbers. Each row of `states` is one element's key and counter."""

from libc.math cimport INFINITY, exp, isfinite
from libc.stdint cimport int64_t, uint32_t, uint64_t

import numpy as np

from .philox cimport (
    check_states, hr_normal_doubles, hr_normal_floats, hr_philox, hr_philox_double,
    hr_philox_gamma, hr_philox_start, hr_philox_word,
)

ctypedef fused real:
    float
    double

cdef enum:
    BLOCKS_FOR_EACH_GAMMA = 256
    BLOCKS_FOR_EACH_TRUNCATED = 64


cdef check_runs(const uint64_t[:, ::1] states, const int64_t[::1] splits, Py_ssize_t size):
    check_states(states, splits.shape[0] - 1)
    cdef Py_ssize_t i
    for i in range(states.shape[0]):
        if not 0 <= splits[i] <= splits[i + 1] <= size:
            raise ValueError("a run lies outside the values")


def words(const uint64_t[:, ::1] states, const int64_t[::1] splits, uint32_t[::1] out):
    """Fill each run `out[splits[i]:splits[i + 1]]` with the first words of its stream."""
    cdef hr_philox stream
    cdef Py_ssize_t i, at
    check_runs(states, splits, out.shape[0])
    with nogil:
        for i in range(states.shape[0]):
            hr_philox_start(&stream, &states[i, 0], 0)
            for at in range(splits[i], splits[i + 1]):
                out[at] = hr_philox_word(&stream)


cdef void fill_normals(
    const uint64_t* state, uint64_t skipped, double bound, real* out, Py_ssize_t count
) noexcept nogil:
    cdef hr_philox stream
    cdef real[2] pair
    cdef Py_ssize_t side, done = 0
    hr_philox_start(&stream, state, skipped)
    while done < count:
        if real is float:
            hr_normal_floats(&stream, pair)
        else:
            hr_normal_doubles(&stream, pair)
        for side in range(2):
            if done < count and -bound < pair[side] < bound:
                out[done] = pair[side]
                done += 1


def normals(
    const uint64_t[:, ::1] states, const int64_t[::1] splits, real[::1] out, bint truncated
):
    """Fill each run with standard normal numbers, or with those of them that are within 2."""
    cdef Py_ssize_t i, at, count, group = 16 // sizeof(real)
    check_runs(states, splits, out.shape[0])
    with nogil:
        for i in range(states.shape[0]):
            at, count = 0, splits[i + 1] - splits[i]
            if count and not truncated:
                fill_normals(&states[i, 0], 0, INFINITY, &out[splits[i]], count)
            while truncated and at < count:
                fill_normals(
                    &states[i, 0], BLOCKS_FOR_EACH_TRUNCATED * at, 2, &out[splits[i] + at],
                    min(group, count - at),
                )
                at += group


def shuffle(const uint64_t[:, ::1] states, const int64_t[::1] splits, int64_t[::1] values):
    """Shuffle each run `values[splits[i]:splits[i + 1]]` in place."""
    cdef hr_philox stream
    cdef Py_ssize_t i, at, other
    check_runs(states, splits, values.shape[0])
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
