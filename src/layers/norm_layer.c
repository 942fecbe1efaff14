/* Layer normalisation: each row is standardised by its own mean and variance. On an image these
 * cover all pixels and channels, as in PyTorch's GroupNorm with one group. */
#include "layers/norm.h"

#include <math.h>

typedef struct layer_norm {
    pith_norm_node base;
    struct row_statistics {
        float mean, scale;
    } * rows;
} layer_norm;

static pith_norm norm_of_row(const layer_norm *self, size_t row)
{
    pith_norm norm = self->base.norm;
    norm.mean = &self->rows[row].mean;
    norm.scale = &self->rows[row].scale;
    norm.shared = true;
    return norm;
}

static void forward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const layer_norm *self = context;
    const float count = (float)self->base.norm.count;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *x = pith_values_at(&self->base.node.in[0], row);
        const pith_norm norm = norm_of_row(self, row);
        /* The mean first, so that a large one does not swamp the variance. */
        struct row_statistics *s = &self->rows[row];
        *s = (struct row_statistics){0, 1};
        s->mean = pass->kernels->norm_sums(&norm, x, NULL, NULL, NULL).sum / count;
        const float variance = pass->kernels->norm_sums(&norm, x, NULL, NULL, NULL).product / count;
        s->scale = 1 / sqrtf(variance + PITH_NORM_EPSILON);
        pith_norm_forward_row(&self->base, pass, &norm, row);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, 3 * (size_t)PITH_COST_COPY, forward_rows, node);
}

static void backward_row(const pith_norm_node *base, const pith_pass *pass, size_t row, float *sums,
                         float *products)
{
    const pith_norm norm = norm_of_row((const layer_norm *)base, row);
    const pith_norm_totals totals =
        pass->kernels->norm_sums(&norm, pith_values_at(&base->node.in[0], row),
                                 pith_gradient_at(&base->node.out, row), sums, products);
    const float offset = totals.sum / (float)norm.count, slope = totals.product / (float)norm.count;
    pith_norm_backward_row(base, pass, &norm, &offset, &slope, row);
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_norm_node *base = (pith_norm_node *)node;
    pith_sum_norm_rows(base, pass, backward_row);
    pith_add_norm_gradients(base, pass);
}

static void prepare(pith_node *node, pith_builder *b)
{
    layer_norm *self = (layer_norm *)node;
    pith_prepare_norm(&self->base, b, PITH_BACKWARD);
    self->rows = pith_borrow(b, "statistics", pith_capacity(b, &node->out), sizeof *self->rows,
                             PITH_FORWARD | PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "layer_norm",
                                  .node_bytes = sizeof(layer_norm),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true,
                                  .fuses_activation = true};

pith_id pith_add_layer_norm(pith_draft *d, const char *name, pith_id input)
{
    return pith_add_norm(d, &kind, name, input);
}
