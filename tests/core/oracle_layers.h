/* The oracle's layers: dense, convolution and transposed convolution, in PyTorch's layouts. */
#ifndef PITH_TESTS_CORE_ORACLE_LAYERS_H
#define PITH_TESTS_CORE_ORACLE_LAYERS_H

#include "support.h"

typedef struct layer {
    size_t inputs, outputs, biases;
    const float *weight, *bias;
    double *weight_gradient, *bias_gradient;
    pith_shape fine, coarse; /* the images that a convolution joins; zeros for a dense layer */
    bool transposed;
} layer;

/* The layer named `stem` and `number` (0 for none), within all the weights and their gradients. */
layer find_layer(const pith_model *model, const float *weights, double *gradients, const char *stem,
                 size_t number);

void forward(const layer *l, const double *x, double *y);

/* Adds to dx and to the layer's gradients. */
void backward(const layer *l, const double *x, const double *dy, double *dx);

#endif
