/* The allocator behind _memory.pyx. Each block starts with a header that holds its capacity. */
#ifndef HEADRACE_RECYCLER_H
#define HEADRACE_RECYCLER_H

#include <numpy/arrayobject.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HR_HEADER ((size_t)64)
#define HR_IDLE_SPARE ((size_t)128 << 20) /* The most that is kept while no iterator runs. */
#define HR_ROOMY ((size_t)256 << 20)      /* Up to this total, no spare block gives way to a new one. */
#define HR_MOST_UNFIT ((size_t)24 << 20)  /* The spare that may stay beside a new block. */
#define HR_MAPPED ((size_t)1 << 20)       /* From here on, a freed block goes back to the system. */
#define HR_HUGE ((size_t)16 << 20)        /* Smaller blocks gain nothing from huge pages. */
#define HR_SIZES 256                      /* Four to each doubling. */
#ifdef __SANITIZE_ADDRESS__
#define HR_LARGE SIZE_MAX /* AddressSanitizer watches only what malloc gives. */
#else
#define HR_LARGE ((size_t)16 << 10)
#endif

/* Other threads may run Python meanwhile. */
#define HR_WITHOUT_GIL(worthwhile, statement)                                                      \
    do {                                                                                           \
        PyThreadState *released = (worthwhile) && PyGILState_Check() ? PyEval_SaveThread() : NULL; \
        statement;                                                                                 \
        if (released) PyEval_RestoreThread(released);                                              \
    } while (0)

typedef struct hr_block {
    size_t capacity, size;
    struct hr_block *older, *newer; /* These and `freed` count only while it is spare. */
    uint64_t freed;
} hr_block;

/* The spare blocks of one size. Each size has its own lock, held for a few instructions. */
typedef struct {
    pthread_mutex_t lock;
    hr_block *oldest, *newest;
    _Atomic uint64_t oldest_freed; /* 0 if there is none */
} hr_shelf;

static hr_shelf hr_shelves[HR_SIZES];
static _Atomic uint64_t hr_clock;
static _Atomic size_t hr_spare_bytes, hr_live_bytes, hr_peak_bytes, hr_iterators;

/* What this thread may hold (negative: any amount), what it holds, and the most that it has. */
static __thread int64_t hr_allowance = -1, hr_charged, hr_most_charged;

static int hr_charge(size_t size) {
    if (hr_allowance < 0) return 1;
    if (size > (size_t)(hr_allowance - hr_charged)) return 0;
    hr_charged += (int64_t)size;
    if (hr_charged > hr_most_charged) hr_most_charged = hr_charged;
    return 1;
}

static void hr_refund(size_t size) {
    hr_charged = size < (size_t)hr_charged ? hr_charged - (int64_t)size : 0;
}

static void hr_lock_all(void) {
    for (int at = 0; at < HR_SIZES; at++) pthread_mutex_lock(&hr_shelves[at].lock);
}

static void hr_unlock_all(void) {
    for (int at = 0; at < HR_SIZES; at++) pthread_mutex_unlock(&hr_shelves[at].lock);
}

static void hr_memory_init(void) {
    for (int at = 0; at < HR_SIZES; at++) pthread_mutex_init(&hr_shelves[at].lock, NULL);
    pthread_atfork(hr_lock_all, hr_unlock_all, hr_unlock_all);
}

/* Arrays of nearly equal size share blocks. */
static size_t hr_capacity_for(size_t size) {
    size_t step = (size_t)1 << (61 - __builtin_clzll(size));
    return (size + step - 1) & ~(step - 1);
}

static hr_shelf *hr_shelf_for(size_t capacity) {
    int shift = 61 - __builtin_clzll(capacity);
    return hr_shelves + 4 * shift + (capacity >> shift & 3);
}

static void hr_shelve(hr_block *block) {
    hr_shelf *shelf = hr_shelf_for(block->capacity);
    pthread_mutex_lock(&shelf->lock);
    block->older = shelf->newest, block->newer = NULL, block->freed = ++hr_clock;
    *(shelf->newest ? &shelf->newest->newer : &shelf->oldest) = block;
    shelf->newest = block;
    shelf->oldest_freed = shelf->oldest->freed;
    hr_spare_bytes += block->capacity;
    pthread_mutex_unlock(&shelf->lock);
}

static hr_block *hr_unshelve(hr_shelf *shelf, int newest) {
    if (!shelf->oldest_freed) return NULL;
    pthread_mutex_lock(&shelf->lock);
    hr_block *block = newest ? shelf->newest : shelf->oldest;
    if (block) {
        *(block->older ? &block->older->newer : &shelf->oldest) = block->newer;
        *(block->newer ? &block->newer->older : &shelf->newest) = block->older;
        shelf->oldest_freed = shelf->oldest ? shelf->oldest->freed : 0;
        hr_spare_bytes -= block->capacity;
    }
    pthread_mutex_unlock(&shelf->lock);
    return block;
}

/* Gives the blocks that have been spare for longest back to the system. */
static void hr_trim_spare(size_t bytes) {
    while (hr_spare_bytes > bytes) {
        hr_shelf *stalest = NULL;
        uint64_t earliest = UINT64_MAX;
        for (hr_shelf *shelf = hr_shelves; shelf < hr_shelves + HR_SIZES; shelf++) {
            uint64_t freed = shelf->oldest_freed;
            if (freed && freed < earliest) stalest = shelf, earliest = freed;
        }
        if (!stalest) return;
        hr_block *block = hr_unshelve(stalest, 0);
        if (block && block->capacity >= HR_MAPPED) munmap(block, block->capacity);
        else free(block);
    }
}

static void hr_trim_if_idle(void) {
    if (hr_iterators) return;
    hr_peak_bytes = hr_live_bytes;
    if (hr_spare_bytes > HR_IDLE_SPARE) HR_WITHOUT_GIL(1, hr_trim_spare(HR_IDLE_SPARE));
}

static void hr_count_iterators(int change) {
    hr_iterators += change;
    hr_trim_if_idle();
}

/* It takes the place of old ones, so that the spare adds at most a quarter to a high peak. */
static hr_block *hr_new_block(size_t size, size_t capacity, int zeroed) {
    size_t live = hr_live_bytes + capacity, peak = hr_peak_bytes, spare = hr_spare_bytes;
    peak = peak > live ? peak : live;
    if (spare > HR_MOST_UNFIT && live + spare > peak + peak / 4 && live + spare > HR_ROOMY)
        hr_trim_spare(spare > capacity ? spare - capacity : 0);
    hr_block *block;
    if (capacity < HR_MAPPED) {
        if (!(block = zeroed ? calloc(1, capacity) : malloc(capacity))) return NULL;
    } else {
        block = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
        if (capacity >= HR_HUGE) madvise(block, capacity, MADV_HUGEPAGE);
#endif
#ifdef MADV_POPULATE_WRITE
        /* An op fills its result, and one call costs a third less than a fault for each page. */
        if (hr_allowance >= 0 && !zeroed) madvise(block, size, MADV_POPULATE_WRITE);
#endif
    }
    block->capacity = capacity;
    return block;
}

static hr_block *hr_large_block(size_t size, int zeroed) {
    size_t capacity = hr_capacity_for(size);
    hr_shelf *fitting = hr_shelf_for(capacity);
    hr_block *block = NULL;
    /* Up to twice the size will do. The newest may still be in cache. */
    for (int larger = 0; larger <= 4 && !block; larger++) block = hr_unshelve(fitting + larger, 1);
    if (!block)
        HR_WITHOUT_GIL(capacity >= HR_MAPPED, block = hr_new_block(size, capacity, zeroed));
    else if (zeroed)
        HR_WITHOUT_GIL(size >= HR_MAPPED, memset((char *)block + HR_HEADER, 0, size - HR_HEADER));
    if (!block) return NULL;
    size_t live = hr_live_bytes += block->capacity;
    if (live > hr_peak_bytes) hr_peak_bytes = live;
    return block;
}

static void *hr_allocate(size_t size, int zeroed) {
    hr_block *block;
    if (size > SIZE_MAX / 4 || !hr_charge(size)) return NULL;
    if (size + HR_HEADER >= HR_LARGE) {
        block = hr_large_block(size + HR_HEADER, zeroed);
    } else {
        block = zeroed ? calloc(1, size + HR_HEADER) : malloc(size + HR_HEADER);
        if (block) block->capacity = size + HR_HEADER;
    }
    if (!block) return NULL;
    block->size = size;
    return (char *)block + HR_HEADER;
}

static hr_block *hr_block_of(void *data) { return (hr_block *)((char *)data - HR_HEADER); }

static void hr_free(void *context, void *data, size_t size) {
    if (!data) return;
    hr_block *block = hr_block_of(data);
    hr_refund(block->size);
    if (block->capacity < HR_LARGE) {
        free(block);
    } else {
        hr_live_bytes -= block->capacity;
        hr_shelve(block);
        hr_trim_if_idle();
    }
}

static void *hr_malloc(void *context, size_t size) { return hr_allocate(size, 0); }

static void *hr_calloc(void *context, size_t count, size_t each) {
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? NULL : hr_allocate(size, 1);
}

static void *hr_realloc(void *context, void *data, size_t size) {
    void *moved = hr_allocate(size, 0);
    if (moved && data) {
        size_t held = hr_block_of(data)->size;
        memcpy(moved, data, held < size ? held : size);
        hr_free(context, data, held);
    }
    return moved;
}

static PyDataMem_Handler hr_recycler = {
    "headrace", 1, {NULL, hr_malloc, hr_calloc, hr_realloc, hr_free}};

#endif
