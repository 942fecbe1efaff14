/* Lets Criterion start under ThreadSanitizer on x86-64.
 *
 * Its sandbox, BoxFort, maps an arena at 0x200000000000 + (rand_r() << 24), nearly all of which the
 * sanitizer keeps for itself. This rand_r steers it to the start of what a program may use. */
#include <stdlib.h>

enum { FIRST_SLOT = (0x550000000000 - 0x200000000000) >> 24, SLOTS = 1024 };

__attribute__((visibility("default"))) int rand_r(unsigned *seed)
{
    return (int)(FIRST_SLOT + ++*seed % SLOTS);
}
