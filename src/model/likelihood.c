/* What the likelihoods share: going over the output so that each thread scores the half of the
 * columns that it has just computed. */
#include "model/likelihood.h"

typedef struct scoring {
    pith_panels panels;
    pith_cost_fn cost;
    void *context;
} scoring;

static void score_half(void *context, pith_pass *pass, size_t half, span rows, unsigned worker)
{
    (void)worker;
    const scoring *s = context;
    const pith_graph *g = pass->graph;
    const size_t width = g->target.width;
    span columns = pith_half(s->panels, half);
    columns.count = min_size(columns.count, width - columns.first);
    float *losses = g->row_loss + half * g->most_draw_rows;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *targets = pith_values_at(&g->target, row) + columns.first;
        float *costs = pass->costs ? pass->costs + row * width + columns.first : NULL;
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            losses[at] = s->cost(s->context, pass, columns,
                                 pith_values_at(&g->output, at) + columns.first, targets, costs);
    }
}

void pith_score_output(pith_pass *pass, size_t element_cost, pith_cost_fn cost, void *context)
{
    const pith_graph *g = pass->graph;
    scoring s = {pith_cut_panels(pass->kernels, g->target.width), cost, context};
    size_t row_cost = mul_sizes(pith_half(s.panels, 0).count * element_cost, pass->draws);
    pith_share_halves(pass, pith_halves(s.panels), pass->rows, 1, row_cost, score_half, &s);
    if (pith_halves(s.panels) > 1)
        pass->kernels->add_scaled(g->row_loss + g->most_draw_rows, 1, g->row_loss,
                                  pass->rows * pass->draws);
}
