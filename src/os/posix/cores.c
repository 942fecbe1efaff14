#include "os/posix/proc.h"
#include "os/threads.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

unsigned pith_allowed_cores(void)
{
    cpu_set_t allowed;
    long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return pith_within_cpu_quota("", cores > 1 ? (unsigned)cores : 1);
}

/* joblib, Dask and batch schedulers share out cores through OpenMP's variable. Its value may be a
 * list, whose first number is the outermost level's. */
unsigned pith_default_thread_limit(void)
{
    const char *text = getenv("OMP_NUM_THREADS");
    long limit = text ? strtol(text, NULL, 10) : 0;
    return limit > 0 && limit < INT_MAX ? (unsigned)limit : UINT_MAX;
}
