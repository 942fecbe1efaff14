/* IDX files, raw or gzipped. */
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size >= 2 && (memcmp(bytes, "\0\0", 2) == 0 || memcmp(bytes, "\x1f\x8b", 2) == 0))
        fuzz_array(bytes, size);
    return 0;
}
