/* The sizes that follow from the number of registers, and so suit both NEON tables. */
#ifndef PITH_NEON_SIZES_H
#define PITH_NEON_SIZES_H

#ifdef __aarch64__ /* 32 registers; a sixth row would leave too few for loading ahead */
#define TILE_ROWS 5
#define TILE_VECTORS 4
#define PANEL_VECTORS 8
#else /* 16 */
#define TILE_ROWS 4
#define TILE_VECTORS 2
#define PANEL_VECTORS 4
#define DOT_CHAINS 1
#endif
#define PAIRED 1
#define DOTS_UNROLL 1
#define LIST_ROWS 128

#endif
