/* The allocator behind _memory.pyx. Each block starts with a header that holds its capacity. */
#ifndef HEADRACE_RECYCLER_H
#define HEADRACE_RECYCLER_H

#include <numpy/arrayobject.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define HR_HEADER ((size_t)64)
#define HR_MOST_SPARE ((size_t)128 << 20)
#define HR_MOST_UNFIT ((size_t)24 << 20) /* The spare that may stay beside a new block. */
#define HR_SPARE_SLOTS 512
#define HR_MAPPED ((size_t)1 << 20) /* From here on, a freed block goes back to the system. */
#ifdef __SANITIZE_ADDRESS__
#define HR_LARGE SIZE_MAX /* AddressSanitizer watches only what malloc gives. */
#else
#define HR_LARGE ((size_t)16 << 10)
#endif

static __thread int64_t hr_allowance = -1;
static pthread_mutex_t hr_spare_lock = PTHREAD_MUTEX_INITIALIZER;
static size_t *hr_spare[HR_SPARE_SLOTS]; /* oldest first */
static size_t hr_spare_count, hr_spare_bytes;

static int hr_charge(size_t size) {
    if (hr_allowance < 0) return 1;
    if (size > (size_t)hr_allowance) return 0;
    hr_allowance -= (int64_t)size;
    return 1;
}

static void hr_lock(void) { pthread_mutex_lock(&hr_spare_lock); }
static void hr_unlock(void) { pthread_mutex_unlock(&hr_spare_lock); }
static void hr_memory_init(void) { pthread_atfork(hr_lock, hr_unlock, hr_unlock); }

static size_t *hr_remove_spare(size_t at) {
    size_t *block = hr_spare[at];
    memmove(hr_spare + at, hr_spare + at + 1, (--hr_spare_count - at) * sizeof *hr_spare);
    hr_spare_bytes -= *block;
    return block;
}

static void hr_discard(size_t *block) {
    if (*block >= HR_MAPPED && *block >= HR_LARGE) munmap(block, *block);
    else free(block);
}

static void hr_trim_spare(size_t bytes, size_t count) {
    while (hr_spare_bytes > bytes || hr_spare_count > count) hr_discard(hr_remove_spare(0));
}

/* Four sizes to each doubling, so that arrays of nearly equal size share blocks. */
static size_t hr_capacity_for(size_t size) {
    size_t step = (size_t)1 << (61 - __builtin_clzll(size));
    return (size + step - 1) & ~(step - 1);
}

static size_t *hr_large_block(size_t size, int zeroed) {
    size_t capacity = hr_capacity_for(size), *block = NULL;
    hr_lock();
    for (size_t at = hr_spare_count; at-- > 0 && !block;) /* The newest may still be in cache. */
        if (*hr_spare[at] >= capacity && *hr_spare[at] <= 2 * capacity)
            block = hr_remove_spare(at);
    /* A new block takes the place of old ones, so that the spare adds little to the peak. */
    if (!block && hr_spare_bytes > HR_MOST_UNFIT)
        hr_trim_spare(hr_spare_bytes > capacity ? hr_spare_bytes - capacity : 0, HR_SPARE_SLOTS);
    hr_unlock();
    if (block) {
        if (zeroed) memset((char *)block + HR_HEADER, 0, size - HR_HEADER);
        return block;
    }
    if (capacity < HR_MAPPED) {
        if (!(block = zeroed ? calloc(1, capacity) : malloc(capacity))) return NULL;
    } else {
        block = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (block == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
        madvise(block, capacity, MADV_HUGEPAGE);
#endif
    }
    *block = capacity;
    return block;
}

static void *hr_allocate(size_t size, int zeroed) {
    size_t *block;
    if (size > SIZE_MAX / 4 || !hr_charge(size)) return NULL;
    size += HR_HEADER;
    if (size >= HR_LARGE) {
        block = hr_large_block(size, zeroed);
    } else {
        block = zeroed ? calloc(1, size) : malloc(size);
        if (block) *block = size;
    }
    return block ? (char *)block + HR_HEADER : NULL;
}

static void hr_free(void *context, void *data, size_t size) {
    if (!data) return;
    size_t *block = (size_t *)((char *)data - HR_HEADER);
    if (*block < HR_LARGE || *block > HR_MOST_SPARE) {
        hr_discard(block);
    } else {
        hr_lock();
        hr_trim_spare(HR_MOST_SPARE - *block, HR_SPARE_SLOTS - 1);
        hr_spare[hr_spare_count++] = block;
        hr_spare_bytes += *block;
        hr_unlock();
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
        size_t held = *(size_t *)((char *)data - HR_HEADER) - HR_HEADER;
        memcpy(moved, data, held < size ? held : size);
        hr_free(context, data, held);
    }
    return moved;
}

static PyDataMem_Handler hr_recycler = {
    "headrace", 1, {NULL, hr_malloc, hr_calloc, hr_realloc, hr_free}};

#endif
