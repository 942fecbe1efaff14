/* The last columns of each row, once for each of its draws. */
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

static void repeat_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const size_t width = node->out.width, first = node->in[0].width - width;
    for (size_t at = rows.first; at < rows.first + rows.count; at++)
        memcpy(pith_values_at(&node->out, at),
               pith_values_at(&node->in[0], at % pass->rows) + first, width * sizeof(float));
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, repeat_rows, node);
}

static void add_up_draws(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const pith_view *in = &node->in[0], *out = &node->out;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *sum = memset(pith_gradient_at(in, row), 0, in->stride * sizeof *sum);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            pass->kernels->add_scaled(pith_gradient_at(out, at), 1, sum + in->width - out->width,
                                      out->width);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->in[0], pass->draws * PITH_COST_COPY, add_up_draws, node);
}

static const pith_op_kind kind = {.name = "repeat", .forward = forward, .backward = backward};

pith_id pith_add_repetition(pith_draft *d, const char *name, pith_id input, size_t width)
{
    assert(!d->values[input].per_draw && width <= d->values[input].width);
    return pith_add_op(d, &kind, name, input, PITH_NONE,
                       (pith_value){.width = width, .per_draw = true});
}
