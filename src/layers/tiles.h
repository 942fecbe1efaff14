/* A convolution's unit of work: some pixels of its coarse images, and the patches of the fine
 * images under them. A tile is a part of one image or a few whole ones. */
#ifndef PITH_LAYERS_TILES_H
#define PITH_LAYERS_TILES_H

#include "graph/pass.h"

enum { PITH_TILE = 2 * PITH_BLOCK }; /* the most coarse pixels; their patches stay in L2 */

typedef struct pith_tiling {
    pith_view fine, coarse;  /* one is the input, the other the output */
    pith_shape image;        /* the fine one */
    size_t pixels, channels; /* of a coarse one */
    size_t patch, patch_stride;
} pith_tiling;

typedef struct pith_tile {
    const pith_tiling *tiling;
    const pith_kernels *kernels;
    span images, pixels; /* the same pixels of each image */
    float *patches;      /* [rows][patch_stride] */
} pith_tile;

static inline size_t pith_tile_rows(const pith_tile *t)
{
    return t->images.count * t->pixels.count;
}

static inline bool pith_tile_ends_images(const pith_tile *t)
{
    return t->pixels.first + t->pixels.count == t->tiling->pixels;
}

/* Moves on to the next tile of `images`; false after the last. Start with no pixels. */
bool pith_next_tile(pith_tile *t, span images);

/* Below, `fine` and `coarse` are the values or the gradient of those views. */

void pith_gather_tile(const pith_tile *t, float *fine);

/* Adds the patches to the images. Before an image's first tile, each of its lines is set to `line`,
 * or to zeros if that is NULL. */
void pith_scatter_tile(const pith_tile *t, float *fine, const float *line);

/* The tile's pixels as [rows][channels]: where they lie if it has one image, else in `copy`. */
float *pith_load_tile(const pith_tile *t, float *coarse, float *copy);

/* Where to write [rows][stride] results for pith_store_tile: in place if can be, else in `spare`.
 */
float *pith_tile_target(const pith_tile *t, float *coarse, size_t stride, float *spare);
void pith_store_tile(const pith_tile *t, float *coarse, size_t stride, const float *results);

#endif
