/* Copies that pass the cache by. An ordinary store first fetches the line that it overwrites, which
   doubles the cost of filling a large array that nothing reads soon. */
#ifndef HEADRACE_STREAMING_H
#define HEADRACE_STREAMING_H

#include "cpu.h"

#ifdef HR_X86
/* Whether rows of this width, in an output of this size, gain by it. They must be whole lines. */
static inline int hr_can_stream(const uint8_t *out, size_t size, size_t width) {
    return size >= (size_t)1 << 20 && width % 64 == 0 && (uintptr_t)out % 64 == 0;
}

/* Writes `size` bytes of `data`, and then `filler` up to `width`. */
HR_VECTOR static void hr_stream_row(uint8_t *out, const uint8_t *data, size_t size, size_t width,
                                    uint8_t filler) {
    size_t at = 0;
    for (; at + 32 <= size; at += 32) {
        /* The processor's own prefetching stops at the end of each page. */
        __builtin_prefetch((const void *)((uintptr_t)data + at + 2048));
        _mm256_stream_si256((__m256i *)(out + at), _mm256_loadu_si256((const __m256i *)(data + at)));
    }
    __m256i fill = _mm256_set1_epi8((char)filler), next = fill;
    if (at < size) memcpy(&next, data + at, size - at);
    for (; at < width; at += 32, next = fill) _mm256_stream_si256((__m256i *)(out + at), next);
}

static inline void hr_end_stream(void) { _mm_sfence(); }

#else
static inline int hr_can_stream(const uint8_t *out, size_t size, size_t width) { return 0; }
#define hr_stream_row(out, data, size, width, filler) ((void)0)
#define hr_end_stream() ((void)0)
#endif

#endif
