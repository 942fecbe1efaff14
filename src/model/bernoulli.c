/* The Bernoulli likelihood. One pass gives the loss and turns the logits into their gradient. */
#include "model/likelihood.h"
#include "model/nodes.h"

static float cost(void *context, const pith_pass *pass, span columns, float *logits,
                  const float *targets, float *costs)
{
    (void)context;
    float weight = pass->config->iwae ? 1 : 1 / (float)pass->draws;
    return pass->kernels->bernoulli_loss(logits, targets, weight, pass->training ? logits : NULL,
                                         costs, columns.count);
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_score_output(pass, PITH_COST_EXP, cost, node);
}

static void weigh_columns(void *context, pith_pass *pass, span columns, unsigned worker)
{
    (void)context, (void)worker;
    const pith_graph *g = pass->graph;
    for (size_t at = 0; at < pass->rows * pass->draws; at++) {
        float *gradient = pith_gradient_at(&g->output, at) + columns.first;
        pass->kernels->scale(gradient, g->row_weight[at], gradient, columns.count);
    }
}

/* Importance weights are known only when every draw's loss is. */
static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_out(pass, pass->graph->output.width, PITH_LINE,
                   pass->rows * pass->draws * PITH_COST_COPY, weigh_columns, node);
}

void pith_add_bernoulli(pith_builder *b)
{
    pith_node node = {forward, b->config->iwae ? backward : NULL};
    pith_add_node(b, "likelihood", &node, sizeof node);
}
