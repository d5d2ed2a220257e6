/* The Fourier transform of real frames whose padded size is a power of two, 16 or more.

   Eight frames go through at once, one in each lane of a vector, so no step looks across lanes and
   a frame's result does not depend on its neighbours. Both paths compile the same arithmetic. */
#ifndef HEADRACE_FOURIER_H
#define HEADRACE_FOURIER_H

#include "cpu.h"

#define HR_LANES 8

typedef float hr_lanes __attribute__((vector_size(4 * HR_LANES), aligned(4), may_alias));
typedef struct {
    hr_lanes re, im;
} hr_complex;

typedef struct {
    size_t length;      /* Of a frame, at most `size`. */
    size_t size;        /* Of the transform. */
    const float *window; /* `length` factors. */
    const float *roots; /* exp(-2 pi i k / size) for each k below `size`, as pairs. */
    float *scratch;     /* 2 * (size + 2) * HR_LANES. */
} hr_fourier;

#ifdef __clang__
#define HR_PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
typedef int32_t hr_picks __attribute__((vector_size(4 * HR_LANES)));
#define HR_PICK(a, b, ...) __builtin_shuffle(a, b, (hr_picks){__VA_ARGS__})
#endif

HR_INLINE void hr_transpose(hr_lanes *rows) {
    hr_lanes pairs[8], fours[8];
    for (int i = 0; i < 8; i += 2) {
        pairs[i] = HR_PICK(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = HR_PICK(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (int i = 0; i < 4; i++) {
        int from = (i & 1) + 2 * (i & 2);
        fours[2 * i] = HR_PICK(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        fours[2 * i + 1] = HR_PICK(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    for (int i = 0; i < 4; i++) {
        rows[i] = HR_PICK(fours[i], fours[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        rows[i + 4] = HR_PICK(fours[i], fours[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

HR_INLINE void hr_load_frames(const hr_fourier *plan, const float **frames, hr_lanes *samples) {
    size_t at = 0;
    for (; at + HR_LANES <= plan->length; at += HR_LANES) {
        hr_lanes block[HR_LANES], window = *(const hr_lanes *)(plan->window + at);
        for (int i = 0; i < HR_LANES; i++) block[i] = *(const hr_lanes *)(frames[i] + at) * window;
        hr_transpose(block);
        for (int i = 0; i < HR_LANES; i++) samples[at + i] = block[i];
    }
    for (; at < plan->length; at++)
        for (int i = 0; i < HR_LANES; i++) samples[at][i] = frames[i][at] * plan->window[at];
    memset(samples + at, 0, (plan->size - at) * sizeof(hr_lanes));
}

HR_INLINE void hr_store_spectra(const hr_fourier *plan, const hr_lanes *parts, float **spectra) {
    size_t at = 0;
    for (; at < plan->size; at += HR_LANES) {
        hr_lanes block[HR_LANES];
        for (int i = 0; i < HR_LANES; i++) block[i] = parts[at + i];
        hr_transpose(block);
        for (int i = 0; i < HR_LANES; i++) *(hr_lanes *)(spectra[i] + at) = block[i];
    }
    for (; at < plan->size + 2; at++)
        for (int i = 0; i < HR_LANES; i++) spectra[i][at] = parts[at][i];
}

#define HR_TURNED(re, im, root) \
    ((hr_complex){(re) * (root)[0] - (im) * (root)[1], (re) * (root)[1] + (im) * (root)[0]})

/* One step of Stockham's algorithm: each of `many` transforms of `count` points becomes four. */
HR_INLINE void hr_quarter(const hr_complex *restrict in, hr_complex *restrict out, size_t count,
                          size_t many, const float *restrict roots) {
    size_t apart = count / 4 * many;
    for (size_t p = 0; p < count / 4; p++) {
        const float *once = roots + 4 * p * many, *twice = once + 4 * p * many,
                    *thrice = twice + 4 * p * many;
        for (size_t q = 0; q < many; q++) {
            const hr_complex *a = in + p * many + q, *b = a + apart, *c = b + apart, *d = c + apart;
            hr_complex *to = out + 4 * p * many + q;
            hr_complex even = {a->re + c->re, a->im + c->im}, odd = {b->re + d->re, b->im + d->im};
            hr_complex near = {a->re - c->re, a->im - c->im}, far = {b->re - d->re, b->im - d->im};
            to[0] = (hr_complex){even.re + odd.re, even.im + odd.im};
            to[many] = HR_TURNED(near.re + far.im, near.im - far.re, once);
            to[2 * many] = HR_TURNED(even.re - odd.re, even.im - odd.im, twice);
            to[3 * many] = HR_TURNED(near.re - far.im, near.im + far.re, thrice);
        }
    }
}

HR_INLINE void hr_halve(hr_complex *points, size_t many) {
    for (size_t q = 0; q < many; q++) {
        hr_complex a = points[q], b = points[q + many];
        points[q] = (hr_complex){a.re + b.re, a.im + b.im};
        points[q + many] = (hr_complex){a.re - b.re, a.im - b.im};
    }
}

/* The even samples went in as real parts and the odd ones as imaginary parts: part them again. */
HR_INLINE void hr_untangle(hr_complex *points, size_t half, const float *roots) {
    hr_lanes zero = {0};
    points[half] = (hr_complex){points[0].re - points[0].im, zero};
    points[0] = (hr_complex){points[0].re + points[0].im, zero};
    for (size_t k = 1; k <= half / 2; k++) {
        hr_complex a = points[k], b = points[half - k];
        hr_complex even = {(a.re + b.re) * 0.5f, (a.im - b.im) * 0.5f};
        hr_complex odd = HR_TURNED((a.im + b.im) * 0.5f, (b.re - a.re) * 0.5f, roots + 2 * k);
        points[k] = (hr_complex){even.re + odd.re, even.im + odd.im};
        points[half - k] = (hr_complex){even.re - odd.re, odd.im - even.im};
    }
}

HR_INLINE void hr_transform(const hr_fourier *plan, const float **frames, float **spectra) {
    size_t half = plan->size / 2, count = half;
    hr_complex *points = (hr_complex *)plan->scratch, *spare = points + half + 1;
    hr_load_frames(plan, frames, (hr_lanes *)points);
    for (; count >= 4; count /= 4) {
        hr_complex *done = spare;
        hr_quarter(points, done, count, half / count, plan->roots);
        spare = points, points = done;
    }
    if (count == 2) hr_halve(points, half / 2);
    hr_untangle(points, half, plan->roots);
    hr_store_spectra(plan, (const hr_lanes *)points, spectra);
}

static void hr_fourier_portable(const hr_fourier *plan, const float **frames, float **spectra) {
    hr_transform(plan, frames, spectra);
}

#ifdef HR_X86
HR_VECTOR static void hr_fourier_vector(const hr_fourier *plan, const float **frames,
                                        float **spectra) {
    hr_transform(plan, frames, spectra);
}
#else
#define hr_fourier_vector hr_fourier_portable
#endif

#endif
