/* No operating system: only what ISO C gives. */
#include "base/sizes.h"
#include "os/clock.h"
#include "os/cpu.h"
#include "os/locale.h"
#include "os/memory.h"

#include <stdlib.h>

double pith_seconds(void) { return 0; }
bool pith_has_clock(void) { return false; }

void *pith_allocate_large(size_t bytes)
{
    return bytes <= PTRDIFF_MAX ? aligned_alloc(64, round_up(bytes, 64)) : NULL;
}

void pith_free_large(void *memory) { free(memory); }

/* A program starts in the C locale, and here it has to stay there. */
pith_locale *pith_enter_c_locale(void) { return NULL; }
void pith_restore_locale(pith_locale *locale) { (void)locale; }

/* The CPU is the one that the compiler was told of. */
bool pith_arm32_has_neon(void)
{
#if defined(__arm__) && defined(__ARM_NEON) && defined(__ARM_FEATURE_FMA)
    return true;
#else
    return false;
#endif
}
