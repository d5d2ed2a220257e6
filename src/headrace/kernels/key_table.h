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
    size_t cell_count;
    uint64_t factor;
    int shift;
} hr_key_table;

/* Reads eight bytes at `name`, however short it is. */
static inline hr_key hr_key_in_place(const uint8_t *name, size_t size) {
    size_t first = size < 8 ? size : 8;
    uint64_t mask = hr_low_bytes(first);
    uint64_t head = hr_load_word(name) & mask, tail = hr_load_word(name + size - first) & mask;
    return (hr_key){head, tail, size, name};
}

static inline hr_key hr_key_of(const uint8_t *name, size_t size) {
    if (size >= 8) return hr_key_in_place(name, size);
    uint64_t word = 0;
    for (size_t i = 0; i < size; i++) word |= (uint64_t)name[i] << 8 * i;
    return (hr_key){word, word, size, name};
}

/* A product's top bits depend on all the bits of its factors, so they choose the cell. */
static inline size_t hr_key_hash(const hr_key_table *table, hr_key key) {
    uint64_t hash = key.head + (key.tail << 31 | key.tail >> 33);
    if (HR_SELDOM(key.size > 16))
        for (size_t at = 8; at + 8 < key.size; at += 8)
            hash = (hash ^ hash >> 32) * table->factor + hr_load_word(key.name + at);
    return hash * table->factor >> table->shift;
}

static inline int hr_keys_equal(const hr_key *known, hr_key key) {
    if (HR_SELDOM((known->head ^ key.head) | (known->tail ^ key.tail) | (known->size ^ key.size)))
        return 0;
    if (HR_SELDOM(key.size > 16))
        for (size_t at = 8; at + 8 < key.size; at += 8)
            if (hr_load_word(known->name + at) != hr_load_word(key.name + at)) return 0;
    return 1;
}

static inline int32_t hr_key_find(const hr_key_table *table, hr_key key) {
    const int32_t *cell = table->cells + hr_key_hash(table, key);
    while (*cell >= 0 && !hr_keys_equal(&table->keys[*cell], key)) cell++;
    return *cell;
}

/* Makes room for `count` keys. A number whose key is never set is not in the table. */
static inline int hr_key_table_init(hr_key_table *table, size_t count) {
    table->shift = __builtin_clzll(16 * count + 1);
    /* A search does not wrap around: the cells past the last hash take what overflows. */
    table->cell_count = ((size_t)1 << (64 - table->shift)) + count + 1;
    table->keys = calloc(count + 1, sizeof *table->keys);
    table->cells = malloc(table->cell_count * sizeof *table->cells);
    return table->keys && table->cells;
}

/* Places the keys, and tries a few factors to find one with which none collide. */
static inline void hr_key_table_arrange(hr_key_table *table, int32_t count) {
    int collisions = 1;
    for (uint64_t attempt = 0; collisions && attempt < 16; attempt++) {
        table->factor = 0x9e3779b97f4a7c15u + attempt * 0xc2b2ae3d27d4eb4eu;
        memset(table->cells, -1, table->cell_count * sizeof *table->cells);
        collisions = 0;
        for (int32_t number = 0; number < count; number++) {
            if (!table->keys[number].name) continue;
            int32_t *cell = table->cells + hr_key_hash(table, table->keys[number]);
            for (; *cell >= 0; cell++) collisions = 1;
            *cell = number;
        }
    }
}

static inline void hr_key_table_free(hr_key_table *table) {
    free(table->keys);
    free(table->cells);
}

#endif
