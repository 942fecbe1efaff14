#include "vec.h"

#define TABLE pith_kernels_neon
#define TILE_ROWS 6
#define TILE_VECTORS 4
#define PANEL_VECTORS 16
#define FUSED_VECTORS 8
#define BREAK_EVEN 0.4F

#include "kernels/table.inc"
