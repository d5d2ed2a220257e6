/* The steps of resize.h that have AVX2 code of their own. That file includes this one. */
#include "lanes.h"

#define HR_STRIP 32 /* The samples whose sums are held in registers. */

HR_VECTOR HR_INLINE __m256 hr_eight_samples(const char *row, int64_t at, int bytes) {
    if (!bytes) return _mm256_loadu_ps((const float *)row + at);
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(row + at))));
}

HR_VECTOR HR_INLINE void hr_weigh_strips(const hr_resizing *job, const hr_tap *first,
                                         const hr_tap *end, int64_t size, int bytes, float scale,
                                         float *out) {
    const char *source = job->source;
    const int64_t stride = job->source_stride;
    for (int64_t at = 0; at < size; at += HR_STRIP) {
        if (at > size - HR_STRIP) at = size - HR_STRIP; /* The last overlaps the one before. */
        __m256 sums[HR_STRIP / 8] = {{0}};
        for (const hr_tap *tap = first; tap < end; tap++) {
            const char *strip = source + tap->index * stride + at * (bytes ? 1 : sizeof(float));
            __asm__("" : "+r"(strip)); /* With one register for the address, a load is cheaper. */
            for (int part = 0; part < HR_STRIP / 8; part++)
                sums[part] += hr_eight_samples(strip, 8 * part, bytes) * scale * tap->weight;
        }
        for (int part = 0; part < HR_STRIP / 8; part++)
            _mm256_storeu_ps(out + at + 8 * part, sums[part]);
    }
}

HR_VECTOR static void hr_weigh_down_vector(const hr_resizing *job, const hr_tap *first,
                                           const hr_tap *end, int64_t size, float *out) {
    if (size < HR_STRIP) hr_weigh_down(job, first, end, size, out);
    else if (job->itemsize > 1) hr_weigh_strips(job, first, end, size, 0, 1, out);
    else if (job->byte_scale == 1) hr_weigh_strips(job, first, end, size, 1, 1, out);
    else hr_weigh_strips(job, first, end, size, 1, job->byte_scale, out);
}

/* How eight new samples are mixed from a row of bytes. Each four of them need at most 16 bytes from
   their `start`, and the two shuffles pick their left and right neighbours among those. */
typedef struct {
    uint32_t picks[2][8];
    float shares[8];
    int32_t starts[2];
} hr_eight_pairs;

/* Fills the table for the job's columns. Returns false if some are too far apart. */
static int hr_plan_pairs(const hr_resizing *job, hr_eight_pairs *table) {
    const int64_t channels = job->channels, size = job->columns.after * channels;
    const int64_t last_start = job->columns.before * channels - 16;
    if (job->itemsize > 1 || last_start < 0 || last_start > INT32_MAX) return 0;
    const hr_tap *pair = job->columns.taps;
    for (int64_t at = 0, c = 0; at < (size + 7) / 8 * 8; at += 4) {
        hr_eight_pairs *entry = table + at / 8;
        int64_t places[2][4], start = last_start;
        for (int k = 0; k < 4; k++) {
            for (int side = 0; side < 2; side++) places[side][k] = pair[side].index * channels + c;
            if (places[0][k] < start) start = places[0][k];
            entry->shares[at % 8 + k] = pair[1].weight;
            if (at + k + 1 < size && ++c == channels) c = 0, pair += 2;
        }
        entry->starts[at / 4 % 2] = start;
        for (int k = 0; k < 4; k++)
            for (int side = 0; side < 2; side++) {
                if ((uint64_t)(places[side][k] - start) >= 16) return 0;
                entry->picks[side][at % 8 + k] = 0x80808000 | (places[side][k] - start);
            }
    }
    return 1;
}

HR_VECTOR HR_INLINE void hr_mix_planned(const hr_resizing *job, int count, const hr_tap *rows,
                                        float *const *mixed) {
    const hr_eight_pairs *entry = job->plan;
    const char *sources[2] = {hr_source_row(job, rows[0].index),
                              hr_source_row(job, rows[count - 1].index)};
    float *out[2] = {mixed[0], mixed[count - 1]};
    const float scale = job->byte_scale;
    for (int64_t at = 0, size = job->columns.after * job->channels; at < size; at += 8, entry++) {
        const int64_t starts[2] = {entry->starts[0], entry->starts[1]};
        for (int y = 0; y < count; y++) {
            __m256i bytes = hr_load_lanes(sources[y] + starts[0], sources[y] + starts[1]);
            __m256 sides[2];
            for (int side = 0; side < 2; side++) {
                __m256i picks = _mm256_loadu_si256((const __m256i *)entry->picks[side]);
                sides[side] = _mm256_cvtepi32_ps(_mm256_shuffle_epi8(bytes, picks)) * scale;
            }
            __m256 shares = _mm256_loadu_ps(entry->shares);
            _mm256_storeu_ps(out[y] + at, sides[0] + (sides[1] - sides[0]) * shares);
        }
    }
}

HR_VECTOR static void hr_mix_bytes(const hr_resizing *job, int count, const hr_tap *rows,
                                   float *const *mixed) {
    if (count == 1) hr_mix_planned(job, 1, rows, mixed);
    else hr_mix_planned(job, 2, rows, mixed);
}

/* Eight samples of eight rows become the same rows of eight samples. The places are in floats. */
HR_VECTOR HR_INLINE void hr_transpose(const float *in, int64_t in_pitch, float *out, int64_t out_pitch) {
    for (int half = 0; half < 8; half += 4) {
        __m256 rows[4], pairs[4];
        for (int y = 0; y < 4; y++)
            rows[y] = (__m256)hr_load_lanes(in + y * in_pitch + half, in + (y + 4) * in_pitch + half);
        for (int y = 0; y < 4; y += 2) {
            pairs[y] = _mm256_shuffle_ps(rows[y], rows[y + 1], 0x44);
            pairs[y + 1] = _mm256_shuffle_ps(rows[y], rows[y + 1], 0xee);
        }
        for (int x = 0; x < 4; x += 2) {
            float *pair = out + (half + x) * out_pitch;
            _mm256_storeu_ps(pair, _mm256_shuffle_ps(pairs[x / 2], pairs[x / 2 + 2], 0x88));
            _mm256_storeu_ps(pair + out_pitch, _mm256_shuffle_ps(pairs[x / 2], pairs[x / 2 + 2], 0xdd));
        }
    }
}

/* hr_weigh_along for RGB. The band is turned, so that a vector has one sample of each of its rows
   and no lane is idle. */
HR_VECTOR static void hr_weigh_along_rgb(const hr_resizing *job) {
    const int64_t pitch = job->pitch, *ends = job->columns.ends, width = job->columns.after;
    const hr_tap *tap = job->columns.taps, *taps = tap;
    float *band = job->scratch, *out = band + HR_BAND * pitch, *turned = out + HR_BAND * pitch;
    for (int64_t at = 0; at < 3 * job->columns.before; at += 8)
        hr_transpose(band + at, pitch, turned + 8 * at, 8);
    for (int64_t x = 0; x < width; x += 8) {
        if (x > width - 8) x = width - 8, tap = taps + ends[x - 1];
        __m256 results[24];
        for (int k = 0; k < 8; k++) {
            __m256 sums[3] = {{0}};
            for (const hr_tap *end = taps + ends[x + k]; tap < end; tap++) {
                const float *samples = turned + 24 * tap->index;
                for (int c = 0; c < 3; c++) sums[c] += _mm256_loadu_ps(samples + 8 * c) * tap->weight;
            }
            for (int c = 0; c < 3; c++) results[3 * k + c] = sums[c];
        }
        for (int at = 0; at < 24; at += 8)
            hr_transpose((float *)(results + at), 8, out + 3 * x + at, pitch);
    }
}
