/* The Philox 4x32 generator of Salmon et al. (2011), read in the order that TensorFlow reads it. */
#ifndef HEADRACE_PHILOX_H
#define HEADRACE_PHILOX_H

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    uint64_t key, counter[2];
    uint32_t block[4];
    int used;
} hr_philox;

/* `state` is a key and the two halves of a counter. The stream starts `skipped` blocks later. */
static inline void hr_philox_start(hr_philox *stream, const uint64_t state[3], uint64_t skipped) {
    stream->key = state[0];
    stream->counter[0] = state[1] + skipped;
    stream->counter[1] = state[2] + (stream->counter[0] < skipped);
    stream->used = 4;
}

static inline void hr_philox_refill(hr_philox *stream) {
    uint32_t *words = stream->block, low = stream->key, high = stream->key >> 32;
    memcpy(words, stream->counter, sizeof stream->block);
    for (int round = 0; round < 10; round++, low += 0x9E3779B9, high += 0xBB67AE85) {
        uint64_t first = words[0] * 0xD2511F53ull, second = words[2] * 0xCD9E8D57ull;
        words[0] = (second >> 32) ^ words[1] ^ low;
        words[1] = second;
        words[2] = (first >> 32) ^ words[3] ^ high;
        words[3] = first;
    }
    stream->counter[1] += !++stream->counter[0];
    stream->used = 0;
}

static inline uint32_t hr_philox_word(hr_philox *stream) {
    if (stream->used == 4) hr_philox_refill(stream);
    return stream->block[stream->used++];
}

static inline float hr_philox_float(hr_philox *stream) {
    return (hr_philox_word(stream) & 0x7fffff) * 0x1p-23f;
}

static inline double hr_philox_double(hr_philox *stream) {
    uint64_t high = hr_philox_word(stream) & 0xfffff;
    return (high << 32 | hr_philox_word(stream)) * 0x1p-52;
}

/* Two normal numbers, by the Box-Muller transform. */
static inline void hr_normal_floats(hr_philox *stream, float pair[2]) {
    float radius = sqrtf(-2 * logf(fmaxf(hr_philox_float(stream), 1e-7f)));
    float angle = 2 * M_PI * hr_philox_float(stream);
    pair[0] = sinf(angle) * radius, pair[1] = cosf(angle) * radius;
}

static inline void hr_normal_doubles(hr_philox *stream, double pair[2]) {
    double radius = sqrt(-2 * log(fmax(hr_philox_double(stream), 1e-7)));
    double angle = 2 * M_PI * hr_philox_double(stream);
    pair[0] = sin(angle) * radius, pair[1] = cos(angle) * radius;
}

/* Numbers are made two at a time, and the second is given first. */
typedef struct {
    double first;
    int held;
} hr_spare;

static inline double hr_spare_uniform(hr_philox *stream, hr_spare *spare) {
    if (!(spare->held = !spare->held)) return spare->first;
    spare->first = hr_philox_double(stream);
    return hr_philox_double(stream);
}

static inline double hr_spare_normal(hr_philox *stream, hr_spare *spare) {
    if (!(spare->held = !spare->held)) return spare->first;
    double pair[2];
    hr_normal_doubles(stream, pair);
    spare->first = pair[0];
    return pair[1];
}

/* Marsaglia and Tsang's method (2000). A negative `alpha` gives NaN. */
static inline double hr_philox_gamma(hr_philox *stream, double alpha) {
    hr_spare normals = {0, 0}, uniforms = {0, 0};
    if (!(alpha > 0) || isinf(alpha)) return alpha > 0 ? alpha : alpha == 0 ? 0 : NAN;
    if (alpha == 1) return -log(1 - hr_spare_uniform(stream, &uniforms));
    double shifted = alpha + (alpha < 1 ? 2.0 / 3 : -1.0 / 3), slope = 1.0 / 3 / sqrt(shifted);
    for (;;) {
        double normal = hr_spare_normal(stream, &normals), root = 1 + slope * normal;
        if (root <= 0) continue;
        double cube = root * root * root, square = normal * normal;
        double uniform = hr_spare_uniform(stream, &uniforms);
        if (uniform >= 1 - 0.0331 * square * square &&
            log(uniform) >= 0.5 * square + shifted * (1 - cube + log(cube)))
            continue;
        return shifted * cube * (alpha < 1 ? pow(hr_spare_uniform(stream, &uniforms), 1 / alpha) : 1);
    }
}

#endif
