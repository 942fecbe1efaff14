#include "vec.h"

#define TABLE pith_kernels_neon
#ifdef __aarch64__ /* 32 registers; a sixth row would leave too few for loading ahead */
#define TILE_ROWS 5
#define TILE_VECTORS 4
#define PANEL_VECTORS 16
#define FUSED_VECTORS 8
#else /* 16 */
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 8
#define FUSED_VECTORS 4
#endif
/* Cautious: by bench/neon_model.py skipping pays up to about 0.8 on a Cortex-A57 and 0.4 on an A53.
 */
#define BREAK_EVEN 0.4F

#include "kernels/table.inc"
