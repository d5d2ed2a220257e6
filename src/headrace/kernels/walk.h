/* Walks through a strided array in the order of its items, and moves them to or from a block. */
#ifndef HEADRACE_WALK_H
#define HEADRACE_WALK_H

#include "fetching.h"

#define HR_MOST_AXES 64
#define HR_PIECES_AHEAD 128

/* The axes are merged where they can be, and the innermost is first. There are at least two. */
typedef struct {
    char *next;
    int64_t itemsize;
    int rank, aligned;
    int64_t sizes[HR_MOST_AXES + 2], strides[HR_MOST_AXES + 2], places[HR_MOST_AXES + 2];
} hr_walk;

static inline void hr_start_walk(hr_walk *walk, char *data, int rank, const int64_t *shape,
                                 const int64_t *strides, int64_t itemsize) {
    int at = 0;
    uintptr_t offsets = (uintptr_t)data;
    walk->sizes[0] = 1, walk->strides[0] = itemsize, walk->places[0] = 0;
    while (rank--) {
        if (shape[rank] == 1) continue;
        offsets |= (uintptr_t)strides[rank];
        if (walk->sizes[at] > 1 && strides[rank] == walk->sizes[at] * walk->strides[at]) {
            walk->sizes[at] *= shape[rank];
            continue;
        }
        at += walk->sizes[at] > 1;
        walk->sizes[at] = shape[rank], walk->strides[at] = strides[rank], walk->places[at] = 0;
    }
    walk->sizes[at + 1] = 1, walk->strides[at + 1] = 0, walk->places[at + 1] = 0;
    walk->next = data, walk->itemsize = itemsize, walk->rank = at + 2;
    walk->aligned = (offsets & (itemsize - 1)) == 0;
}

/* Whether every block of this length holds the same, as for one value for each channel. */
static inline int hr_walk_repeats(const hr_walk *walk, int64_t length) {
    int64_t period = 1;
    for (int axis = 0; axis < walk->rank - 2; axis++) period *= walk->sizes[axis];
    return walk->strides[walk->rank - 2] == 0 && length % period == 0;
}

static inline void hr_advance(hr_walk *walk, int axis, int64_t count) {
    for (; axis < walk->rank; axis++, count = 1) {
        if (walk->places[axis] + count < walk->sizes[axis]) {
            walk->places[axis] += count, walk->next += count * walk->strides[axis];
            return;
        }
        walk->next -= walk->places[axis] * walk->strides[axis], walk->places[axis] = 0;
    }
}

/* The next `count` items where they lie, if that is in one aligned piece. Else NULL. */
static inline char *hr_walk_in_place(hr_walk *walk, int64_t count) {
    char *found = walk->next;
    if (!walk->aligned || walk->strides[0] != walk->itemsize) return NULL;
    if (walk->places[0] + count > walk->sizes[0]) return NULL;
    hr_advance(walk, 0, count);
    return found;
}

HR_INLINE void hr_copy_sized(char *restrict to, int64_t to_step, const char *restrict from,
                             int64_t from_step, int64_t count, int64_t size) {
    if (from_step == 0 && to_step == size) {
        for (int64_t i = 0; i < count; i++) memcpy(to + i * size, from, size);
        return;
    }
    if ((size == 3 || size == 12) && to_step == size && from_step == -size && count > 2) {
        /* A flipped row of pixels. Between its ends, each move may take a sample too many. */
        memcpy(to, from, size);
#pragma GCC unroll 4
        for (int64_t i = 1; i < count - 1; i++) memcpy(to + i * size, from - i * size, size / 3 * 4);
        memcpy(to + (count - 1) * size, from - (count - 1) * size, size);
        return;
    }
    for (; size >= 8 && to_step > size && count >= 4; count -= 4) {
        hr_fetch_ahead(to, (uint64_t)to_step * HR_PIECES_AHEAD);
        for (int k = 0; k < 4; k++, to += to_step, from += from_step) memcpy(to, from, size);
    }
#pragma GCC unroll 4
    for (; count--; to += to_step, from += from_step) memcpy(to, from, size);
}

/* Copies `count` pieces of `size` bytes. A constant size turns each memcpy into a move or two. */
static void hr_copy_pieces(char *to, int64_t to_step, const char *from, int64_t from_step,
                           int64_t count, int64_t size) {
    switch (size) {
#define HR_CASE(n) case n: hr_copy_sized(to, to_step, from, from_step, count, n); break;
    HR_CASE(1) HR_CASE(2) HR_CASE(3) HR_CASE(4) HR_CASE(8) HR_CASE(12) HR_CASE(16)
#undef HR_CASE
    default: hr_copy_sized(to, to_step, from, from_step, count, size);
    }
}

HR_INLINE void hr_exchange(char *block, int64_t block_step, char *array, int64_t array_step,
                           int64_t count, int64_t size, int storing) {
    if (storing) hr_copy_pieces(array, array_step, block, block_step, count, size);
    else hr_copy_pieces(block, block_step, array, array_step, count, size);
}

/* Copies the next `count` items to the block, or from it if `storing`. */
static inline void hr_walk_block(hr_walk *walk, char *block, int64_t count, int storing) {
    int64_t item = walk->itemsize, step = walk->strides[0], row_step = walk->strides[1];
    while (count) {
        int64_t rows = 1, width = walk->sizes[0] - walk->places[0];
        int whole_rows = walk->places[0] == 0 && width <= count;
        if (whole_rows) {
            rows = walk->sizes[1] - walk->places[1];
            if (rows * width > count) rows = count / width;
        } else if (width > count) {
            width = count;
        }
        if (step == item) {
            hr_exchange(block, width * item, walk->next, row_step, rows, width * item, storing);
        } else if (rows > width) {
            for (int64_t x = 0; x < width; x++)
                hr_exchange(block + x * item, width * item, walk->next + x * step, row_step, rows,
                            item, storing);
        } else {
            for (int64_t y = 0; y < rows; y++)
                hr_exchange(block + y * width * item, item, walk->next + y * row_step, step, width,
                            item, storing);
        }
        hr_advance(walk, whole_rows, whole_rows ? rows : width);
        block += rows * width * item, count -= rows * width;
    }
}

#endif
