/* Two values side by side. */
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

static void join_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)pass, (void)worker;
    const pith_node *node = context;
    const pith_view *first = &node->in[0], *second = &node->in[1];
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *joined = pith_values_at(&node->out, row);
        memcpy(joined, pith_values_at(first, row), first->width * sizeof *joined);
        memcpy(joined + first->width, pith_values_at(second, row), second->width * sizeof *joined);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, join_rows, node);
}

static void split_gradient(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    for (size_t i = 0, column = 0; i < 2; column += node->in[i++].width) {
        if (node->in[i].gradient)
            pith_copy_gradient(pass, &node->out, column, &node->in[i], rows);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, split_gradient, node);
}

static const pith_op_kind kind = {.name = "concatenate", .forward = forward, .backward = backward};

pith_id pith_add_concatenation(pith_draft *d, const char *name, pith_id first, pith_id second)
{
    const pith_value *a = &d->values[first], *b = &d->values[second];
    assert(a->per_draw == b->per_draw);
    return pith_add_op(d, &kind, name, first, second,
                       (pith_value){.width = add_sizes(a->width, b->width),
                                    .per_draw = a->per_draw,
                                    .skippable_zeros = a->skippable_zeros && b->skippable_zeros});
}
