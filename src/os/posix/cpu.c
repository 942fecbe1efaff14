#include "os/cpu.h"

#include <sys/auxv.h>

bool pith_arm32_has_neon(void)
{
#ifdef __arm__
    const unsigned long needed = HWCAP_ARM_NEON | HWCAP_ARM_VFPv4;
    return (getauxval(AT_HWCAP) & needed) == needed;
#else
    return false;
#endif
}
