#include "vec.h"

#define TABLE pith_kernels_scalar
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 8
#define FUSED_VECTORS 4
#define BREAK_EVEN 0.7F

#include "kernels/table.inc"
