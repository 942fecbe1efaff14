#include "os/cpu.h"

#include "os/posix/proc.h"

#include <stdatomic.h>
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

bool pith_cores_run_in_order(void)
{
    static atomic_int known; /* 0, or 1 more than the answer */
    if (!known)
        known = 1 + pith_lists_only_in_order_cores("");
    return known > 1;
}
