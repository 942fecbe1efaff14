/* The node of the autoregressive decoder for images, which pixels.c describes. */
#ifndef PITH_AUTOREGRESSIVE_PIXELS_H
#define PITH_AUTOREGRESSIVE_PIXELS_H

#include "autoregressive/autoregressive.h"
#include "autoregressive/pixel_network.h"
#include "autoregressive/window.h"

enum { PITH_DECODED, PITH_PRECEDING }; /* its inputs; the first is [pixels][hints][channels] */

typedef struct pith_pixel_node {
    pith_node node;
    pith_pixel_network net;
    pith_window window;
    size_t image_cost; /* in multiply-adds */
    size_t tile_floats, sum_floats;
    float *tiles;  /* [threads][tile_floats] */
    float *sums;   /* [groups][sum_floats] */
    float *slopes; /* [rows][reached pixels][hints], with the first input's stride; or NULL */
    pith_matrix transposed[PITH_MAX_DECODER_DEPTH]; /* for finding those */
    uint8_t *reached; /* [rows][pixels]: 1 where the window has something in it */
} pith_pixel_node;

void pith_sweep_pixels(pith_node *node, pith_pass *pass);

/* ---- pixel_slopes.c ---- */

void pith_prepare_slopes(pith_pixel_node *self, struct pith_builder *b);

/* At the start of a forward pass. */
void pith_start_slopes(const pith_pixel_node *self, const pith_kernels *kernels);

/* After pith_find_outputs, whose results it overwrites. Returns [tile's rows][hints, padded]. */
const float *pith_find_slopes(const pith_pixel_node *self, const pith_pixel_tile *tile);

/* The backward pass. */
void pith_apply_slopes(pith_pixel_node *self, pith_pass *pass);

#endif
