"""The LZW compression of GIF files."""

from libc.stdint cimport uint8_t, uint32_t

cdef enum:
    WIDEST = 12
    MOST_CODES = 1 << WIDEST


def expand(const uint8_t[::1] packed, int index_bits, uint8_t[::1] out):
    """Fill `out` with indices, and return how many there were before the data ended or broke."""
    if not 0 <= index_bits <= 8:
        raise ValueError(f"a colour index cannot have {index_bits} bits")
    # Each code stands for a run that is already in the output.
    cdef Py_ssize_t run_starts[MOST_CODES]
    cdef Py_ssize_t run_lengths[MOST_CODES]
    cdef Py_ssize_t i, length, at = 0, done = 0, previous = 0, size = out.shape[0]
    cdef uint32_t code, held = 0, clear = 1 << index_bits, free = clear + 2
    cdef int held_bits = 0, width = index_bits + 1
    with nogil:
        while done < size:
            while held_bits < width and at < packed.shape[0]:
                held |= <uint32_t>packed[at] << held_bits
                held_bits += 8
                at += 1
            if held_bits < width:
                break
            code = held & ((1 << width) - 1)
            held >>= width
            held_bits -= width
            if code == clear:
                free, width, previous = clear + 2, index_bits + 1, 0
                continue
            if previous and free < MOST_CODES:
                run_starts[free], run_lengths[free] = done - previous, previous + 1
                free += 1
            if free >= 1u << width and width < WIDEST:
                width += 1
            if code == clear + 1 or code >= free:
                break
            if code < clear:
                out[done], length = code, 1
            else:
                length = min(run_lengths[code], size - done)
                for i in range(length):  # A run may end with its own first index.
                    out[done + i] = out[run_starts[code] + i]
            done += length
            previous = length
    return done
