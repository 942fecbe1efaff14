/* For cores that run in order, such as the Cortex-A53 of the Pi 3 and Zero 2 W. They wait for each
 * load, which favours the dense product, and for each sum, which takes more chains to hide. */
#include "../neon/sizes.h"
#include "../neon/vec.h"

#define TABLE pith_kernels_neon_inorder
#ifdef __aarch64__
#define DOT_CHAINS 4
#endif
#define BREAK_EVEN 0.5F

#include "kernels/table.inc"
