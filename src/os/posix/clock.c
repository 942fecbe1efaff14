#include "os/clock.h"

#include <time.h>

double pith_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool pith_has_clock(void) { return true; }
