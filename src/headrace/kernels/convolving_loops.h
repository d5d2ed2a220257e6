/* The loops of convolving.h, which includes this once for each type `real`. */

HR_INLINE void TYPED(hr_to_planes)(const real *restrict image, const hr_convolution *job,
                                   int64_t channels, int64_t stride, real *restrict planes) {
    const hr_window_axis rows = job->rows, columns = job->columns;
    int64_t span = hr_dealt_span(&columns), pitch = span * stride, height = hr_reach(&rows);
    int64_t kept = pitch - columns.before < columns.size ? pitch - columns.before : columns.size;
    for (int64_t y = 0; y < height; y++) {
        int64_t source = y - rows.before;
        for (int64_t c = 0; c < channels; c++) {
            real *plane_row = planes + (c * height + y) * pitch;
            memset(plane_row, 0, pitch * sizeof(real));
            if (source < 0 || source >= rows.size) continue;
            const real *row = image + source * columns.size * channels + c;
            for (int64_t x = 0, at = columns.before; x < kept; x++, at++)
                plane_row[at % stride * span + at / stride] = row[x * channels];
        }
    }
}

HR_INLINE void TYPED(hr_weigh_row)(const real *row, const int64_t *offsets, int64_t taps,
                                   const real *weights, int64_t depth, int64_t width, int fused,
                                   real *out) {
    for (int64_t x = 0; x < width; x += HR_CONVOLVED_AT_ONCE) {
        real sums[HR_CONVOLVED_AT_ONCE] = {0};
        for (int64_t tap = 0; tap < taps; tap++) {
            const real *taken = row + x + offsets[tap], weight = weights[tap * depth];
            for (int at = 0; at < HR_CONVOLVED_AT_ONCE; at++)
                sums[at] = fused ? FUSED(taken[at], weight, sums[at]) : taken[at] * weight + sums[at];
        }
        int64_t count = width - x < HR_CONVOLVED_AT_ONCE ? width - x : HR_CONVOLVED_AT_ONCE;
        for (int64_t at = 0; at < count; at++) out[(x + at) * depth] = sums[at];
    }
}

HR_INLINE void TYPED(hr_convolve)(const real *image, const real *filter, const hr_convolution *job,
                                  real *planes, int64_t *offsets, real *out) {
    const hr_window_axis rows = job->rows, columns = job->columns;
    if (job->channels == 3 && columns.stride == 1) TYPED(hr_to_planes)(image, job, 3, 1, planes);
    else TYPED(hr_to_planes)(image, job, job->channels, columns.stride, planes);
    int64_t span = hr_dealt_span(&columns), pitch = span * columns.stride, taps = 0;
    int64_t plane = hr_reach(&rows) * pitch, depth = job->out_channels;
    int64_t group_size = depth / (job->channels / job->group_channels);
    for (int64_t y = 0; y < rows.taps; y++)
        for (int64_t x = 0, at = 0; x < columns.taps; x++, at += columns.dilation)
            for (int64_t c = 0; c < job->group_channels; c++)
                offsets[taps++] = c * plane + y * rows.dilation * pitch +
                                  at % columns.stride * span + at / columns.stride;
    for (int64_t y = 0; y < rows.results; y++)
        for (int64_t c = 0; c < depth; c++) {
            const real *row = planes + c / group_size * job->group_channels * plane +
                              y * rows.stride * pitch;
            int64_t width = columns.results;
            real *target = out + y * width * depth + c;
            if (job->fused) TYPED(hr_weigh_row)(row, offsets, taps, filter + c, depth, width, 1, target);
            else TYPED(hr_weigh_row)(row, offsets, taps, filter + c, depth, width, 0, target);
        }
}

#undef real
#undef TYPED
#undef FUSED
