/* Scales how far each sample of an image is from the mean of its channel. */
#ifndef HEADRACE_CONTRAST_H
#define HEADRACE_CONTRAST_H

#include "cpu.h"

/* So many pixels' worth of means are laid out in a row, which makes the last loop a plain one. */
#define HR_MEANS_IN_A_ROW 64

/* The sums come in TensorFlow's order: the back half is added to the front, over and over. They
   are made in `out`. `means` has room for HR_MEANS_IN_A_ROW pixels. */
HR_INLINE void hr_contrast(const float *restrict image, int64_t pixels, int64_t channels,
                           float factor, float *restrict means, float *restrict out) {
    int64_t front = (pixels - pixels / 2) * channels, size = pixels * channels;
    for (int64_t at = 0; at < size - front; at++) out[at] = image[at] + image[front + at];
    for (int64_t at = size - front; at < front; at++) out[at] = image[at];
    for (int64_t left = pixels - pixels / 2; left > 1; left -= left / 2) {
        const float *back = out + (left - left / 2) * channels;
        for (int64_t at = 0; at < left / 2 * channels; at++) out[at] += back[at];
    }
    int64_t row = HR_MEANS_IN_A_ROW * channels;
    for (int64_t at = 0; at < row; at++)
        means[at] = at < channels ? out[at] * (1 / (float)pixels) : means[at - channels];
    for (int64_t start = 0; start < size; start += row) {
        int64_t count = size - start < row ? size - start : row;
        for (int64_t at = 0; at < count; at++)
            out[start + at] = (image[start + at] - means[at]) * factor + means[at];
    }
}

static void hr_contrast_portable(const float *image, int64_t pixels, int64_t channels, float factor,
                                 float *means, float *out) {
    hr_contrast(image, pixels, channels, factor, means, out);
}

#ifdef HR_X86
HR_VECTOR static void hr_contrast_vector(const float *image, int64_t pixels, int64_t channels,
                                         float factor, float *means, float *out) {
    hr_contrast(image, pixels, channels, factor, means, out);
}
#else
#define hr_contrast_vector hr_contrast_portable
#endif

#endif
