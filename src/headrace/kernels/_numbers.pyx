"""Reads numbers that are written as text."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc, strtod, strtof
from libc.string cimport memcpy

from .spans cimport check_spans

cdef extern from "<locale.h>" nogil:
    """
    #ifdef __APPLE__
    #include <xlocale.h>
    #endif
    """
    ctypedef void* locale_t
    int LC_ALL_MASK
    locale_t newlocale(int, const char*, locale_t)
    locale_t uselocale(locale_t)

ctypedef fused integer:
    int32_t
    int64_t
    uint32_t
    uint64_t

ctypedef fused real:
    float
    double

ctypedef fused number:
    int32_t
    int64_t
    uint32_t
    uint64_t
    float
    double

cdef enum:
    EXACT_DIGITS = 15
    # The bits that a double has beyond a float, and their value halfway between two floats.
    SURPLUS_BITS = 0x1FFFFFFF
    HALFWAY = 0x10000000

cdef double[EXACT_DIGITS + 1] POWERS_OF_TEN
POWERS_OF_TEN[:] = [float(f"1e{power}") for power in range(EXACT_DIGITS + 1)]

# The process may have chosen a locale whose decimal mark is a comma.
cdef locale_t PLAIN_LOCALE = newlocale(LC_ALL_MASK, "C", NULL)


cdef inline bint is_space(uint8_t byte) noexcept nogil:
    return byte == c" " or c"\t" <= byte <= c"\r"


cdef inline bint read_integer(const uint8_t* at, const uint8_t* end, integer* out) noexcept nogil:
    cdef bint negative = at[0] == c"-"
    cdef uint64_t digit, value = 0, most = <uint64_t>-1 >> (64 - 8 * sizeof(integer))
    if integer is int32_t or integer is int64_t:
        most = most // 2 + negative
    elif negative:
        return False
    at += negative or at[0] == c"+"
    if at == end:
        return False
    while at < end:
        digit = <uint8_t>(at[0] - c"0")
        if digit > 9 or value > <uint64_t>-1 // 10 or value * 10 > most - digit:
            return False
        value = value * 10 + digit
        at += 1
    out[0] = <integer>(-value if negative else value)
    return True


cdef inline bint read_short_decimal(
    const uint8_t* at, const uint8_t* end, real* out
) noexcept nogil:
    """Few digits and no exponent: one division of exact doubles, which rounds correctly."""
    cdef bint negative = at[0] == c"-"
    cdef const uint8_t* point = NULL
    cdef uint64_t bits, digits = 0
    at += negative
    cdef Py_ssize_t count = end - at
    while at < end:
        if <uint8_t>(at[0] - c"0") <= 9:
            digits = digits * 10 + (at[0] - c"0")
        elif at[0] == c"." and not point:
            point, count = at, count - 1
        else:
            return False
        at += 1
    if not 0 < count <= EXACT_DIGITS:
        return False
    cdef double value = digits / POWERS_OF_TEN[end - point - 1] if point else <double>digits
    memcpy(&bits, &value, sizeof(bits))
    if real is float and bits & SURPLUS_BITS == HALFWAY:
        return False  # Rounding a second time could go the wrong way.
    out[0] = <real>(-value if negative else value)
    return True


cdef bint read_any_real(const uint8_t* at, Py_ssize_t size, real* out) except -1 nogil:
    cdef char* stop
    cdef char* text = <char*>malloc(size + 1)
    if not text:
        raise MemoryError
    memcpy(text, at, size)
    text[size] = 0
    cdef locale_t before = uselocale(PLAIN_LOCALE)
    if real is float:
        out[0] = strtof(text, &stop)
    else:
        out[0] = strtod(text, &stop)
    uselocale(before)
    cdef bint complete = stop == text + size
    free(text)
    return complete


cdef inline bint read_number(const uint8_t* at, const uint8_t* end, number* out) except -1 nogil:
    while at < end and is_space(at[0]):
        at += 1
    while at < end and is_space((end - 1)[0]):
        end -= 1
    if at == end:
        return False
    if number is float or number is double:
        return read_short_decimal(at, end, out) or read_any_real(at, end - at, out)
    else:
        return read_integer(at, end, out)


def parse(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    number[::1] out, bint skip_empty,
):
    """Write each span's number to `out`. Returns the index of the first that is none, or -1.

    With `skip_empty`, an empty span leaves its place in `out` as it is.
    """
    cdef Py_ssize_t i
    cdef const uint8_t* at
    check_spans(data.shape[0], starts, lengths)
    if out.shape[0] != starts.shape[0]:
        raise ValueError("the output does not have a place for each span")
    cdef Py_ssize_t bad = -1
    with nogil:
        for i in range(starts.shape[0]):
            at = &data[starts[i]]
            if (lengths[i] or not skip_empty) and not read_number(at, at + lengths[i], &out[i]):
                bad = i
                break
    return bad
