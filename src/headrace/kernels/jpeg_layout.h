/* Reads the header of a plain JPEG file: one scan of 8-bit grey or YCbCr, in Huffman codes.
   It gives up on anything else, and on any flaw, since libjpeg-turbo is there to judge those. */
#ifndef HEADRACE_JPEG_LAYOUT_H
#define HEADRACE_JPEG_LAYOUT_H

#include "cpu.h"

/* The tables point into the file. A Huffman table is 16 counts of codes, and then the symbols. */
typedef struct {
    int id, across, down, steps_number;
    const uint8_t *steps, *dc_table, *ac_table;
} hr_jpeg_component;

typedef struct {
    int height, width, count, restart_interval;
    hr_jpeg_component components[3];
    const uint8_t *steps[4], *tables[2][4], *scan;
} hr_jpeg_layout;

static inline int hr_two_bytes(const uint8_t *bytes) { return bytes[0] << 8 | bytes[1]; }

static inline int hr_huffman_table_size(const uint8_t *table) {
    int size = 16;
    for (int at = 0; at < 16; at++) size += table[at];
    return size;
}

static int hr_layout_frame(hr_jpeg_layout *layout, const uint8_t *body, int size) {
    if (layout->count || (size != 9 && size != 15) || body[0] != 8 || size != 6 + 3 * body[5])
        return 0;
    layout->height = hr_two_bytes(body + 1), layout->width = hr_two_bytes(body + 3);
    layout->count = body[5];
    for (int c = 0; c < layout->count; c++) {
        const uint8_t *entry = body + 6 + 3 * c;
        int sampling = entry[1], is_halved = sampling == 0x21 || sampling == 0x22;
        /* Ids that do not count up from 0 or 1 may stand for another colour space. */
        if (entry[0] != body[6] + c || body[6] > 1 || entry[2] > 3) return 0;
        if (sampling != 0x11 && (c || !is_halved)) return 0;
        if (layout->count == 1) sampling = 0x11;
        layout->components[c] = (hr_jpeg_component){entry[0], sampling >> 4, sampling & 15, entry[2]};
    }
    return 1;
}

static int hr_layout_steps(hr_jpeg_layout *layout, const uint8_t *body, int size) {
    for (; size >= 65 && body[0] < 4; body += 65, size -= 65) layout->steps[body[0]] = body + 1;
    return !size;
}

static int hr_layout_tables(hr_jpeg_layout *layout, const uint8_t *body, int size) {
    while (size > 16 && !(body[0] & ~0x13)) {
        int taken = 1 + hr_huffman_table_size(body + 1);
        if (taken > size || taken > 17 + 256) return 0;
        layout->tables[body[0] >> 4][body[0] & 3] = body + 1;
        body += taken, size -= taken;
    }
    return !size;
}

static int hr_layout_scan(hr_jpeg_layout *layout, const uint8_t *body, int size) {
    if (!layout->count || size != 4 + 2 * layout->count || body[0] != layout->count) return 0;
    for (int c = 0; c < layout->count; c++) {
        hr_jpeg_component *component = &layout->components[c];
        int numbers = body[2 + 2 * c];
        if (body[1 + 2 * c] != component->id || numbers & ~0x33) return 0;
        component->steps = layout->steps[component->steps_number];
        component->dc_table = layout->tables[0][numbers >> 4];
        component->ac_table = layout->tables[1][numbers & 3];
        if (!component->steps || !component->dc_table || !component->ac_table) return 0;
    }
    layout->scan = body + size;
    return !memcmp(body + size - 3, "\0\x3f\0", 3);
}

static int hr_layout_segment(hr_jpeg_layout *layout, int marker, const uint8_t *body, int size) {
    switch (marker) {
    case 0xc0: case 0xc1: return hr_layout_frame(layout, body, size);
    case 0xc4: return hr_layout_tables(layout, body, size);
    case 0xda: return hr_layout_scan(layout, body, size);
    case 0xdb: return hr_layout_steps(layout, body, size);
    case 0xdd:
        if (size == 2) layout->restart_interval = hr_two_bytes(body);
        return size == 2;
    case 0xee: /* Adobe's segment names the colour space, of which 1 is YCbCr. */
        return size < 12 || memcmp(body, "Adobe", 5) || body[11] == 1;
    default: return marker == 0xfe || marker >> 4 == 0xe; /* Comments, and other programs' data */
    }
}

/* Returns whether the file is a plain one. */
static int hr_read_jpeg_layout(hr_jpeg_layout *layout, const uint8_t *at, const uint8_t *end) {
    memset(layout, 0, sizeof *layout);
    if (end - at < 2 || hr_two_bytes(at) != 0xffd8) return 0;
    for (at += 2; !layout->scan; at += 2 + hr_two_bytes(at + 2)) {
        if (end - at < 4 || at[0] != 0xff) return 0;
        int size = hr_two_bytes(at + 2) - 2;
        if (size < 0 || size > end - at - 4 || !hr_layout_segment(layout, at[1], at + 4, size))
            return 0;
    }
    return 1;
}

#endif
