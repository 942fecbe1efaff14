#include "vec.h"

/* For 16 registers, of which each multiplication takes one more than a fused one would. */
#define TABLE pith_kernels_portable
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 6
#define PAIRED 1
#define LIST_ROWS 128
#define BREAK_EVEN 0.8F

#include "kernels/table.inc"
