"""Cuts spans of text into smaller spans, without copying a byte."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp, memset

from .spans cimport check_spans


cdef struct Rule:
    uint8_t is_delimiter[256]
    const uint8_t* tail  # What must follow a delimiter byte, for a separator of several bytes.
    int64_t tail_size
    bint merge_runs
    int64_t max_splits


cdef void mark(uint8_t* table, bytes members):
    cdef uint8_t member
    memset(table, 0, 256)
    for member in members:
        table[member] = True


cdef inline int64_t next_separator(
    const Rule* rule, const uint8_t* data, int64_t at, int64_t end
) noexcept nogil:
    while at + rule.tail_size < end:
        if rule.is_delimiter[data[at]] and (
            rule.tail_size == 0 or memcmp(data + at + 1, rule.tail, rule.tail_size) == 0
        ):
            return at
        at += 1
    return end


cdef inline int64_t cut(
    const Rule* rule, const uint8_t* data, int64_t at, int64_t end, int64_t* starts,
    int64_t* lengths,
) noexcept nogil:
    """Count the pieces of one span, and note them unless `starts` is NULL."""
    cdef int64_t stop, count = 0
    while True:
        if rule.merge_runs and rule.max_splits != 0:
            while at < end and rule.is_delimiter[data[at]]:
                at += 1
            if at == end and count != rule.max_splits:
                return count
        stop = end if count == rule.max_splits else next_separator(rule, data, at, end)
        if starts:
            starts[count], lengths[count] = at, stop - at
        count += 1
        if stop == end and (not rule.merge_runs or count != rule.max_splits):
            return count
        at = stop if rule.merge_runs else stop + 1 + rule.tail_size


def split(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    bytes delimiters, bytes tail, bint merge_runs, int64_t max_splits,
):
    """Cut at any of `delimiters` that `tail` follows, at most `max_splits` times unless negative.

    With `merge_runs`, a run of delimiters is one cut, and none at either end of a span.
    Returns the pieces' starts and lengths, and how many pieces each span has.
    """
    cdef Rule rule
    cdef Py_ssize_t i, spans = starts.shape[0]
    cdef int64_t total = 0
    check_spans(data.shape[0], starts, lengths)
    if merge_runs and tail:
        raise ValueError("only single bytes can merge into runs")
    mark(rule.is_delimiter, delimiters)
    rule.tail, rule.tail_size = tail, len(tail)
    rule.merge_runs, rule.max_splits = merge_runs, max_splits

    counts = np.empty(spans, np.int64)
    cdef int64_t[::1] counted = counts
    with nogil:
        for i in range(spans):
            counted[i] = cut(&rule, &data[0], starts[i], starts[i] + lengths[i], NULL, NULL)
            total += counted[i]
    pieces = np.empty((2, total), np.int64)
    cdef int64_t[:, ::1] found = pieces
    with nogil:
        total = 0
        for i in range(spans):
            total += cut(
                &rule, &data[0], starts[i], starts[i] + lengths[i],
                &found[0, total], &found[1, total],
            )
    return pieces[0], pieces[1], counts


def strip(const uint8_t[::1] data, int64_t[::1] starts, int64_t[::1] lengths, bytes unwanted):
    """Narrow each span, in place, until neither of its ends is among `unwanted`."""
    cdef uint8_t is_unwanted[256]
    cdef Py_ssize_t i
    cdef int64_t at, end
    check_spans(data.shape[0], starts, lengths)
    mark(is_unwanted, unwanted)
    for i in range(starts.shape[0]):
        at, end = starts[i], starts[i] + lengths[i]
        while at < end and is_unwanted[data[at]]:
            at += 1
        while at < end and is_unwanted[data[end - 1]]:
            end -= 1
        starts[i], lengths[i] = at, end - at
