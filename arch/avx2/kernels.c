#include "vec.h"

#define TABLE pith_kernels_avx2
#define TILE_ROWS 4
#define TILE_VECTORS 3
#define PANEL_VECTORS 6
#define PAIRED 1
#define LIST_ROWS 128
#define BREAK_EVEN 0.85F

#include "kernels/table.inc"
