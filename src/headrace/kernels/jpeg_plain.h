/* Decodes a plain JPEG file, or a box of it, to the pixels that libjpeg-turbo gives, in about half
   its time. On any flaw it gives up, and the library decodes the file from the start. */
#ifndef HEADRACE_JPEG_PLAIN_H
#define HEADRACE_JPEG_PLAIN_H

#include "cpu.h"

#ifdef HR_X86
#include <stdlib.h>

#include "jpeg_huffman.h"
#include "jpeg_samples.h"

/* A unit is a block of each chroma, and the 1, 2 or 4 blocks of luma that cover the same pixels. */
#define HR_MOST_UNIT_BYTES (6 * HR_MOST_BLOCK_BYTES + 32)

/* It keeps its tables and memory from one file to the next, since those are often the same. */
typedef struct {
    hr_block_pair pairs[6], steps[3];
    hr_huffman dc[3], ac[3];
    const hr_huffman *dc_of[3], *ac_of[3];
    uint8_t places[256];
    int scales[64];
    uint8_t *memory;
    size_t room;

    hr_jpeg_layout layout;
    /* The scan has runs of units, between markers. `run` is a copy of the one that is being read. */
    const uint8_t *unread, *end;
    uint8_t *run, *run_end;
    hr_bit_reader reader;
    int64_t units_left, restarts;
    int marker, flawed;
    uint16_t levels[3];

    /* Each plane holds two rows of units in turn, from the first unit that the box touches. */
    uint8_t *planes[3], *spare_row;
    uint16_t *mixed[2];
    size_t pitch;
} hr_plain_jpeg;

static hr_plain_jpeg *hr_new_plain_jpeg(void) {
    hr_plain_jpeg *decoder;
    if (posix_memalign((void **)&decoder, 64, sizeof *decoder)) return NULL;
    memset(decoder->pairs, 0, sizeof decoder->pairs);
    for (int c = 0; c < 3; c++) decoder->dc[c].source_size = decoder->ac[c].source_size = 0;
    decoder->memory = NULL, decoder->room = 0;
    hr_find_places(decoder->places);
    hr_find_scales(decoder->places, decoder->scales);
    return decoder;
}

static void hr_free_plain_jpeg(hr_plain_jpeg *decoder) {
    if (decoder) free(decoder->memory);
    free(decoder);
}

static int hr_prepare_tables(hr_plain_jpeg *decoder) {
    for (int c = 0; c < decoder->layout.count; c++) {
        const hr_jpeg_component *component = decoder->layout.components + c;
        int dc = c - (c == 2 && component->dc_table == component[-1].dc_table);
        int ac = c - (c == 2 && component->ac_table == component[-1].ac_table);
        decoder->dc_of[c] = decoder->dc + dc, decoder->ac_of[c] = decoder->ac + ac;
        if (!hr_prepare_huffman(decoder->dc + dc, component->dc_table, 1)) return 0;
        if (!hr_prepare_huffman(decoder->ac + ac, component->ac_table, 0)) return 0;
        for (int k = 0; k < 64; k++) {
            uint16_t *step = (uint16_t *)(decoder->steps + c) + decoder->places[k];
            step[0] = step[8] = (component->steps[k] * decoder->scales[k] + 2048) >> 12;
        }
    }
    return 1;
}

/* Lays out the memory for rows of `width` samples. Returns success. */
static int hr_prepare_memory(hr_plain_jpeg *decoder, size_t width) {
    size_t pitch = decoder->pitch = (width + HR_ROW_SLACK) / 64 * 64 | 64, rows = 32 + 2 * 16 + 5;
    size_t room = 64 + rows * pitch + (decoder->end - decoder->unread) + HR_MOST_UNIT_BYTES;
    if (room > decoder->room) {
        free(decoder->memory);
        decoder->memory = calloc(room, 1), decoder->room = decoder->memory ? room : 0;
        if (!decoder->memory) return 0;
    }
    uint8_t *next = decoder->memory + -(uintptr_t)decoder->memory % 64;
    for (int c = 0; c < 3; c++) decoder->planes[c] = next, next += (c ? 16 : 32) * pitch;
    for (int c = 0; c < 2; c++) decoder->mixed[c] = (uint16_t *)next + 16, next += pitch;
    decoder->spare_row = next, decoder->run = next + 3 * pitch;
    return 1;
}

static inline int hr_read_too_far(const hr_plain_jpeg *decoder, const hr_bit_reader *reader) {
    return (reader->next - decoder->run_end) * 8 > (int64_t)reader->count;
}

/* Moves on to the next run. Returns whether the marker before it was the right one. */
static int hr_next_run(hr_plain_jpeg *decoder) {
    int interval = decoder->layout.restart_interval;
    if (decoder->restarts >= 0 && (!interval || decoder->marker != 0xd0 + decoder->restarts % 8))
        return 0;
    decoder->restarts++, decoder->run_end = decoder->run;
    decoder->marker = hr_unstuff(&decoder->unread, decoder->end, &decoder->run_end);
    decoder->reader = (hr_bit_reader){decoder->run};
    hr_refill(&decoder->reader);
    decoder->units_left = interval ? interval : INT64_MAX;
    memset(decoder->levels, 0, sizeof decoder->levels);
    return 1;
}

/* Reads a unit. If `keep` is set, it becomes the left or right `side` of the decoder's pairs: first
   the four of luma, and then one for each chroma. Returns success. */
HR_INLINE int hr_read_unit(hr_plain_jpeg *decoder, int keep, int side) {
    if (!decoder->units_left && !hr_next_run(decoder)) return 0;
    decoder->units_left--;
    const hr_jpeg_component *luma = decoder->layout.components;
    int lumas = luma->across * luma->down, blocks = lumas + decoder->layout.count - 1;
    hr_bit_reader reader = decoder->reader;
    for (int at = 0; at < blocks; at++) {
        int c = at < lumas ? 0 : at - lumas + 1;
        int half = c ? 6 + 2 * c + side : side * luma->across + at % 2 + at / 2 * 4;
        hr_read_block(&reader, decoder->dc_of[c], decoder->ac_of[c], decoder->levels + c, keep,
                      decoder->places, (uint16_t *)(decoder->pairs + half / 2) + half % 2 * 8,
                      &decoder->flawed);
    }
    decoder->reader = reader;
    return !decoder->flawed && !hr_read_too_far(decoder, &reader);
}

HR_VECTOR static int hr_skip_units(hr_plain_jpeg *decoder, int64_t count) {
    while (count--)
        if (!hr_read_unit(decoder, 0, 0)) return 0;
    return 1;
}

HR_VECTOR static __attribute__((noinline)) int hr_keep_unit(hr_plain_jpeg *decoder, int side) {
    return hr_read_unit(decoder, 1, side);
}

/* Reads `count` units into the planes, as their row number `row`. */
HR_VECTOR static int hr_read_units(hr_plain_jpeg *decoder, int64_t row, int64_t count) {
    const size_t pitch = decoder->pitch;
    for (int64_t unit = 0; unit < count; unit += 2) {
        if (!hr_keep_unit(decoder, 0) || (unit + 1 < count && !hr_keep_unit(decoder, 1))) return 0;
        for (int c = 0; c < decoder->layout.count; c++) {
            int across = decoder->layout.components[c].across, down = decoder->layout.components[c].down;
            uint8_t *corner = decoder->planes[c] + row % 2 * 8 * down * pitch + unit * 8 * across;
            for (int at = 0; at < across * down; at++)
                hr_pair_to_samples(decoder->pairs + (c ? 3 + c : at), decoder->steps + c,
                                   corner + at / 2 * 8 * pitch + at % 2 * 16, pitch);
        }
    }
    return 1;
}

/* Writes row `y` as RGB, from `start` up to `stop` in the planes. `start` must be even. */
HR_VECTOR static void hr_colour_row(hr_plain_jpeg *decoder, int64_t y, int64_t start, int64_t stop,
                                    uint8_t *out) {
    const int across = decoder->layout.components->across, down = decoder->layout.components->down;
    const int64_t pitch = decoder->pitch, near = y >> (down - 1);
    int64_t far = down == 1 ? near : y % 2 ? near + 1 : near - 1;
    if (far < 0 || far * down >= decoder->layout.height) far = near;
    const uint8_t *luma = decoder->planes[0] + (y & (16 * down - 1)) * pitch, *chromas[2];
    const uint16_t *mixed[2] = {decoder->mixed[0], decoder->mixed[1]};
    for (int c = 0; c < 2; c++) {
        chromas[c] = decoder->planes[c + 1] + near % 16 * pitch;
        if (across == 2)
            hr_mix_chroma(chromas[c], decoder->planes[c + 1] + far % 16 * pitch, (stop + 1) / 2, down,
                          decoder->mixed[c]);
    }
    const int coloured = decoder->layout.count == 3, odd_rounding = down == 2 ? -1 : 4;
    for (int64_t x = start; x < stop; x += 32, out += 96) {
        hr_words levels[2], colours[2][2] = {0};
        hr_dealt(luma + x, 0, levels);
        for (int c = 0; c < 2; c++) {
            if (across == 2) hr_doubled(mixed[c] + x / 2, odd_rounding, colours[c]);
            else if (coloured) hr_dealt(chromas[c] + x, 128, colours[c]);
        }
        hr_store_pixels(levels, colours[0], colours[1], out);
    }
}

/* Writes row `y` of a box that starts at `left` in the planes. `room` bytes may be written. */
static void hr_write_row(hr_plain_jpeg *decoder, int64_t y, int64_t left, int64_t width, int channels,
                         uint8_t *out, int64_t room) {
    if (channels == 1) {
        int64_t row = y % (16 * decoder->layout.components->down);
        memcpy(out, decoder->planes[0] + row * decoder->pitch + left, width);
    } else if (left % 2 || room < 3 * width + HR_ROW_SLACK) {
        hr_colour_row(decoder, y, left - left % 2, left + width, decoder->spare_row);
        memcpy(out, decoder->spare_row + left % 2 * 3, 3 * width);
    } else {
        hr_colour_row(decoder, y, left, left + width, out);
    }
}

static int hr_read_plain_box(hr_plain_jpeg *decoder, const int64_t box[4], int channels, uint8_t *out) {
    const hr_jpeg_layout *layout = &decoder->layout;
    const int64_t top = box[0], left = box[1], bottom = top + box[2], width = box[3];
    const int64_t unit_width = 8 * layout->components->across, unit_height = 8 * layout->components->down;
    const int64_t row_units = (layout->width + unit_width - 1) / unit_width, first = left / unit_width;
    const int64_t count = (left + width - 1) / unit_width + 1 - first;
    /* Where chroma is halved in height, a row needs the one above or the one below. */
    const int64_t reach = unit_height == 16, row_size = width * channels;
    /* The library does not smooth chroma of one or two columns. */
    if (unit_width == 16 && left % 16 + width <= 4) return 0;
    if (!hr_prepare_memory(decoder, (count + 1) * unit_width)) return 0;
    int64_t row = (top ? top - reach : 0) / unit_height, skipped = row * row_units + first;
    for (int64_t y = top; y < bottom; row++, skipped = row_units - count) {
        if (!hr_skip_units(decoder, skipped) || !hr_read_units(decoder, row, count)) return 0;
        int64_t ready = (row + 1) * unit_height;
        for (ready -= reach && ready < layout->height; y < ready && y < bottom; y++, out += row_size)
            hr_write_row(decoder, y, left % unit_width, width, channels, out, (bottom - y) * row_size);
    }
    while (decoder->marker != 0xd9)
        if (!hr_next_run(decoder)) return 0;
    return 1;
}

/* Decodes the box (top, left, height, width) into `out`, with 1 or 3 channels. Returns success. */
static int hr_decode_plain_jpeg(hr_plain_jpeg *decoder, const uint8_t *file, size_t size,
                                const int64_t box[4], int channels, uint8_t *out) {
    const hr_jpeg_layout *layout = &decoder->layout;
    if (!hr_read_jpeg_layout(&decoder->layout, file, file + size)) return 0;
    if (box[0] < 0 || box[1] < 0 || box[2] <= 0 || box[3] <= 0 || box[2] > layout->height - box[0] ||
        box[3] > layout->width - box[1] || !hr_prepare_tables(decoder))
        return 0;
    decoder->unread = layout->scan, decoder->end = file + size;
    decoder->units_left = decoder->flawed = 0, decoder->restarts = -1;
    if (hr_read_plain_box(decoder, box, channels, out)) return 1;
    memset(decoder->pairs, 0, sizeof decoder->pairs);
    return 0;
}

#else
typedef void hr_plain_jpeg;
#define hr_new_plain_jpeg() NULL
#define hr_free_plain_jpeg(decoder) ((void)0)
#define hr_decode_plain_jpeg(decoder, file, size, box, channels, out) 0
#endif

#endif
