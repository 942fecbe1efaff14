/* For cores that run out of order, such as the Cortex-A72 and A76 of the Pi 4 and 5. */
#include "vec.h"

#define TABLE pith_kernels_neon
#ifdef __aarch64__ /* 32 registers; a sixth row would leave too few for loading ahead */
#define TILE_ROWS 5
#define TILE_VECTORS 4
#define PANEL_VECTORS 8
#else /* 16 */
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 4
#define DOT_CHAINS 1
#endif
#define PAIRED 1
#define DOTS_UNROLL 1
#define LIST_ROWS 128
#define BREAK_EVEN 0.8F
#define SLOW_DIVIDER

#include "kernels/table.inc"
