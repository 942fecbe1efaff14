#include "os/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

void *pith_allocate_large(size_t bytes)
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

void pith_free_large(void *memory) { free(memory); }
