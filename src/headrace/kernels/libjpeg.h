/* What headrace needs of libjpeg-turbo's binary interface, so that it builds without that library
   and calls the copy that Pillow has loaded.

   Each structure lists its members only as far as we use them. The interface versions 62 and 80
   agree that far, but for one member. The library itself tells its version and its full sizes. */
#ifndef HEADRACE_LIBJPEG_H
#define HEADRACE_LIBJPEG_H

#include <dlfcn.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { HR_JPEG_GREY = 1, HR_JPEG_RGB = 2, HR_JPEG_CMYK = 4 };
enum { HR_JPEG_MESSAGE_SIZE = 200, HR_JPEG_STATE_ROOM = 1024 };

typedef struct hr_jpeg_common hr_jpeg_common;

typedef struct {
    void (*error_exit)(hr_jpeg_common *);
    void (*emit_message)(hr_jpeg_common *, int level);
    void (*output_message)(hr_jpeg_common *);
    void (*format_message)(hr_jpeg_common *, char *);
    void (*reset)(hr_jpeg_common *);
    int code, numbers[20], trace_level;
    long warnings;
    void *tables[8];
    /* Ours, after the library's part. */
    jmp_buf escape;
    char message[HR_JPEG_MESSAGE_SIZE];
} hr_jpeg_errors;

typedef struct {
    void (*monitor)(hr_jpeg_common *);
    long counters[4];
} hr_jpeg_progress;

struct hr_jpeg_common {
    hr_jpeg_errors *errors;
    void *memory;
    hr_jpeg_progress *progress;
    void *client_data;
    int is_decompressor, global_state;
};

typedef struct hr_jpeg_reader hr_jpeg_reader;

typedef struct {
    const uint8_t *next;
    size_t left;
    void (*start)(hr_jpeg_reader *);
    int (*fill)(hr_jpeg_reader *);
    void (*skip)(hr_jpeg_reader *, long count);
    int (*resync)(hr_jpeg_reader *, int wanted);
    void (*end)(hr_jpeg_reader *);
} hr_jpeg_source;

struct hr_jpeg_reader {
    hr_jpeg_common common;
    hr_jpeg_source *source;
    unsigned width, height;
    int components, colour_space, out_colour_space;
    unsigned scale_numerator, scale_denominator;
    double gamma;
    int buffered, raw, fast_dct, fancy_upsampling, block_smoothing, quantizing[7];
    unsigned output_width, output_height;
    int out_colour_components, output_components, rows_at_once, colour_count;
    void *colour_map;
    unsigned output_row;
    int scan_number, positions[3];
    void *tables[13];
    int precision;
    void *component_details;
    /* Ends with whether an Adobe marker was seen. Version 80 has one more member before that. */
    int details[20];
    char rest[HR_JPEG_STATE_ROOM];
};

typedef struct hr_jpeg_writer hr_jpeg_writer;

typedef struct {
    uint8_t *next;
    size_t left;
    void (*start)(hr_jpeg_writer *);
    int (*full)(hr_jpeg_writer *);
    void (*end)(hr_jpeg_writer *);
} hr_jpeg_sink;

struct hr_jpeg_writer {
    hr_jpeg_common common;
    hr_jpeg_sink *sink;
    unsigned width, height;
    int components, colour_space;
    char rest[HR_JPEG_STATE_ROOM];
};

#define HR_JPEG_FUNCTIONS(F)                                               \
    F(void *, std_error, hr_jpeg_errors *)                                 \
    F(void, CreateDecompress, void *, int version, size_t size)            \
    F(void, CreateCompress, void *, int version, size_t size)              \
    F(void, destroy, void *)                                               \
    F(int, read_header, hr_jpeg_reader *, int needs_image)                 \
    F(int, has_multiple_scans, hr_jpeg_reader *)                           \
    F(int, resync_to_restart, hr_jpeg_reader *, int wanted)                \
    F(int, start_decompress, hr_jpeg_reader *)                             \
    F(void, crop_scanline, hr_jpeg_reader *, unsigned *left, unsigned *width) \
    F(unsigned, skip_scanlines, hr_jpeg_reader *, unsigned count)          \
    F(unsigned, read_scanlines, hr_jpeg_reader *, uint8_t **, unsigned)    \
    F(int, finish_decompress, hr_jpeg_reader *)                            \
    F(void, set_defaults, hr_jpeg_writer *)                                \
    F(void, set_quality, hr_jpeg_writer *, int quality, int baseline)      \
    F(void, start_compress, hr_jpeg_writer *, int all_tables)              \
    F(unsigned, write_scanlines, hr_jpeg_writer *, const uint8_t **, unsigned) \
    F(void, finish_compress, hr_jpeg_writer *)

static struct {
#define HR_DECLARE(result, name, ...) result (*name)(__VA_ARGS__);
    HR_JPEG_FUNCTIONS(HR_DECLARE)
    int version, reader_size, writer_size;
} hr_jpeg;

static void hr_jpeg_fail(hr_jpeg_common *state, const char *message) {
    snprintf(state->errors->message, HR_JPEG_MESSAGE_SIZE, "%s", message);
    longjmp(state->errors->escape, 1);
}

static void hr_jpeg_on_error(hr_jpeg_common *state) {
    state->errors->format_message(state, state->errors->message);
    longjmp(state->errors->escape, 1);
}

/* A warning is a flaw that the library gets past, and so does TensorFlow. */
static void hr_jpeg_on_warning(hr_jpeg_common *state, int level) {}

/* Makes errors jump to `errors->escape`, with their text in `errors->message`. */
static void hr_jpeg_catch(hr_jpeg_common *state, hr_jpeg_errors *errors) {
    hr_jpeg.std_error(errors);
    errors->error_exit = hr_jpeg_on_error;
    errors->emit_message = hr_jpeg_on_warning;
    state->errors = errors;
    state->memory = NULL;
}

/* The library refuses a wrong version, and then a wrong size, and each time states the right one. */
static int hr_jpeg_expected(void (*create)(void *, int, size_t), int version) {
    hr_jpeg_reader state;
    hr_jpeg_errors errors;
    hr_jpeg_catch(&state.common, &errors);
    if (!setjmp(errors.escape)) create(&state, version, 0);
    return errors.numbers[0];
}

/* Finds the functions among the libraries that the one at `path` uses. Returns what is missing. */
static const char *hr_jpeg_bind(const char *path) {
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) return "libjpeg";
#define HR_FIND(result, name, ...) \
    if (!(*(void **)&hr_jpeg.name = dlsym(library, "jpeg_" #name))) return "jpeg_" #name;
    HR_JPEG_FUNCTIONS(HR_FIND)
    int version = hr_jpeg_expected(hr_jpeg.CreateDecompress, 0);
    hr_jpeg.reader_size = hr_jpeg_expected(hr_jpeg.CreateDecompress, version);
    hr_jpeg.writer_size = hr_jpeg_expected(hr_jpeg.CreateCompress, version);
    if ((version != 62 && version != 80) || hr_jpeg.reader_size > HR_JPEG_STATE_ROOM ||
        hr_jpeg.writer_size > HR_JPEG_STATE_ROOM)
        return "interface version 62 or 80";
    hr_jpeg.version = version;
    return NULL;
}

static inline int hr_jpeg_saw_adobe_mark(const hr_jpeg_reader *reader) {
    return reader->details[hr_jpeg.version == 80 ? 19 : 18];
}

#endif
