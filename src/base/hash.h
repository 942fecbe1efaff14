#ifndef PITH_BASE_HASH_H
#define PITH_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH64 */
__attribute__((nonnull)) uint64_t pith_hash(const void *bytes, size_t size, uint64_t seed);

#endif
