/* Header-only, because both libraries use it. */
#ifndef PITH_BASE_ALLOCATE_H
#define PITH_BASE_ALLOCATE_H

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Memory that training sweeps or samples all over: aligned to a cache line and, if large, on huge
 * pages to spare the TLB. NULL on failure; free() releases it. */
static inline void *pith_allocate_large(size_t bytes)
{
    const size_t huge_page = (size_t)2 << 20;
    const bool huge = bytes >= huge_page;
    void *memory = NULL;
    if (posix_memalign(&memory, huge ? huge_page : 64, bytes) != 0)
        return NULL;
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

#endif
