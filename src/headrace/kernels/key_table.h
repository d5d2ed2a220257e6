/* Finds a feature's number from its name. The table is built once and then only read.

   Every name is hashed, with no guess from the name before: the look-ups of one record do not wait
   for each other, whereas each wrong guess would cost a mispredicted branch. */
#ifndef HEADRACE_KEY_TABLE_H
#define HEADRACE_KEY_TABLE_H

#include <stdlib.h>

#include "varints.h"

typedef struct {
    uint64_t head, tail; /* the first and last eight bytes: all of a name of up to sixteen */
    size_t size;
    const uint8_t *name;
} hr_key;

typedef struct {
    hr_key *keys;
    int32_t *cells; /* a key's number, or -1 */
    size_t mask;
} hr_key_table;

/* Reads eight bytes at `name`, however short it is. */
static inline hr_key hr_key_in_place(const uint8_t *name, size_t size) {
    size_t first = size < 8 ? size : 8;
    uint64_t mask = hr_low_bytes(first);
    return (hr_key){hr_load_word(name) & mask, hr_load_word(name + size - first) & mask, size, name};
}

static inline hr_key hr_key_of(const uint8_t *name, size_t size) {
    if (size >= 8) return hr_key_in_place(name, size);
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) word |= (uint64_t)name[i] << 8 * i;
    return (hr_key){word, word, size, name};
}

static inline size_t hr_key_hash(hr_key key) {
    const uint64_t odd = 0x9e3779b97f4a7c15u;
    uint64_t hash = key.head * odd + key.tail;
    for (size_t at = 8; at + 8 < key.size; at += 8)
        hash = (hash ^ hash >> 32) * odd + hr_load_word(key.name + at);
    return (hash ^ hash >> 32) * odd >> 32;
}

static inline int32_t hr_key_find(const hr_key_table *table, hr_key key) {
    for (size_t cell = hr_key_hash(key);; cell++) {
        int32_t number = table->cells[cell & table->mask];
        if (number < 0) return -1;
        const hr_key *known = &table->keys[number];
        if (((known->head ^ key.head) | (known->tail ^ key.tail) | (known->size ^ key.size)) == 0 &&
            (key.size <= 16 || memcmp(known->name, key.name, key.size) == 0))
            return number;
    }
}

/* Makes room for numbers below `count`, in a table so sparse that few names collide. */
static int hr_key_table_init(hr_key_table *table, size_t count) {
    size_t cells = 16;
    while (cells < 16 * count) cells *= 2;
    table->mask = cells - 1;
    table->keys = malloc((count + 1) * sizeof *table->keys);
    table->cells = malloc(cells * sizeof *table->cells);
    if (!table->keys || !table->cells) return 0;
    memset(table->cells, -1, cells * sizeof *table->cells);
    return 1;
}

static void hr_key_add(hr_key_table *table, hr_key key, int32_t number) {
    size_t cell = hr_key_hash(key);
    while (table->cells[cell & table->mask] >= 0) cell++;
    table->cells[cell & table->mask] = number;
    table->keys[number] = key;
}

static void hr_key_table_free(hr_key_table *table) {
    free(table->keys);
    free(table->cells);
}

#endif
