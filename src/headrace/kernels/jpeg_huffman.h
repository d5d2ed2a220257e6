/* Reads the coefficients of a JPEG scan, up to two with each look in a table.

   A symbol is a code, which gives a run of zeros and a size, and then a number of that size. Once
   the code and the number's first bit are known, the coefficient is all the bits plus a constant.
   So the table needs to see only that much of a symbol, and no branch depends on the number. */
#ifndef HEADRACE_JPEG_HUFFMAN_H
#define HEADRACE_JPEG_HUFFMAN_H

#include "jpeg_layout.h"

#define HR_AC_LOOK 11 /* The bits that a table sees. */
#define HR_DC_LOOK 9
#define HR_END_OF_BLOCK 128 /* A step that no run of zeros can make. */
#define HR_MOST_BLOCK_BYTES 256

/* Both arrays count from the start of the first symbol. One symbol alone fills both places. */
typedef struct {
    uint8_t bits[2], steps[2];
    uint16_t offsets[2];
} hr_symbols;

/* An entry of no bits stands for a long code, which is found from `limits` and `firsts`. */
typedef struct {
    hr_symbols entries[1 << HR_AC_LOOK];
    uint32_t limits[17], firsts[17];
    uint8_t source[16 + 256];
    int source_size;
} hr_huffman;

/* The next `count` bits are at the top of `held`. */
typedef struct {
    const uint8_t *next;
    uint64_t held;
    unsigned count;
} hr_bit_reader;

static inline hr_symbols hr_one_symbol(int symbol, unsigned code, int length, int positive, int dc) {
    int size = symbol & 15, step = size || symbol == 0xf0 ? (symbol >> 4) + 1 : HR_END_OF_BLOCK;
    uint16_t offset = (positive ? 0 : 1 - (1 << size)) - (code << size);
    if (dc) step = 0;
    return (hr_symbols){{length + size, length + size}, {step, step}, {offset, offset}};
}

/* Lets each entry take a second symbol, if it shows enough of it. `seen` is how much that is. */
static void hr_pair_symbols(hr_symbols *entries, const uint8_t *seen) {
    for (unsigned index = 0; index < 1 << HR_AC_LOOK; index++) {
        hr_symbols *entry = entries + index;
        int used = entry->bits[0];
        if (!used || used >= HR_AC_LOOK || entry->steps[0] == HR_END_OF_BLOCK) continue;
        unsigned rest = index << used & ((1 << HR_AC_LOOK) - 1);
        if (used + seen[rest] > HR_AC_LOOK) continue;
        const hr_symbols *second = entries + rest;
        entry->bits[1] = used + second->bits[0];
        entry->steps[1] = entry->steps[0] + second->steps[0];
        entry->offsets[1] = second->offsets[0] - (index >> (HR_AC_LOOK - used) << second->bits[0]);
    }
}

/* Fills the decoder from a file's table, unless it holds that one. Returns whether it is valid. */
static int hr_prepare_huffman(hr_huffman *huffman, const uint8_t *table, int dc) {
    int size = hr_huffman_table_size(table), look = dc ? HR_DC_LOOK : HR_AC_LOOK;
    if (size == huffman->source_size && !memcmp(huffman->source, table, size)) return 1;
    uint8_t seen[1 << HR_AC_LOOK];
    memset(seen, look, 1 << look);
    memset(huffman->entries, 0, sizeof(hr_symbols) << look);
    huffman->source_size = 0;
    for (unsigned length = 1, code = 0, at = 16; length <= 16; length++, code *= 2) {
        if (code + table[length - 1] >= 1u << length) return 0;
        huffman->firsts[length] = at - code;
        for (int left = table[length - 1]; left--; code++, at++) {
            int signs = (table[at] & 15) != 0, spare = look - length - signs;
            if (dc && table[at] > 15) return 0;
            for (int sign = 0; sign <= signs && spare >= 0; sign++) {
                hr_symbols entry = hr_one_symbol(table[at], code, length, sign, dc);
                int start = ((code << signs) + sign) << spare;
                for (int k = 0; k < 1 << spare; k++) huffman->entries[start + k] = entry;
                memset(seen + start, length + signs, 1 << spare);
            }
        }
        huffman->limits[length] = code;
    }
    if (!dc) hr_pair_symbols(huffman->entries, seen);
    memcpy(huffman->source, table, huffman->source_size = size);
    return 1;
}

/* The symbol of a long code. If there is none, `flawed` is set and the block ends. */
static __attribute__((noinline)) const hr_symbols *
hr_long_symbol(const hr_huffman *huffman, uint64_t held, int dc, hr_symbols *found, int *flawed) {
    for (int length = dc ? HR_DC_LOOK : HR_AC_LOOK; length <= 16; length++) {
        unsigned code = held >> (64 - length);
        if (code >= huffman->limits[length]) continue;
        int symbol = huffman->source[huffman->firsts[length] + code];
        *found = hr_one_symbol(symbol, code, length, held << length >> 63, dc);
        return found;
    }
    *flawed = 1, *found = hr_one_symbol(0, 0, 1, 0, dc);
    return found;
}

/* Leaves at least 56 bits held, and reads up to 8 bytes past them. */
HR_INLINE void hr_refill(hr_bit_reader *reader) {
    uint64_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->held |= __builtin_bswap64(word) >> reader->count;
    reader->next += (reader->count ^ 63) >> 3;
    reader->count |= 56;
}

/* The next one or two symbols. The table is read first, since that need not wait for new bits. */
HR_INLINE const hr_symbols *hr_peek(hr_bit_reader *reader, const hr_huffman *huffman, int dc,
                                    hr_symbols *spare, int *flawed) {
    const hr_symbols *found = huffman->entries + (reader->held >> (64 - (dc ? HR_DC_LOOK : HR_AC_LOOK)));
    hr_refill(reader);
    if (__builtin_expect(found->bits[1], 1)) return found;
    return hr_long_symbol(huffman, reader->held, dc, spare, flawed);
}

HR_INLINE uint16_t hr_coefficient(const hr_bit_reader *reader, const hr_symbols *symbols, int which) {
    return (reader->held >> (-symbols->bits[which] & 63)) + symbols->offsets[which];
}

HR_INLINE void hr_drop(hr_bit_reader *reader, unsigned bits) {
    reader->held <<= bits, reader->count -= bits;
}

/* Reads one block, whose coefficient number k goes to `block[places[k]]` if `keep` is set.
   `places` has 256 entries, and those past 63 lead to a spare place. `level` is the last DC. */
HR_INLINE void hr_read_block(hr_bit_reader *reader, const hr_huffman *dc, const hr_huffman *ac,
                             uint16_t *level, int keep, const uint8_t *places, uint16_t *block,
                             int *flawed) {
    hr_symbols spare;
    const hr_symbols *symbols = hr_peek(reader, dc, 1, &spare, flawed);
    *level += hr_coefficient(reader, symbols, 1);
    if (keep) block[0] = *level;
    size_t first, last = 0, bits = symbols->bits[1];
    do {
        hr_drop(reader, bits);
        symbols = hr_peek(reader, ac, 0, &spare, flawed);
        first = last + symbols->steps[0], last += symbols->steps[1], bits = symbols->bits[1];
        if (keep) {
            uint16_t values[2] = {hr_coefficient(reader, symbols, 0), hr_coefficient(reader, symbols, 1)};
            block[places[first]] = values[0], block[places[last]] = values[1];
        }
    } while (last < 63);
    /* If the first symbol filled the block, what looked like a second is the next block's start. */
    int second = first < 63;
    hr_drop(reader, symbols->bits[second]);
    if ((second ? last : first) - 64 < 64) *flawed = 1;
}

/* Copies the bytes up to the next marker, without the zero that follows each 0xff among them.
   Returns that marker and moves `*from` past it, or returns 0 if there is none. */
static int hr_unstuff(const uint8_t **from, const uint8_t *end, uint8_t **out) {
    for (const uint8_t *at = *from, *found; (found = memchr(at, 0xff, end - at)); at = found + 2) {
        memcpy(*out, at, found - at);
        *out += found - at;
        if (found + 1 < end && !found[1]) {
            *(*out)++ = 0xff;
            continue;
        }
        while (found < end && *found == 0xff) found++;
        if (found == end) break;
        *from = found + 1;
        return *found;
    }
    return 0;
}

#endif
