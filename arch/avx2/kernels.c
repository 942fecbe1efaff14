#include "vec.h"

#define TABLE pith_kernels_avx2
#define TILE_ROWS 6
#define TILE_VECTORS 2
#define PANEL_VECTORS 12
#define FUSED_VECTORS 6
#define BREAK_EVEN 0.7F

#include "kernels/table.inc"
