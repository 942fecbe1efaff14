#include "os/cpu.h"
#include "os/posix/proc.h"

#include <stdatomic.h>

bool pith_cores_run_in_order(void)
{
    static atomic_int known; /* 0, or 1 more than the answer */
    if (!known)
        known = 1 + pith_lists_only_in_order_cores("");
    return known > 1;
}
