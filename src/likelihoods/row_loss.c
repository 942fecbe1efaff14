#include "likelihoods/row_loss.h"

#include <assert.h>

typedef struct scoring {
    const pith_node *node;
    pith_cost_fn cost;
} scoring;

static void score_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const scoring *s = context;
    const pith_view *outputs = &s->node->in[PITH_OUTPUTS], *targets = &s->node->in[PITH_TARGETS];
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *costs = pass->costs ? pass->costs + row * targets->width : NULL;
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            pass->context->row_loss[at] = s->cost(s->node, pass, pith_values_at(outputs, at),
                                                  pith_values_at(targets, row), costs);
    }
}

void pith_sum_row_losses(const pith_node *node, pith_pass *pass, size_t element_cost,
                         pith_cost_fn cost)
{
    const size_t width = node->in[PITH_TARGETS].width;
    assert(node->in[PITH_OUTPUTS].width == width);
    pith_share_out(pass, pass->rows, 1, mul_sizes(width * element_cost, pass->draws), score_rows,
                   &(scoring){node, cost});
}
