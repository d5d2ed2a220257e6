/* Decodes and encodes one JPEG file, with the calls to libjpeg-turbo that give TensorFlow's bits. */
#ifndef HEADRACE_JPEG_H
#define HEADRACE_JPEG_H

#include <stdlib.h>

#include "libjpeg.h"

/* Each scan is a pass over the whole image, however few bytes it has. Encoders write about ten. */
#define HR_JPEG_MOST_SCANS 500
#define HR_JPEG_BAND 16

typedef struct {
    int ratio, fast_dct, fancy_upsampling, recover_truncated;
    float acceptable_fraction;
} hr_jpeg_options;

typedef struct {
    hr_jpeg_reader reader;
    hr_jpeg_errors errors;
    hr_jpeg_source source;
    hr_jpeg_progress progress;
    int may_add_end, ended_early;
    int64_t rows_done;
    uint8_t *band;
} hr_jpeg_reading;

static void hr_jpeg_no_step(hr_jpeg_reader *reader) {}

static int hr_jpeg_on_end(hr_jpeg_reader *reader) {
    static const uint8_t end_of_image[] = {0xff, 0xd9};
    hr_jpeg_reading *reading = (hr_jpeg_reading *)reader;
    reading->ended_early = 1;
    if (!reading->may_add_end) hr_jpeg_fail(&reader->common, "the file ends early");
    reading->may_add_end = 0;
    reading->source.next = end_of_image;
    reading->source.left = sizeof end_of_image;
    return 1;
}

static void hr_jpeg_on_skip(hr_jpeg_reader *reader, long count) {
    if (count <= 0) return;
    if ((size_t)count > reader->source->left) {
        hr_jpeg_on_end(reader);
        return;
    }
    reader->source->next += count;
    reader->source->left -= count;
}

static void hr_jpeg_on_progress(hr_jpeg_common *state) {
    if (((hr_jpeg_reader *)state)->scan_number > HR_JPEG_MOST_SCANS)
        hr_jpeg_fail(state, "the file has more than 500 scans");
}

static void hr_jpeg_open(hr_jpeg_reading *reading, const uint8_t *file, size_t size) {
    hr_jpeg_reader *reader = &reading->reader;
    hr_jpeg.CreateDecompress(reader, hr_jpeg.version, hr_jpeg.reader_size);
    reading->source = (hr_jpeg_source){file,           size,           hr_jpeg_no_step,
                                       hr_jpeg_on_end, hr_jpeg_on_skip, hr_jpeg.resync_to_restart,
                                       hr_jpeg_no_step};
    reading->progress.monitor = hr_jpeg_on_progress;
    reader->source = &reading->source;
    reader->common.progress = &reading->progress;
    hr_jpeg.read_header(reader, 1);
}

/* Sets the height, width, components, and whether there are several scans. Returns success. */
static int hr_jpeg_read_header(hr_jpeg_reading *reading, const uint8_t *file, size_t size,
                               int64_t header[4]) {
    hr_jpeg_reader *reader = &reading->reader;
    hr_jpeg_catch(&reader->common, &reading->errors);
    reading->may_add_end = 0;
    if (setjmp(reading->errors.escape)) {
        hr_jpeg.destroy(reader);
        return 0;
    }
    hr_jpeg_open(reading, file, size);
    header[0] = reader->height;
    header[1] = reader->width;
    header[2] = reader->components;
    header[3] = hr_jpeg.has_multiple_scans(reader);
    hr_jpeg.destroy(reader);
    return 1;
}

/* Adobe's programs store how much of each ink is absent, and others how much is present. */
static void hr_inks_to_rgb(const uint8_t *inks, int64_t width, int adobe, uint8_t *out) {
    uint8_t flip = adobe ? 0 : 255;
    for (int64_t x = 0; x < width; x++)
        for (int c = 0; c < 3; c++)
            out[3 * x + c] = (inks[4 * x + c] ^ flip) * (inks[4 * x + 3] ^ flip) / 255;
}

/* Reads `height` rows, and keeps the last `width` pixels of each. They pass through a band that is
   not aligned, since the library writes aligned rows past the cache, from where the next op would
   have to fetch them. */
static void hr_jpeg_read_rows(hr_jpeg_reading *reading, int64_t height, int64_t width, int channels,
                              uint8_t *out) {
    hr_jpeg_reader *reader = &reading->reader;
    size_t pixel = reader->output_components, stride = (reader->output_width * pixel + 63) & ~63;
    uint8_t *rows[HR_JPEG_BAND];
    if (!(reading->band = malloc(HR_JPEG_BAND * stride + 8)))
        hr_jpeg_fail(&reader->common, "out of memory");
    for (int y = 0; y < HR_JPEG_BAND; y++) rows[y] = reading->band + 8 + y * stride;
    while (reading->rows_done < height) {
        int64_t left = height - reading->rows_done;
        unsigned count = hr_jpeg.read_scanlines(reader, rows, left < HR_JPEG_BAND ? left : HR_JPEG_BAND);
        if (!count) hr_jpeg_fail(&reader->common, "the file has too few rows");
        for (unsigned y = 0; y < count; y++, reading->rows_done++) {
            const uint8_t *kept = rows[y] + (reader->output_width - width) * pixel;
            uint8_t *target = out + reading->rows_done * width * channels;
            if (pixel == 4) hr_inks_to_rgb(kept, width, hr_jpeg_saw_adobe_mark(reader), target);
            else memcpy(target, kept, width * pixel);
        }
    }
}

static void hr_jpeg_read_box(hr_jpeg_reading *reading, const hr_jpeg_options *options,
                             const int64_t box[4], int channels, uint8_t *out) {
    hr_jpeg_reader *reader = &reading->reader;
    int64_t top = box[0], left = box[1], height = box[2], width = box[3];
    reader->out_colour_space = channels == 1             ? HR_JPEG_GREY
                               : reader->components == 4 ? HR_JPEG_CMYK
                                                         : HR_JPEG_RGB;
    reader->scale_numerator = 1;
    reader->scale_denominator = options->ratio;
    reader->fast_dct = options->fast_dct;
    reader->fancy_upsampling = options->fancy_upsampling;
    hr_jpeg.start_decompress(reader);
    if (top < 0 || left < 0 || height <= 0 || width <= 0 || top + height > reader->output_height ||
        left + width > reader->output_width)
        hr_jpeg_fail(&reader->common, "the crop window lies outside the image");
    /* This moves the left edge to the start of a block, and leaves the right edge where it is. */
    unsigned start = left, span = width;
    hr_jpeg.crop_scanline(reader, &start, &span);
    if (top) hr_jpeg.skip_scanlines(reader, top);
    hr_jpeg_read_rows(reading, height, width, channels, out);
    if (reader->output_row == reader->output_height) hr_jpeg.finish_decompress(reader);
}

/* Decodes the box (top, left, height, width) into `out`, with 1 or 3 channels. Returns success. */
static int hr_jpeg_decode(hr_jpeg_reading *reading, const uint8_t *file, size_t size,
                          const hr_jpeg_options *options, const int64_t box[4], int channels,
                          uint8_t *out) {
    hr_jpeg_catch(&reading->reader.common, &reading->errors);
    reading->may_add_end = options->recover_truncated;
    reading->ended_early = reading->rows_done = 0;
    reading->band = NULL;
    volatile int usable = 1;
    if (setjmp(reading->errors.escape)) {
        int64_t done = reading->rows_done, row_size = box[3] * channels;
        usable = reading->ended_early && reading->band && options->acceptable_fraction < 1 &&
                 (float)done / box[2] >= options->acceptable_fraction;
        if (usable) memset(out + done * row_size, 0, (box[2] - done) * row_size);
    } else {
        hr_jpeg_open(reading, file, size);
        hr_jpeg_read_box(reading, options, box, channels, out);
    }
    hr_jpeg.destroy(&reading->reader);
    free(reading->band);
    return usable;
}

typedef struct {
    hr_jpeg_writer writer;
    hr_jpeg_errors errors;
    hr_jpeg_sink sink;
    /* All files so far, end to end. It starts empty, and the caller frees it. */
    uint8_t *files;
    size_t size, room;
} hr_jpeg_writing;

static int hr_jpeg_on_full(hr_jpeg_writer *writer) {
    hr_jpeg_writing *writing = (hr_jpeg_writing *)writer;
    size_t used = writing->room, room = 2 * used + 65536;
    uint8_t *files = realloc(writing->files, room);
    if (!files) hr_jpeg_fail(&writer->common, "out of memory");
    writing->files = files;
    writing->room = room;
    writing->sink.next = files + used;
    writing->sink.left = room - used;
    return 1;
}

static void hr_jpeg_on_start(hr_jpeg_writer *writer) {
    if (!writer->sink->left) hr_jpeg_on_full(writer);
}

static void hr_jpeg_on_finish(hr_jpeg_writer *writer) {
    hr_jpeg_writing *writing = (hr_jpeg_writing *)writer;
    writing->size = writing->room - writing->sink.left;
}

/* Adds a grey or RGB image to `writing->files`, which starts zeroed. Returns success. */
static int hr_jpeg_encode(hr_jpeg_writing *writing, const uint8_t *pixels, int64_t height,
                          int64_t width, int channels, int quality) {
    hr_jpeg_writer *writer = &writing->writer;
    hr_jpeg_catch(&writer->common, &writing->errors);
    if (setjmp(writing->errors.escape)) {
        hr_jpeg.destroy(writer);
        return 0;
    }
    if (height > 65500 || width > 65500) hr_jpeg_fail(&writer->common, "a side is over 65500 pixels");
    hr_jpeg.CreateCompress(writer, hr_jpeg.version, hr_jpeg.writer_size);
    writing->sink.start = hr_jpeg_on_start;
    writing->sink.full = hr_jpeg_on_full;
    writing->sink.end = hr_jpeg_on_finish;
    writer->sink = &writing->sink;
    writer->height = height;
    writer->width = width;
    writer->components = channels;
    writer->colour_space = channels == 1 ? HR_JPEG_GREY : HR_JPEG_RGB;
    hr_jpeg.set_defaults(writer);
    hr_jpeg.set_quality(writer, quality, 1);
    hr_jpeg.start_compress(writer, 1);
    for (int64_t y = 0; y < height; y++) {
        const uint8_t *row = pixels + y * width * channels;
        hr_jpeg.write_scanlines(writer, &row, 1);
    }
    size_t start = writing->size;
    hr_jpeg.finish_compress(writer);
    /* The header's density, as TensorFlow states it: 300 by 300 dots to the inch. */
    memcpy(writing->files + start + 13, (uint8_t[]){1, 1, 44, 1, 44}, 5);
    hr_jpeg.destroy(writer);
    return 1;
}

#endif
