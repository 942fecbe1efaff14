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
#endif
#define PAIRED 1
#define LIST_ROWS 128
/* Cautious: what bench/neon_model.py gives for a Cortex-A53, half of an A57's. */
#define BREAK_EVEN 0.3F

#include "kernels/table.inc"
