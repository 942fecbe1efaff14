#include "likelihoods/row_loss.h"

#include <assert.h>

void pith_prepare_loss(pith_node *node, pith_builder *b)
{
    pith_loss_node *loss = (pith_loss_node *)node;
    assert(node->in[PITH_OUTPUTS].width == node->in[PITH_TARGETS].width);
    loss->panels = pith_cut_panels(b->kernels, node->in[PITH_TARGETS].width);
    if (pith_halves(loss->panels) > 1)
        loss->second_loss =
            pith_borrow(b, "half_loss", b->context.most_draw_rows, sizeof(float), PITH_FORWARD);
}

typedef struct scoring {
    const pith_loss_node *loss;
    pith_cost_fn cost;
} scoring;

static void score_half(void *context, pith_pass *pass, size_t half, span rows, unsigned worker)
{
    (void)worker;
    const scoring *s = context;
    const pith_node *node = &s->loss->node;
    const size_t width = node->in[PITH_TARGETS].width;
    span columns = pith_half(s->loss->panels, half);
    columns.count = min_size(columns.count, width - columns.first);
    float *losses = half ? s->loss->second_loss : pass->context->row_loss;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *targets = pith_values_at(&node->in[PITH_TARGETS], row) + columns.first;
        float *costs = pass->costs ? pass->costs + row * width + columns.first : NULL;
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows) {
            float *outputs = pith_values_at(&node->in[PITH_OUTPUTS], at) + columns.first;
            losses[at] = s->cost(node, pass, columns, outputs, targets, costs);
        }
    }
}

void pith_sum_row_losses(const pith_loss_node *loss, pith_pass *pass, size_t element_cost,
                         pith_cost_fn cost)
{
    size_t row_cost = mul_sizes(pith_half(loss->panels, 0).count * element_cost, pass->draws);
    pith_share_halves(pass, pith_halves(loss->panels), pass->rows, 1, row_cost, score_half,
                      &(scoring){loss, cost});
    if (loss->second_loss)
        pass->kernels->add_scaled(loss->second_loss, 1, pass->context->row_loss,
                                  pass->rows * pass->draws);
}
