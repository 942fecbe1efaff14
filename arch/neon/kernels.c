/* For cores that run out of order, such as the Cortex-A72 and A76 of the Pi 4 and 5. */
#include "sizes.h"
#include "vec.h"

#define TABLE pith_kernels_neon
#define BREAK_EVEN 0.8F
#define SLOW_DIVIDER

#include "kernels/table.inc"
