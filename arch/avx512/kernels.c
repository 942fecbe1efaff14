#include "vec.h"

#define TABLE pith_kernels_avx512
#define TILE_ROWS 6
#define TILE_VECTORS 4
#define PANEL_VECTORS 9
#define PAIRED 0
#define LIST_ROWS 64
#define BREAK_EVEN 0.7F

#include "kernels/table.inc"
