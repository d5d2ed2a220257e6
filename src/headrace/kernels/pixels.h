/* The inner loops of resizing. The vector type is the compiler's own, so it suits any processor. */
#ifndef HEADRACE_PIXELS_H
#define HEADRACE_PIXELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HR_LANES 4
typedef float hr_floats __attribute__((vector_size(HR_LANES * sizeof(float))));

/* Mixes the pixels at left[x] and right[x] of a row into pixel x of `out`. Channels are done
   HR_LANES at a time, so both buffers need that many floats to spare at the end. */
static inline void hr_mix_pixels(const float *row, const int64_t *left, const int64_t *right,
                                 const float *shares, ptrdiff_t width, ptrdiff_t channels,
                                 float *out) {
    for (ptrdiff_t x = 0; x < width; x++) {
        for (ptrdiff_t c = 0; c < channels; c += HR_LANES) {
            hr_floats from, to;
            memcpy(&from, row + left[x] * channels + c, sizeof from);
            memcpy(&to, row + right[x] * channels + c, sizeof to);
            from += (to - from) * shares[x];
            memcpy(out + x * channels + c, &from, sizeof from);
        }
    }
}

static inline void hr_pick_sized(const uint8_t *row, const int64_t *columns, ptrdiff_t width,
                                 size_t size, uint8_t *out) {
    for (ptrdiff_t x = 0; x < width; x++) memcpy(out + x * size, row + columns[x] * size, size);
}

/* Copies the pixels at `columns`. A constant size turns each memcpy into a move or two. */
static inline void hr_pick_pixels(const uint8_t *row, const int64_t *columns, ptrdiff_t width,
                                  size_t size, uint8_t *out) {
    switch (size) {
    case 1: hr_pick_sized(row, columns, width, 1, out); break;
    case 3: hr_pick_sized(row, columns, width, 3, out); break;
    case 4: hr_pick_sized(row, columns, width, 4, out); break;
    case 12: hr_pick_sized(row, columns, width, 12, out); break;
    default: hr_pick_sized(row, columns, width, size, out);
    }
}

#endif
