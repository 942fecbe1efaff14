/* The Bernoulli likelihood. One pass gives the loss and turns the logits into their gradient. */
#include "model/nodes.h"

static void score_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)context, (void)worker;
    const pith_graph *g = pass->graph;
    const size_t width = g->target.width;
    const float weight = pass->config->iwae ? 1 : 1 / (float)pass->draws;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *costs = pass->costs ? pass->costs + row * width : NULL;
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows) {
            float *logits = pith_values_at(&g->output, at);
            g->row_loss[at] =
                pass->kernels->bernoulli_loss(logits, pith_values_at(&g->target, row), weight,
                                              pass->training ? logits : NULL, costs, width);
        }
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    size_t cost = mul_sizes(pass->graph->target.width * PITH_COST_EXP, pass->draws);
    pith_share_out(pass, pass->rows, 1, cost, score_rows, node);
}

static void weigh_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)context, (void)worker;
    const pith_graph *g = pass->graph;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows) {
            float *gradient = pith_gradient_at(&g->output, at);
            pass->kernels->scale(gradient, g->row_weight[at], gradient, g->output.width);
        }
    }
}

/* Importance weights are known only when every draw's loss is. */
static void backward(pith_node *node, pith_pass *pass)
{
    size_t cost = mul_sizes(pass->graph->target.width * PITH_COST_COPY, pass->draws);
    pith_share_out(pass, pass->rows, 1, cost, weigh_rows, node);
}

void pith_add_bernoulli(pith_builder *b)
{
    pith_node node = {forward, b->config->iwae ? backward : NULL};
    pith_add_node(b, "likelihood", &node, sizeof node);
}
