/* The sum of two values. */
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

static void add_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *sum = pith_values_at(&node->out, row);
        memcpy(sum, pith_values_at(&node->in[0], row), node->out.width * sizeof *sum);
        pass->kernels->add_scaled(pith_values_at(&node->in[1], row), 1, sum, node->out.width);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, add_rows, node);
}

static void copy_gradients(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    for (size_t i = 0; i < 2; i++) {
        if (node->in[i].gradient)
            pith_copy_gradient(pass, &node->out, 0, &node->in[i], rows);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, copy_gradients, node);
}

static const pith_op_kind kind = {.name = "add", .forward = forward, .backward = backward};

pith_id pith_add_sum(pith_draft *d, const char *name, pith_id first, pith_id second)
{
    pith_value output = d->values[first];
    assert(output.width == d->values[second].width);
    assert(output.per_draw == d->values[second].per_draw);
    output.skippable_zeros = false; /* two terms may cancel, and still need the gradient */
    return pith_add_op(d, &kind, name, first, second, output);
}
