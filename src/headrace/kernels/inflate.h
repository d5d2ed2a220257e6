/* Inflates one whole gzip member or zlib stream with ISA-L, the C library inside the isal package.
   Its functions are found at run time, so that they can be called without the GIL. */
#ifndef HEADRACE_INFLATE_H
#define HEADRACE_INFLATE_H

#include "cpu.h"

/* The leading fields of `struct inflate_state` in ISA-L 2, and ample room for the others. */
typedef struct {
    uint8_t *next_out;
    uint32_t avail_out, total_out;
    const uint8_t *next_in;
    uint64_t read_in;
    uint32_t avail_in;
    uint64_t others[1 << 15];
} hr_inflate_state;

typedef struct {
    void (*init)(hr_inflate_state *);
    int (*inflate)(hr_inflate_state *);
    uint32_t (*adler32)(uint32_t, const uint8_t *, uint64_t);
    uint32_t (*crc32)(uint32_t, const uint8_t *, uint64_t);
} hr_isal;

enum { HR_UNUSUAL = -1, HR_NO_ROOM = -2, HR_ISAL_OUT_OVERFLOW = 2 };

#define hr_fetch_add(counter, n) __atomic_fetch_add(counter, n, __ATOMIC_ACQ_REL)
#define hr_load(counter) __atomic_load_n(counter, __ATOMIC_ACQUIRE)

/* A thread that spins must leave its core's other hardware thread room to finish the work. */
#if defined(__x86_64__)
#define hr_relax() __builtin_ia32_pause()
#elif defined(__aarch64__)
#define hr_relax() __asm__ volatile("isb")
#else
#define hr_relax() ((void)0)
#endif

/* The size of the header, or 0 for one that is wrong or has optional parts. */
static inline size_t hr_plain_header(int gzip, const uint8_t *in, size_t size) {
    if (gzip) return size > 18 && memcmp(in, "\x1f\x8b\x08\x00", 4) == 0 ? 10 : 0;
    if (size <= 6 || (in[0] & 0x8F) != 0x08 || in[1] & 0x20) return 0;
    return (in[0] << 8 | in[1]) % 31 == 0 ? 2 : 0;
}

/* The size of the content. HR_UNUSUAL unless `in` is exactly one intact stream. */
static int64_t hr_inflate(const hr_isal *isal, hr_inflate_state *state, int gzip,
                          const uint8_t *in, size_t size, uint8_t *out, uint32_t room) {
    size_t header = hr_plain_header(gzip, in, size), trailer = gzip ? 8 : 4;
    if (!header || size > INT32_MAX) return HR_UNUSUAL;
    isal->init(state);
    state->next_in = in + header;
    state->avail_in = size - header;
    state->next_out = out;
    state->avail_out = room;
    int status = isal->inflate(state);
    if (status == HR_ISAL_OUT_OVERFLOW) return HR_NO_ROOM;
    if (status != 0 || state->avail_in != trailer) return HR_UNUSUAL;
    uint32_t made = state->total_out;
    /* These hold only if the library has each field where this file has it. */
    if (made > room || state->avail_out != room - made || state->next_out != out + made ||
        state->next_in != in + size - trailer)
        return HR_UNUSUAL;
    uint32_t expected[2] = {
        gzip ? isal->crc32(0, out, made) : __builtin_bswap32(isal->adler32(1, out, made)), made};
    return memcmp(in + size - trailer, expected, trailer) == 0 ? (int64_t)made : HR_UNUSUAL;
}

#endif
