/* The imputer's inputs, layers and loss. A row of inputs is
 *
 *   [categories] and [levels] slots; then for each number: its value or else its linear prediction,
 *   1 if it is visible, and its place between KNOTS evenly spaced knots. */
#include "graph/builder.h"
#include "graph/share.h"
#include "imputer/imputer.h"
#include "layers/layers.h"

#include <string.h>

enum {
    KNOTS = 8,
    LEAST_KNOTTED = 128, /* units; a narrower network is for few rows, which knots would overfit */
    QUIET_START = 100    /* times the output's fan-in, so that it starts at the linear prediction */
};
#define LAST_KNOT 2.5F
enum { PREDICTIONS, CELLS }; /* the loss's inputs */

static size_t inputs_to_a_number(const pith_config *c)
{
    return c->imputer_width >= LEAST_KNOTTED ? 2 + KNOTS : 2;
}

static void share_between_knots(float value, float *knots)
{
    const float place = fminf(fmaxf((value + LAST_KNOT) / (2 * LAST_KNOT), 0), 1) * (KNOTS - 1);
    const size_t below = min_size((size_t)place, KNOTS - 2);
    knots[below + 1] = place - (float)below;
    knots[below] = 1 - knots[below + 1];
}

static void encode_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_view *out = context;
    const pith_config *config = pass->config;
    const size_t each = inputs_to_a_number(config);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *slots = memset(pith_values_at(out, row), 0, out->width * sizeof *slots);
        float *number = slots + config->categories + config->levels;
        const pith_cell *cell = pith_cells_at(pass, row);
        for (size_t j = 0; j < config->features; j++, cell++) {
            const pith_coding *c = &pass->codebook->columns[j];
            const bool visible = pith_is_visible(*cell);
            if (visible && cell->slot >= 0)
                slots[(c->has_words ? 0 : config->categories) + c->first + (size_t)cell->slot] = 1;
            if (c->has_words)
                continue;
            number[0] = visible ? pith_as_input(cell->value) : cell->centre;
            number[1] = visible;
            if (visible && each > 2)
                share_between_knots(cell->value, number + 2);
            number += each;
        }
    }
}

static void encode(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, encode_rows, &node->out);
}

static const pith_op_kind inputs_kind = {.name = "cell_inputs", .forward = encode};

/* The cost of the hidden cells that have a value, over the root of how many are hidden. Without
 * that, the rows that hide few would hardly count. */
static float row_loss(const pith_pass *pass, size_t row, float *gradient)
{
    const pith_cell *cells = pith_cells_at(pass, row);
    float hidden = 0, loss = 0;
    for (size_t j = 0; j < pass->config->features; j++)
        hidden += cells[j].hidden;
    const float weight = 1 / sqrtf(hidden);
    for (size_t j = 0; j < pass->config->features; j++) {
        if (cells[j].hidden == 0 || isnan(cells[j].value))
            continue;
        const pith_head head = pith_head_of(pass, row, j);
        loss += pith_head_cost(&head, weight, gradient ? gradient + head.first : NULL);
    }
    return weight * loss;
}

typedef struct loss_node {
    pith_node node;
    float *gradients; /* shaped like the predictions: the forward pass finds them */
} loss_node;

static void find_losses(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const loss_node *self = context;
    const size_t stride = self->node.in[PREDICTIONS].stride;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *gradient = self->gradients && pass->backward_follows
                              ? memset(self->gradients + row * stride, 0, stride * sizeof *gradient)
                              : NULL;
        pass->context->per_row[row] = row_loss(pass, row, gradient);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->in[PREDICTIONS], PITH_COST_EXP, find_losses, node);
    for (size_t row = 0; row < pass->rows; row++)
        pass->penalty += pass->context->per_row[row];
}

static void copy_gradients(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)pass, (void)worker;
    const loss_node *self = context;
    const pith_view *in = &self->node.in[PREDICTIONS];
    memcpy(pith_gradient_at(in, rows.first), self->gradients + rows.first * in->stride,
           rows.count * in->stride * sizeof(float));
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->in[PREDICTIONS], PITH_COST_COPY, copy_gradients, node);
}

static void prepare(pith_node *node, pith_builder *b)
{
    const pith_view *in = &node->in[PREDICTIONS];
    if (node->lowered.backward_in != PITH_NONE)
        ((loss_node *)node)->gradients =
            pith_borrow(b, "gradients", pith_capacity(b, in), in->stride * sizeof(float),
                        PITH_FORWARD | PITH_BACKWARD);
}

static const pith_op_kind loss_kind = {.name = "imputer_loss",
                                       .node_bytes = sizeof(loss_node),
                                       .prepare = prepare,
                                       .forward = forward,
                                       .backward = backward};

void pith_add_imputer(pith_draft *d)
{
    const pith_config *c = d->config;
    pith_graph *g = &d->graph;
    const size_t inputs =
        (size_t)c->categories + c->levels + inputs_to_a_number(c) * pith_number_columns(c);
    g->cells = pith_add_cells(d);
    pith_id x = pith_add_op(d, &inputs_kind, "imputer.inputs", g->cells, PITH_NONE,
                            (pith_value){.width = inputs, .skippable_zeros = true});
    if (c->classes)
        x = pith_add_concatenation(d, "imputer.condition", x,
                                   pith_add_labels(d, "imputer.labels", false));
    for (unsigned i = 1; i <= c->imputer_depth; i++)
        x = pith_add_activation(
            d, pith_add_dense(d, pith_format_name("imputer.fc%u", i).text, x, c->imputer_width),
            PITH_RELU);
    g->predictions = pith_add_dense(d, "imputer.output", x, pith_head_outputs(c));
    for (pith_id id = g->tensor_count - 2; id < g->tensor_count; id++)
        d->tensors[id].fan_in *= QUIET_START;
    pith_add_op(d, &loss_kind, "imputer.loss", g->predictions, g->cells, (pith_value){0});
}

void pith_predict_cells(pith_pass *pass)
{
    pass->cells_given = true;
    pith_run_ops(pass, pith_section_start(pass->graph, PITH_IMPUTER), pass->graph->op_count - 1);
}
