"""TFRecord framing: an 8-byte length, its checksum, the payload, and the payload's checksum."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ._cpu cimport has_vector
from .spans cimport WORTH_DROPPING_GIL, check_spans

cdef extern from "Python.h":
    PyThreadState* PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState*)

cdef extern from "crc32c.h" nogil:
    void hr_crc_init()
    uint32_t hr_crc(bint vector, uint32_t crc, const uint8_t* at, size_t size)
    uint64_t hr_load64(const uint8_t* at)
    uint32_t hr_load32(const uint8_t* at)

cdef enum:
    HEADER = 12
    FOOTER = 4
    MOST_GAPS = 128
    NEAR = 16384  # A search this short is not worth dropping the GIL for.

cdef uint32_t CRC_START = 0xFFFFFFFFU

hr_crc_init()


cdef inline uint32_t masked(uint32_t state) noexcept nogil:
    cdef uint32_t crc = ~state
    return (crc >> 15 | crc << 17) + 0xA282EAD8U


cdef inline uint32_t checksum(bint vector, const uint8_t* at, size_t size) noexcept nogil:
    return masked(hr_crc(vector, CRC_START, at, size))


cdef inline bint is_header(bint vector, const uint8_t* at) noexcept nogil:
    return checksum(vector, at, 8) == hr_load32(at + 8)


cdef inline Py_ssize_t next_header(
    bint vector, const uint8_t* data, Py_ssize_t size, Py_ssize_t start
) noexcept nogil:
    cdef Py_ssize_t at
    for at in range(start, size - HEADER + 1):
        # No real length has its top bytes set, which rules out most places without a checksum.
        if hr_load64(data + at) >> 40 == 0 and is_header(vector, data + at):
            return at
    return size


cdef inline void write_record(
    bint vector, const uint8_t* payload, uint64_t length, uint8_t* out
) noexcept nogil:
    memcpy(out, &length, 8)
    cdef uint32_t crc = checksum(vector, out, 8)
    memcpy(out + 8, &crc, 4)
    if length:
        memcpy(out + HEADER, payload, length)
    crc = checksum(vector, out + HEADER, length)
    memcpy(out + HEADER + length, &crc, FOOTER)


def crc32c(const uint8_t[::1] data):
    """The checksum of `data`, without TFRecord's mask."""
    return <uint32_t>~hr_crc(has_vector(), CRC_START, &data[0], data.shape[0])


def stated_length(const uint8_t[::1] data):
    """The length in the header that `data` starts with, or None if that is no valid header."""
    if data.shape[0] < HEADER or not is_header(has_vector(), &data[0]):
        return None
    return hr_load64(&data[0])


def split(const uint8_t[::1] data, uint64_t max_length, bint check_payloads, int64_t[::1] ends):
    """Note where each whole, intact record at the start of `data` ends, and return their number."""
    cdef Py_ssize_t size = data.shape[0], at = 0, count = 0
    cdef uint64_t length
    cdef const uint8_t* payload
    cdef bint vector = has_vector()
    cdef PyThreadState* released = PyEval_SaveThread() if size > WORTH_DROPPING_GIL else NULL
    while count < ends.shape[0] and size - at >= HEADER + FOOTER and is_header(vector, &data[at]):
        length, payload = hr_load64(&data[at]), &data[at + HEADER]
        if length > max_length or length > <uint64_t>(size - at - HEADER - FOOTER):
            break
        if check_payloads and checksum(vector, payload, length) != hr_load32(payload + length):
            break
        at += HEADER + length + FOOTER
        ends[count] = at
        count += 1
    if released:
        PyEval_RestoreThread(released)
    return count


def find_header(const uint8_t[::1] data):
    """Where the first valid header in `data` starts; its size if there is none."""
    cdef bint vector = has_vector()
    cdef Py_ssize_t size = data.shape[0], near = min(size, NEAR)
    cdef Py_ssize_t at = next_header(vector, &data[0], near, 0)
    if at == near < size:
        with nogil:
            at = next_header(vector, &data[0], size, near - HEADER)
    return at


def find_end(const uint8_t[::1] data):
    """Where the record at the start of `data` ends, going by its payload's checksum alone.

    That is the first place, of the valid headers and the end of `data`, which has the checksum of
    the bytes so far in front of it. None if there is no such place. The search ends after
    MOST_GAPS gaps between records, so that a file full of damage takes time in step with its size.
    """
    cdef Py_ssize_t size = data.shape[0], summed = HEADER, end = HEADER + FOOTER - 1
    cdef uint32_t crc = CRC_START
    cdef uint64_t expected = 0, gaps = 0
    cdef bint vector = has_vector(), found = False
    with nogil:
        while end < size and not found and gaps < MOST_GAPS:
            end = next_header(vector, &data[0], size, end + 1)
            crc = hr_crc(vector, crc, &data[summed], end - FOOTER - summed)
            summed = end - FOOTER
            found = masked(crc) == hr_load32(&data[summed])
            if end < size:
                gaps += <uint64_t>end != expected
                expected = end + HEADER + hr_load64(&data[end]) + FOOTER
    return end if found else None


def frame(const uint8_t[::1] payload):
    """The payload as one record."""
    record = PyBytes_FromStringAndSize(NULL, HEADER + payload.shape[0] + FOOTER)
    write_record(has_vector(), &payload[0], payload.shape[0], <uint8_t*>PyBytes_AS_STRING(record))
    return record


def frame_many(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint8_t[::1] out,
):
    """Write each span of `data` to `out` as a record."""
    cdef int64_t total = check_spans(data.shape[0], starts, lengths), at = 0
    cdef Py_ssize_t i
    cdef bint vector = has_vector()
    if out.shape[0] != total + (HEADER + FOOTER) * starts.shape[0]:
        raise ValueError("the output does not have the size of the records")
    cdef PyThreadState* released = PyEval_SaveThread() if total > WORTH_DROPPING_GIL else NULL
    for i in range(starts.shape[0]):
        write_record(vector, &data[starts[i]], lengths[i], &out[at])
        at += HEADER + lengths[i] + FOOTER
    if released:
        PyEval_RestoreThread(released)
