#include "autoregressive/pixel_network.h"

#include "kernels/routes.h"

#include <string.h>

typedef struct carving {
    float *memory;
    size_t floats;
} carving;

static float *carve(carving *c, size_t floats)
{
    const size_t at = c->floats;
    c->floats += round_up(floats, PITH_LINE);
    return c->memory ? c->memory + at : NULL;
}

size_t pith_lay_out_pixel_tile(const pith_kernels *kernels, const pith_pixel_network *net,
                               bool backward, float *memory, pith_pixel_tile *t)
{
    carving c = {memory, 0};
    *t = (pith_pixel_tile){.kernels = kernels,
                           .window_stride = round_up(net->weights[0].depth, kernels->lanes),
                           .stride = net->hints.panels.padded};
    const size_t layer = PITH_PIXEL_TILE * t->stride;
    size_t scratch = pith_dense_scratch(kernels, &net->hints);
    t->windows = carve(&c, PITH_PIXEL_TILE * t->window_stride);
    t->hints = carve(&c, PITH_PIXEL_TILE * net->hints.depth);
    t->from_window = carve(&c, layer);
    t->columns = carve(&c, PITH_PIXEL_TILE * round_up(net->hints.depth, kernels->lanes));
    for (size_t i = 0; i < net->depth; i++) {
        const pith_matrix *weights = &net->weights[i];
        const size_t masks = 2 * pith_pattern_masks(PITH_PIXEL_TILE, weights->depth);
        t->hidden[i] = carve(&c, layer);
        t->patterns[i].by_row = (void *)carve(&c, masks);
        t->patterns[i].by_column = backward && net->trains ? (void *)carve(&c, masks) : NULL;
        scratch = max_size(scratch, pith_whole_scratch(kernels, weights, PITH_PIXEL_TILE, i > 0));
    }
    if (backward) {
        t->grad_output = carve(&c, PITH_PIXEL_TILE * net->output.depth);
        t->gradients[0] = carve(&c, layer);
        t->gradients[1] = carve(&c, layer);
        t->grad_from_window = carve(&c, layer);
        t->scratch = carve(&c, scratch);
    }
    return c.floats;
}

static pith_operand input_of(const pith_pixel_network *net, const pith_pixel_tile *t, size_t layer)
{
    return (pith_operand){layer ? t->hidden[layer - 1] : t->windows, t->rows,
                          net->weights[layer].depth, layer ? t->stride : t->window_stride,
                          t->patterns[layer]};
}

static pith_operand hints_of(const pith_pixel_network *net, const pith_pixel_tile *t)
{
    return (pith_operand){t->hints, t->rows, net->hints.depth, net->hints.depth, {NULL, NULL}};
}

static void run_layer(const pith_pixel_network *net, pith_pixel_tile *t, size_t layer)
{
    const pith_forward job = {.matrix = &net->weights[layer],
                              .x = input_of(net, t, layer),
                              .bias = net->biases[layer].trained.weights,
                              .activation = layer ? PITH_RELU : PITH_LINEAR,
                              .y = layer ? t->hidden[layer] : t->from_window,
                              .y_stride = t->stride};
    t->nonzeros[layer] = pith_count_nonzeros(t->kernels, &job.x, true, job.matrix);
    pith_multiply_whole(t->kernels, job, t->nonzeros[layer]);
}

void pith_see_windows(const pith_pixel_network *net, pith_pixel_tile *t) { run_layer(net, t, 0); }

void pith_see_hints(const pith_pixel_network *net, pith_pixel_tile *t)
{
    pith_multiply_whole(t->kernels,
                        (pith_forward){.matrix = &net->hints,
                                       .x = hints_of(net, t),
                                       .bias = t->from_window,
                                       .bias_stride = t->stride,
                                       .activation = PITH_RELU,
                                       .y = t->hidden[0],
                                       .y_stride = t->stride},
                        SIZE_MAX);
    for (size_t layer = 1; layer < net->depth; layer++)
        run_layer(net, t, layer);
}

/* columns = matrix . units', by dot products: the matrix has too few rows to fill a vector. */
static void project(const pith_pixel_tile *t, const pith_matrix *matrix, const float *units)
{
    for (size_t panel = 0; panel < matrix->panels.count; panel++) {
        const span part = pith_panel(matrix->panels, panel);
        t->kernels->dot_product(
            &(pith_product){matrix->depth, part.count, t->rows,
                            matrix->trained.weights + pith_offset(matrix, part, 0), part.count, 1,
                            units + part.first, t->stride, panel ? t->columns : NULL,
                            PITH_PIXEL_TILE, .c = t->columns, PITH_PIXEL_TILE});
    }
}

void pith_find_outputs(const pith_pixel_network *net, const pith_pixel_tile *t)
{
    project(t, &net->output, t->hidden[net->depth - 1]);
}

static void add_gradients(const pith_pixel_tile *t, const pith_matrix *matrix, pith_operand x,
                          const float *dy, size_t nonzeros, float *dx)
{
    const pith_backward job = {matrix, x,    {.values = dy, .stride = t->stride},
                               dx,     NULL, PITH_PIXEL_TILE};
    pith_whole_gradients(t->kernels, &job, nonzeros, PITH_RELU, t->scratch);
}

/* Returns the gradient by the sums of the layer before, in the buffer that `dy` is not. */
static float *back_through(const pith_pixel_network *net, const pith_pixel_tile *t, size_t layer,
                           const float *dy)
{
    static const float one = 1;
    float *dx = layer ? t->gradients[dy == t->gradients[0]] : NULL;
    if (dx && net->hints.width < t->stride)
        memset(dx, 0, t->rows * t->stride * sizeof *dx);
    add_gradients(t, &net->weights[layer], input_of(net, t, layer), dy, t->nonzeros[layer], dx);
    add_gradients(t, &net->biases[layer],
                  (pith_operand){.values = &one, .rows = t->rows, .columns = 1}, dy, SIZE_MAX,
                  NULL);
    return dx;
}

void pith_back_to_hints(const pith_pixel_network *net, pith_pixel_tile *t, bool first_draw)
{
    const size_t channels = net->output.depth, floats = t->rows * t->stride;
    const pith_operand grad_output = {t->grad_output, t->rows, channels, channels, {NULL, NULL}};
    const float *last = t->hidden[net->depth - 1];
    float *dy = t->gradients[0];
    add_gradients(t, &net->output, grad_output, last, SIZE_MAX, NULL);
    pith_multiply_whole(t->kernels,
                        (pith_forward){.matrix = &net->output,
                                       .x = grad_output,
                                       .activation = PITH_LINEAR,
                                       .y = dy,
                                       .y_stride = t->stride},
                        SIZE_MAX);
    t->kernels->chain(PITH_RELU, last, dy, floats);
    for (size_t layer = net->depth - 1; layer > 0; layer--)
        dy = back_through(net, t, layer, dy);
    add_gradients(t, &net->hints, hints_of(net, t), dy, SIZE_MAX, NULL);
    project(t, &net->hints, dy);
    if (!net->trains)
        return;
    if (first_draw) { /* the two buffers change places */
        t->gradients[dy != t->gradients[0]] = t->grad_from_window;
        t->grad_from_window = dy;
    } else {
        t->kernels->add_scaled(dy, 1, t->grad_from_window, floats);
    }
}

void pith_back_to_windows(const pith_pixel_network *net, pith_pixel_tile *t)
{
    back_through(net, t, 0, t->grad_from_window);
}
