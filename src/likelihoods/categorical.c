#include "likelihoods/categorical.h"

#include "graph/share.h"
#include "likelihoods/row_loss.h"
#include "schema/codebook.h"

#include <string.h>

size_t pith_largest(const float *values, size_t count)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++)
        largest = values[i] > values[largest] ? i : largest;
    return largest;
}

float pith_softmax(const pith_kernels *kernels, const float *logits, size_t count, float *shares)
{
    float most = logits[0], sum = 0;
    for (size_t i = 1; i < count; i++)
        most = logits[i] > most ? logits[i] : most;
    for (size_t i = 0; i < count; i++)
        shares[i] = logits[i] - most;
    kernels->exp(shares, shares, count);
    for (size_t i = 0; i < count; i++)
        sum += shares[i];
    kernels->scale(shares, 1 / sum, shares, count);
    return most + logf(sum);
}

/* Returns the loss of one draw. Unless NULL, `gradient` and `costs` are written and added to. */
static float draw_loss(const pith_node *node, const pith_pass *pass, size_t at, float *gradient,
                       float *costs)
{
    const float *logits = pith_values_at(&node->in[PITH_OUTPUTS], at);
    const float *cells = pith_values_at(&node->in[PITH_TARGETS], at % pass->rows);
    float loss = 0, shares[PITH_MAX_CATEGORIES + 1];
    for (size_t j = 0; j < node->in[PITH_TARGETS].width; j++) {
        const pith_coding *c = &pass->codebook->columns[j];
        if (!c->has_words || isnan(cells[j]))
            continue;
        const size_t slot = pith_category_slot(c, cells[j]);
        const float cost = pith_softmax(pass->kernels, logits + c->first, c->count, shares) -
                           logits[c->first + slot];
        loss += cost;
        shares[slot]--;
        if (costs)
            costs[j] += cost;
        if (gradient)
            pass->kernels->scale(shares, pass->context->row_weight[at], gradient + c->first,
                                 c->count);
    }
    return loss;
}

static void add_losses(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *costs = pass->costs ? pass->costs + row * pass->config->features : NULL;
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            pass->context->row_loss[at] += draw_loss(context, pass, at, NULL, costs);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_out(pass, pass->rows, 1, node->in[PITH_OUTPUTS].width * pass->draws * PITH_COST_EXP,
                   add_losses, node);
}

static void differentiate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const pith_view *logits = &node->in[PITH_OUTPUTS];
    for (size_t at = rows.first; at < rows.first + rows.count; at++)
        draw_loss(node, pass, at,
                  memset(pith_gradient_at(logits, at), 0, logits->stride * sizeof(float)), NULL);
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->in[PITH_OUTPUTS], PITH_COST_EXP, differentiate, node);
}

static const pith_op_kind kind = {.name = "softmax_loss",
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

void pith_add_categorical_loss(pith_draft *d, pith_id logits, pith_id targets)
{
    pith_add_op(d, &kind, "likelihood.categories", logits, targets, (pith_value){0});
}

void pith_choose_categories(const pith_pass *pass, size_t row, float *values)
{
    for (size_t j = 0; pass->config->categories && j < pass->config->features; j++) {
        const pith_coding *c = &pass->codebook->columns[j];
        if (c->has_words) /* the last slot is for the rare ones, which have no name */
            values[j] = (float)pith_largest(pith_values_at(&pass->context->logits, row) + c->first,
                                            c->count - 1);
    }
}
