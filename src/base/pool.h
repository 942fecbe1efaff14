/* Allocations that are released together. */
#ifndef PITH_BASE_POOL_H
#define PITH_BASE_POOL_H

#include "base/error.h"
#include "base/sizes.h"

#include <stdlib.h>

#define PITH_OUT_OF_MEMORY(error) PITH_FAIL(error, PITH_NO_MEMORY, "out of memory")

typedef union pool_block {
    union pool_block *previous;
    max_align_t alignment;
} pool_block;

/* All zeros is an empty pool. */
typedef struct memory_pool {
    pool_block *last;
    bool failed; /* some request was refused, so one check after several is enough */
} memory_pool;

/* `count` zeroed items, or NULL. */
static inline void *pool_take(memory_pool *pool, size_t count, size_t size)
{
    size_t bytes = add_sizes(mul_sizes(count, size), sizeof(pool_block));
    pool_block *block = bytes <= PTRDIFF_MAX ? calloc(1, bytes) : NULL;
    if (!block) {
        pool->failed = true;
        return NULL;
    }
    block->previous = pool->last;
    pool->last = block;
    return block + 1;
}

static inline void pool_release(memory_pool *pool)
{
    while (pool->last) {
        pool_block *block = pool->last;
        pool->last = block->previous;
        free(block);
    }
}

#endif
