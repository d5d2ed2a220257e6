"""SipHash-2-4, a hash with a secret key."""

from libc.stdint cimport int64_t, uint8_t, uint64_t

from .spans cimport check_spans


cdef inline uint64_t rotated(uint64_t word, int bits) noexcept nogil:
    return word << bits | word >> (64 - bits)


cdef inline void stir(uint64_t* v, int rounds) noexcept nogil:
    for _ in range(rounds):
        v[0] += v[1]
        v[2] += v[3]
        v[1] = rotated(v[1], 13) ^ v[0]
        v[3] = rotated(v[3], 16) ^ v[2]
        v[0] = rotated(v[0], 32) + v[3]
        v[2] += v[1]
        v[1] = rotated(v[1], 17) ^ v[2]
        v[3] = rotated(v[3], 21) ^ v[0]
        v[2] = rotated(v[2], 32)


cdef inline void absorb(uint64_t* v, uint64_t word) noexcept nogil:
    v[3] ^= word
    stir(v, 2)
    v[0] ^= word


cdef inline uint64_t little_endian(const uint8_t* data, int64_t count) noexcept nogil:
    cdef uint64_t word = 0
    cdef int64_t at
    for at in range(count):
        word |= <uint64_t>data[at] << (8 * at)
    return word


def hashes(
    const uint8_t[::1] data, const int64_t[::1] starts, const int64_t[::1] lengths,
    uint64_t first_key, uint64_t second_key, uint64_t[::1] out,
):
    """Set `out[i]` to the hash of span i."""
    cdef Py_ssize_t i
    cdef int64_t word, left
    cdef const uint8_t* text
    cdef uint64_t v[4]
    check_spans(data.shape[0], starts, lengths)
    if starts.shape[0] != out.shape[0]:
        raise ValueError("the spans and the output differ in number")
    with nogil:
        for i in range(out.shape[0]):
            v[0], v[1] = first_key ^ 0x736F6D6570736575ULL, second_key ^ 0x646F72616E646F6DULL
            v[2], v[3] = first_key ^ 0x6C7967656E657261ULL, second_key ^ 0x7465646279746573ULL
            text, left = &data[starts[i]], lengths[i] & 7
            for word in range(lengths[i] >> 3):
                absorb(v, little_endian(text + 8 * word, 8))
            absorb(v, little_endian(text + lengths[i] - left, left) | <uint64_t>lengths[i] << 56)
            v[2] ^= 0xFF
            stir(v, 4)
            out[i] = v[0] ^ v[1] ^ v[2] ^ v[3]
