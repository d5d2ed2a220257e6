/* Decodes runs of varints. All are counted; those that fit in `room` are also written to `out`. */
#ifndef HEADRACE_PACKED_VARINTS_H
#define HEADRACE_PACKED_VARINTS_H

#include "varints.h"

typedef struct {
    uint64_t *out;
    int64_t room, count;
} hr_run;

/* Takes the varints that start before `stop`. */
static inline const uint8_t *hr_unpack_portable(const uint8_t *at, const uint8_t *stop,
                                                const uint8_t *end, hr_run *run) {
    int64_t count = run->count, room = run->room;
    while (at && at < stop) {
        uint64_t value = 0;
        if (end - at >= 8 && !(hr_load_word(at) & HR_MORE_BITS)) {
            for (int i = 0; i < 8 && count + i < room; i++) run->out[count + i] = at[i];
            at += 8, count += 8;
            continue;
        }
        at = hr_read_value(at, end, &value);
        if (count < room) run->out[count] = value;
        count++;
    }
    run->count = count;
    return at;
}

#ifdef HR_X86
#define HR_BLOCK 32
#define HR_BLOCK_REACH (HR_BLOCK + 8) /* how many bytes a block reads, and values it writes */

/* For each set of starts in eight bytes, the shuffle that gives each varint a 32-bit lane. */
static uint32_t hr_lanes[256][8] __attribute__((aligned(32)));

static void hr_unpack_init(void) {
    for (int starts = 0; starts < 256; starts++)
        for (uint32_t byte = 0, lane = 0; byte < 8; byte++)
            if (starts >> byte & 1) hr_lanes[starts][lane++] = 0x03020100 + 0x01010101 * byte;
}

HR_VECTOR static inline void hr_widen_block(const uint8_t *at, uint64_t *out) {
    for (int i = 0; i < HR_BLOCK; i += 4)
        _mm256_storeu_si256((__m256i *)(out + i), _mm256_cvtepu8_epi64(_mm_loadu_si32(at + i)));
}

/* Decodes varints of up to four bytes, which begin at the set bits of `starts`. */
HR_VECTOR static inline void hr_decode_block(const uint8_t *at, uint32_t starts, uint64_t *out) {
    const __m256i more = _mm256_set1_epi8(-128), one = _mm256_set1_epi32(1);
    const __m256i byte_weights = _mm256_set1_epi16((short)(128 << 8 | 1));
    const __m256i pair_weights = _mm256_set1_epi32(16384 << 16 | 1);
    for (int i = 0; i < HR_BLOCK; i += 8, starts >>= 8) {
        __m256i bytes = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)(at + i)));
        __m256i lanes = _mm256_shuffle_epi8(bytes, *(const __m256i *)hr_lanes[starts & 0xff]);
        __m256i stops = _mm256_andnot_si256(lanes, more);
        __m256i up_to_stop = _mm256_xor_si256(stops, _mm256_sub_epi32(stops, one));
        __m256i digits = _mm256_andnot_si256(more, _mm256_and_si256(lanes, up_to_stop));
        __m256i pairs = _mm256_maddubs_epi16(byte_weights, digits);
        __m256i values = _mm256_madd_epi16(pairs, pair_weights);
        __m128i low = _mm256_castsi256_si128(values), high = _mm256_extracti128_si256(values, 1);
        _mm256_storeu_si256((__m256i *)out, _mm256_cvtepu32_epi64(low));
        _mm256_storeu_si256((__m256i *)(out + 4), _mm256_cvtepu32_epi64(high));
        out += __builtin_popcount(starts & 0xff);
    }
}

/* May read past `end` up to `readable`, and leave rubbish in the room after the last value. */
HR_VECTOR static const uint8_t *hr_unpack_vector(const uint8_t *at, const uint8_t *end,
                                                 const uint8_t *readable, hr_run *shared) {
    hr_run run = *shared;
    while (at && at < end && readable - at >= HR_BLOCK_REACH) {
        uint32_t size = end - at < HR_BLOCK ? (uint32_t)(end - at) : HR_BLOCK;
        __m256i block = _mm256_loadu_si256((const __m256i *)at);
        uint32_t more = _bzhi_u32(_mm256_movemask_epi8(block), size);
        uint32_t stops = _bzhi_u32(~more, size);
        int64_t left = run.room - run.count;
        int too_long = !stops || (more & more >> 1 & more >> 2 & more >> 3);
        if (too_long || (left > 0 && left < HR_BLOCK_REACH)) {
            at = hr_unpack_portable(at, at + size, end, &run);
        } else if (!more) {
            if (left > 0) hr_widen_block(at, run.out + run.count);
            at += size, run.count += size;
        } else {
            size = HR_BLOCK - __builtin_clz(stops);
            if (left > 0) hr_decode_block(at, _bzhi_u32(stops << 1 | 1, size), run.out + run.count);
            at += size, run.count += __builtin_popcount(stops);
        }
    }
    *shared = run;
    return at;
}

#else
static void hr_unpack_init(void) {}
#define hr_unpack_vector(at, end, readable, run) (at)
#endif

#endif
