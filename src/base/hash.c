#include "base/hash.h"

#define XXH_INLINE_ALL /* so that the library is not needed at run time */
#include <xxhash.h>

uint64_t pith_hash(const void *bytes, size_t size, uint64_t seed)
{
    return XXH64(bytes, size, seed);
}
