#include "vec.h"

#define TABLE pith_kernels_scalar
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 4
#define PAIRED 1
#define LIST_ROWS 128
#define BREAK_EVEN 0.7F

#include "kernels/table.inc"
