/* For cores that run in order, such as the Cortex-A53 of the Pi 3 and Zero 2 W. They wait for each
 * load, which favours the dense product, and for each sum, which takes more chains to hide. */
#include "../neon/vec.h"

#define TABLE pith_kernels_neon_inorder
#ifdef __aarch64__
#define TILE_ROWS 5
#define TILE_VECTORS 4
#define PANEL_VECTORS 8
#define DOT_CHAINS 4
#else
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 4
#define DOT_CHAINS 1
#endif
#define PAIRED 1
#define DOTS_UNROLL 1
#define LIST_ROWS 128
#define BREAK_EVEN 0.5F

#include "kernels/table.inc"
