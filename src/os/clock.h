#ifndef PITH_OS_CLOCK_H
#define PITH_OS_CLOCK_H

#include <stdbool.h>

/* Seconds from an arbitrary start; never goes back. Without a clock it is always 0. */
double pith_seconds(void);
bool pith_has_clock(void);

#endif
