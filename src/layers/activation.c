/* ReLU, tanh and the sigmoid. Lowering usually fuses them into their neighbours; this code runs
 * where it cannot. */
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>

static void activate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        pass->kernels->activate(node->kind->activation, pith_values_at(&node->in[0], row),
                                pith_values_at(&node->out, row), node->out.width);
}

static void forward(pith_node *node, pith_pass *pass)
{
    size_t cost = node->kind->activation == PITH_RELU ? PITH_COST_COPY : PITH_COST_EXP;
    pith_share_rows(pass, &node->out, cost, activate, node);
}

static void differentiate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    if (node->in[0].gradient != node->out.gradient)
        pith_copy_gradient(pass, &node->out, 0, &node->in[0], rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        pass->kernels->chain(node->kind->activation, pith_values_at(&node->out, row),
                             pith_gradient_at(&node->in[0], row), node->out.width);
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, differentiate, node);
}

#define ACTIVATION(function, word)                                                                 \
    [function] = {.name = (word),                                                                  \
                  .forward = forward,                                                              \
                  .backward = backward,                                                            \
                  .backward_reads_output = true,                                                   \
                  .is_activation = true,                                                           \
                  .activation = (function)}

static const pith_op_kind kinds[] = {ACTIVATION(PITH_RELU, "relu"), ACTIVATION(PITH_TANH, "tanh"),
                                     ACTIVATION(PITH_SIGMOID, "sigmoid")};

pith_id pith_add_activation(pith_draft *d, pith_id input, pith_activation activation)
{
    assert((size_t)activation < COUNT_OF(kinds));
    const pith_op_kind *kind = &kinds[activation];
    pith_value output = d->values[input];
    output.skippable_zeros = activation == PITH_RELU;
    pith_name name = pith_format_name("%s.%s", pith_value_name(&d->graph, input), kind->name);
    return pith_add_op(d, kind, name.text, input, PITH_NONE, output);
}
