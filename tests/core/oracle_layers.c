#include "oracle_layers.h"

static void add_images(layer *l, const pith_config *c, size_t number, const size_t *shape)
{
    size_t level = l->transposed ? c->conv.count - number : number - 1;
    l->fine = (pith_shape){c->shape.width >> level, c->shape.height >> level, (uint32_t)shape[1]};
    l->coarse = (pith_shape){l->fine.width / 2, l->fine.height / 2, (uint32_t)shape[0]};
    size_t fine = shape[1] * l->fine.width * l->fine.height;
    size_t coarse = shape[0] * l->coarse.width * l->coarse.height;
    l->inputs = l->transposed ? coarse : fine;
    l->outputs = l->transposed ? fine : coarse;
    l->biases = shape[l->transposed];
}

layer find_layer(const pith_model *model, const float *weights, double *gradients, const char *stem,
                 size_t number)
{
    char name[64];
    pith_tensor_info info;
    /* A precision of 0 prints nothing for the number 0. */
    snprintf(name, sizeof name, "%s%.0zu.bias", stem, number);
    size_t bias = tensor_offset(model, name, NULL);
    snprintf(name, sizeof name, "%s%.0zu.weight", stem, number);
    size_t weight = tensor_offset(model, name, &info);
    cr_assert(weight != SIZE_MAX && bias != SIZE_MAX, "no tensor %s", name);
    layer l = {.inputs = info.shape[1],
               .outputs = info.shape[0],
               .biases = info.shape[0],
               .weight = weights + weight,
               .bias = weights + bias,
               .weight_gradient = gradients + weight,
               .bias_gradient = gradients + bias,
               .transposed = strstr(stem, "deconv")};
    if (info.rank == 4)
        add_images(&l, pith_get_config(model), number, info.shape);
    return l;
}

/* Forwards into y or, if dx is given, backwards from dy. */
typedef struct flow {
    const double *x, *dy;
    double *y, *dx;
} flow;

static inline void connect_one(const layer *l, flow f, size_t input, size_t weight, size_t output)
{
    if (f.y) {
        f.y[output] += f.x[input] * l->weight[weight];
    } else {
        l->weight_gradient[weight] += f.dy[output] * f.x[input];
        f.dx[input] += f.dy[output] * l->weight[weight];
    }
}

static void connect_window(const layer *l, flow f, size_t coarse)
{
    size_t channel = coarse % l->coarse.channels, pixel = coarse / l->coarse.channels;
    for (size_t tap = 0; tap < 16; tap++) {
        /* Both wrap to a huge number in the padding. */
        size_t y = 2 * (pixel / l->coarse.width) + tap / 4 - 1;
        size_t x = 2 * (pixel % l->coarse.width) + tap % 4 - 1;
        for (size_t c = 0; y < l->fine.height && x < l->fine.width && c < l->fine.channels; c++) {
            size_t fine = (y * l->fine.width + x) * l->fine.channels + c;
            size_t weight = (channel * l->fine.channels + c) * 16 + tap;
            connect_one(l, f, l->transposed ? coarse : fine, weight, l->transposed ? fine : coarse);
        }
    }
}

static inline void connect_all(const layer *l, flow f)
{
    if (l->fine.channels) {
        for (size_t coarse = 0; coarse < (l->transposed ? l->inputs : l->outputs); coarse++)
            connect_window(l, f, coarse);
        return;
    }
    for (size_t j = 0; j < l->outputs; j++)
        for (size_t i = 0; i < l->inputs; i++)
            connect_one(l, f, i, j * l->inputs + i, j);
}

void forward(const layer *l, const double *x, double *y)
{
    for (size_t j = 0; j < l->outputs; j++)
        y[j] = l->bias[j % l->biases];
    connect_all(l, (flow){.x = x, .y = y});
}

void backward(const layer *l, const double *x, const double *dy, double *dx)
{
    for (size_t j = 0; j < l->outputs; j++)
        l->bias_gradient[j % l->biases] += dy[j];
    connect_all(l, (flow){.x = x, .dy = dy, .dx = dx});
}
