/* Inverted dropout. In training, each value is zeroed with probability p and the others are divided
 * by 1 - p. Otherwise the values pass unchanged. */
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

typedef struct dropout {
    pith_node node;
    uint8_t stream;
    pith_view mask; /* 0 or 1 / (1 - p) for each value; only a model that trains has it */
} dropout;

static void apply_mask(const dropout *self, const pith_pass *pass, size_t row, const float *x,
                       float *y)
{
    const size_t width = self->mask.width;
    pass->kernels->add_product(x, pith_values_at(&self->mask, row), memset(y, 0, width * sizeof *y),
                               width);
}

static void draw_masks(const dropout *self, const pith_pass *pass, span rows)
{
    const size_t width = self->mask.width;
    const float share = (float)pass->config->dropout, gain = 1 / (1 - share);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *mask = pith_values_at(&self->mask, row);
        for (size_t i = 0; i < width; i++)
            mask[i] = gain;
    }
    pass->kernels->drop(pith_pass_noise(pass, self->stream), (pass->first_row + rows.first) * width,
                        share, pith_some_rows(&self->mask, rows));
}

static void forward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const dropout *self = context;
    const pith_view *in = &self->node.in[0], *out = &self->node.out;
    if (pass->training)
        draw_masks(self, pass, rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        if (pass->training)
            apply_mask(self, pass, row, pith_values_at(in, row), pith_values_at(out, row));
        else
            memcpy(pith_values_at(out, row), pith_values_at(in, row), out->width * sizeof(float));
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, pass->training ? PITH_COST_EXP : PITH_COST_COPY, forward_rows,
                    node);
}

static void backward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const dropout *self = context;
    const pith_view *in = &self->node.in[0], *out = &self->node.out;
    if (!pass->training) {
        pith_copy_gradient(pass, out, 0, in, rows);
        return;
    }
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        apply_mask(self, pass, row, pith_gradient_at(out, row), pith_gradient_at(in, row));
        pith_clear_padding(pass->kernels, in, row);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, backward_rows, node);
}

static void prepare(pith_node *node, pith_builder *b)
{
    dropout *self = (dropout *)node;
    unsigned stream = PITH_STREAM_DROPOUT;
    for (pith_id earlier = 0; earlier < node->id; earlier++)
        stream += b->graph->ops[earlier].kind == node->kind;
    assert(stream <= UINT8_MAX);
    self->stream = (uint8_t)stream;
    if (!b->lowering->goal.train)
        return;
    self->mask = node->out;
    self->mask.values = pith_borrow(b, "mask", pith_capacity(b, &node->out),
                                    node->out.stride * sizeof(float), PITH_FORWARD | PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "dropout",
                                  .node_bytes = sizeof(dropout),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward};

pith_id pith_add_dropout(pith_draft *d, const char *name, pith_id input)
{
    return pith_add_op(d, &kind, name, input, PITH_NONE, d->values[input]);
}
