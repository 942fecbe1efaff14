/* The small network that all pixels share, on a tile of pixels at a time. */
#ifndef PITH_AUTOREGRESSIVE_PIXEL_NETWORK_H
#define PITH_AUTOREGRESSIVE_PIXEL_NETWORK_H

#include "kernels/panels.h"
#include "pith/config.h"

enum { PITH_PIXEL_TILE = 2 * PITH_BLOCK }; /* the most pixels at once */

/* Hidden layers of ReLUs. The first sees the window of preceding pixels, and the hints, which are
 * the decoder's outputs for this pixel. */
typedef struct pith_pixel_network {
    size_t depth, channels;
    bool trains;
    pith_matrix weights[PITH_MAX_DECODER_DEPTH], biases[PITH_MAX_DECODER_DEPTH];
    pith_matrix hints;  /* [hints][width] */
    pith_matrix output; /* [channels][width] */
    pith_matrix mixing; /* [channels][channels], with several; it is not part of the network */
} pith_pixel_network;

/* One thread's memory. Each array has a row for each pixel, unless it says otherwise. */
typedef struct pith_pixel_tile {
    const pith_kernels *kernels;
    size_t rows;
    size_t window_stride, stride;
    float *windows, *hints;
    float *hidden[PITH_MAX_DECODER_DEPTH];
    float *from_window; /* the first layer's sums without the hints */
    float *columns;     /* [channels or hints][PITH_PIXEL_TILE]: results, with a column a pixel */
    float *grad_output; /* [rows][channels] */
    float *gradients[2], *grad_from_window, *scratch;
    pith_pattern patterns[PITH_MAX_DECODER_DEPTH];
    size_t nonzeros[PITH_MAX_DECODER_DEPTH];
} pith_pixel_tile;

/* Lays a tile out in `memory`, unless that is NULL, and returns its size in floats. */
size_t pith_lay_out_pixel_tile(const pith_kernels *kernels, const pith_pixel_network *net,
                               bool backward, float *memory, pith_pixel_tile *tile);

/* Runs what depends on the windows alone, which serves for every draw. */
void pith_see_windows(const pith_pixel_network *net, pith_pixel_tile *tile);

/* Runs the rest of the hidden layers. */
void pith_see_hints(const pith_pixel_network *net, pith_pixel_tile *tile);

/* Writes the outputs to tile->columns. */
void pith_find_outputs(const pith_pixel_network *net, const pith_pixel_tile *tile);

/* Back from grad_output through the layers of pith_see_hints, to the hints' gradient in
 * tile->columns. Both calls add to the gradients of the matrices that have one. */
void pith_back_to_hints(const pith_pixel_network *net, pith_pixel_tile *tile, bool first_draw);

/* The gradient of the windows' weights, for all draws together. */
void pith_back_to_windows(const pith_pixel_network *net, pith_pixel_tile *tile);

#endif
