/* A network that does not train, and has one output, needs no backward pass of its own: the forward
 * pass keeps that output's slope by each hint. Monte Carlo over the code spends its time here. */
#include "autoregressive/pixels.h"
#include "graph/builder.h"
#include "graph/share.h"

/* What leads from the units of `layer` back to those before, or to the hints. */
static const pith_matrix *matrix_into(const pith_pixel_network *net, size_t layer)
{
    return layer ? &net->weights[layer] : &net->hints;
}

void pith_prepare_slopes(pith_pixel_node *self, pith_builder *b)
{
    const pith_node *node = &self->node;
    for (size_t layer = 0; layer < self->net.depth; layer++) {
        const pith_matrix *from = matrix_into(&self->net, layer);
        pith_matrix *to = &self->transposed[layer];
        *to = (pith_matrix){
            from->width, from->depth, pith_cut_panels(b->kernels, from->depth), {0}, NULL};
        to->trained.weights =
            pith_borrow(b, "transposed", pith_matrix_floats(to), sizeof(float), PITH_FORWARD);
    }
    self->slopes =
        pith_borrow(b, "slopes", pith_capacity(b, &node->out),
                    node->in[PITH_DECODED].stride * sizeof(float), PITH_FORWARD | PITH_BACKWARD);
}

void pith_start_slopes(const pith_pixel_node *self, const pith_kernels *kernels)
{
    for (size_t layer = 0; layer < self->net.depth; layer++)
        pith_transpose_matrix(kernels, matrix_into(&self->net, layer), &self->transposed[layer]);
}

const float *pith_find_slopes(const pith_pixel_node *self, const pith_pixel_tile *t)
{
    const pith_pixel_network *net = &self->net;
    const pith_kernels *k = t->kernels;
    pith_forward job = {
        .x = {net->output.trained.weights, t->rows, net->hints.width, 0, {NULL, NULL}},
        .activation = PITH_LINEAR,
        .y = t->gradients[0],
        .y_stride = t->stride};
    if (net->depth == 1)
        k->pack(job.x.values, 0, t->rows, job.x.columns, job.y, t->stride);
    /* Taking only the units that are not zero applies the ReLU's derivative. */
    for (size_t layer = net->depth - 1; layer > 0; layer--) {
        const pith_operand units = {t->hidden[layer], t->rows, job.x.columns, t->stride,
                                    t->patterns[layer]};
        pith_find_pattern(k, &units, (span){0, pith_pattern_squares(&units)});
        job.sparse = true;
        job.matrix = &self->transposed[layer];
        job.x.pattern = units.pattern;
        job.y = t->gradients[(layer + 1) % 2];
        pith_multiply(k, &job, (span){0, t->rows}, (span){0, job.matrix->panels.count});
        job.x.values = job.y;
        job.x.stride = t->stride;
    }
    k->chain(PITH_RELU, t->hidden[0], t->gradients[0], t->rows * t->stride);
    job.sparse = false;
    job.matrix = &self->transposed[0];
    job.x.values = t->gradients[0];
    job.x.stride = t->stride;
    job.y = t->columns;
    job.y_stride = job.matrix->panels.padded;
    pith_multiply(k, &job, (span){0, t->rows}, (span){0, job.matrix->panels.count});
    return job.y;
}

static void apply_to_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_pixel_node *self = context;
    const pith_view *in = &self->node.in[PITH_DECODED];
    const size_t hints = self->net.hints.depth, pixels = self->node.out.width;
    for (size_t at = rows.first; at < rows.first + rows.count; at++) {
        const float *dy = pith_gradient_at(&self->node.out, at);
        const float *slopes = self->slopes + at * in->stride; /* of the reached pixels, in order */
        const uint8_t *reached = self->reached + at % pass->rows * pixels;
        float *dx = memset(pith_gradient_at(in, at), 0, in->stride * sizeof *dx);
        for (size_t pixel = 0; pixel < pixels; pixel++, dx += hints) {
            if (reached[pixel]) {
                pass->kernels->scale(slopes, dy[pixel], dx, hints);
                slopes += hints;
            }
            dx[0] += dy[pixel];
        }
    }
}

void pith_apply_slopes(pith_pixel_node *self, pith_pass *pass)
{
    pith_share_rows(pass, &self->node.in[PITH_DECODED], PITH_COST_COPY, apply_to_rows, self);
}
