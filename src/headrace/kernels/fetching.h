/* The processor fetches ahead by itself only within a page, and only in one direction. */
#ifndef HEADRACE_FETCHING_H
#define HEADRACE_FETCHING_H

#include "cpu.h"

/* Asks for memory that is needed soon. The place need not exist. */
HR_INLINE void hr_fetch_ahead(const void *start, uint64_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)start + offset));
}

#endif
