#include "vec.h"

#define TABLE pith_kernels_scalar
#define TILE_ROWS 3
#define TILE_VECTORS 4
#define PANEL_VECTORS 12
#define FUSED_VECTORS 6
#define BREAK_EVEN 0.7F

#include "kernels/table.inc"
