/* CRC32C, by the processor's own instruction or by tables. Each function takes and returns the raw
   register: a whole checksum starts from all ones and is inverted at the end. */
#ifndef HEADRACE_CRC32C_H
#define HEADRACE_CRC32C_H

#include "cpu.h"

#define HR_CRC_POLYNOMIAL 0x82F63B78u
#define HR_CRC_MAX_LANE 512 /* in words of 8 bytes */

static uint32_t hr_crc_tables[8][256];
/* Multiplying by entry n moves a register past n words of zeros. */
static uint32_t hr_crc_shifts[2 * HR_CRC_MAX_LANE + 1];

static inline uint64_t hr_load64(const uint8_t *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline uint32_t hr_load32(const uint8_t *at) {
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static inline uint32_t hr_crc_word_portable(uint32_t crc, uint64_t word) {
    word ^= crc;
    crc = 0;
    for (int i = 0; i < 8; i++) crc ^= hr_crc_tables[7 - i][(word >> 8 * i) & 0xFF];
    return crc;
}

static uint32_t hr_crc_portable(uint32_t crc, const uint8_t *at, size_t size) {
    for (; size >= 8; at += 8, size -= 8) crc = hr_crc_word_portable(crc, hr_load64(at));
    for (; size; at++, size--) crc = crc >> 8 ^ hr_crc_tables[0][(crc ^ *at) & 0xFF];
    return crc;
}

static void hr_crc_init(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int table = 0; table < 8; table++) {
            for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? HR_CRC_POLYNOMIAL : 0);
            hr_crc_tables[table][byte] = crc;
        }
    }
    hr_crc_shifts[1] = 1;
    for (int words = 2; words <= 2 * HR_CRC_MAX_LANE; words++)
        hr_crc_shifts[words] = hr_crc_word_portable(hr_crc_shifts[words - 1], 0);
}

#if defined(HR_X86)
#define HR_CRC_MIN_LANE 8
#define hr_crc_word _mm_crc32_u64
#define hr_crc_byte _mm_crc32_u8

HR_VECTOR static inline uint64_t hr_carryless_product(uint32_t a, uint32_t b) {
    return _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi32_si128(a), _mm_cvtsi32_si128(b), 0));
}

#elif defined(HR_ARM)
#define HR_CRC_MIN_LANE 64 /* joining lanes costs more without a multiply instruction */
#ifdef __clang__
#define hr_crc_word __builtin_arm_crc32cd
#define hr_crc_byte __builtin_arm_crc32cb
#else
#include <arm_acle.h>
#define hr_crc_word __crc32cd
#define hr_crc_byte __crc32cb
#endif

static inline uint64_t hr_carryless_product(uint32_t a, uint32_t b) {
    uint64_t product = 0;
    for (int bit = 0; bit < 32; bit++) product ^= (uint64_t)a * (b & 1u << bit);
    return product;
}
#endif

#ifdef HR_CRC_MIN_LANE
/* The instruction takes three cycles but can start on each one, so three lanes run side by side. */
HR_VECTOR static uint32_t hr_crc_vector(uint32_t start, const uint8_t *at, size_t size) {
    uint64_t crc = start;
    while (size >= 24 * HR_CRC_MIN_LANE) {
        size_t words = size / 24 < HR_CRC_MAX_LANE ? size / 24 : HR_CRC_MAX_LANE, lane = 8 * words;
        uint64_t second = 0, third = 0;
        for (size_t i = 0; i < lane; i += 8) {
            /* The processor's own prefetching loses track of lanes this short. */
            __builtin_prefetch((const void *)((uintptr_t)at + 3 * (lane + i)));
            crc = hr_crc_word(crc, hr_load64(at + i));
            second = hr_crc_word(second, hr_load64(at + lane + i));
            third = hr_crc_word(third, hr_load64(at + 2 * lane + i));
        }
        crc = third ^ hr_crc_word(0, hr_carryless_product(crc, hr_crc_shifts[2 * words]) ^
                                         hr_carryless_product(second, hr_crc_shifts[words]));
        at += 3 * lane;
        size -= 3 * lane;
    }
    for (; size >= 8; at += 8, size -= 8) crc = hr_crc_word(crc, hr_load64(at));
    for (; size; at++, size--) crc = hr_crc_byte(crc, *at);
    return crc;
}
#else
#define hr_crc_vector hr_crc_portable
#endif

static inline uint32_t hr_crc(int vector, uint32_t crc, const uint8_t *at, size_t size) {
    return vector ? hr_crc_vector(crc, at, size) : hr_crc_portable(crc, at, size);
}

#endif
