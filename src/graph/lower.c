#include "graph/lower.h"

#include "graph/node.h"

#include <assert.h>

static pith_update choose_update(const pith_op *op, const pith_parameter *parameter, pith_goal goal)
{
    if (!goal.train || parameter->frozen)
        return PITH_UPDATE_FROZEN;
    if (parameter->mask)
        return PITH_UPDATE_MASKED;
    /* With a second user the gradient would be incomplete, and the weights changed too early. */
    bool fusable = op->kind->fuses_adam && parameter->users == 1;
    return fusable && !goal.store_gradients && !goal.no_fusion ? PITH_UPDATE_FUSED
                                                               : PITH_UPDATE_STORED;
}

/* Going forward: an operation has a backward pass if it has a trained parameter or an input that
 * needs a gradient, and then its output needs one too. */
static void find_gradients(const pith_graph *g, pith_lowering *l)
{
    for (pith_id id = 0; id < g->op_count; id++) {
        const pith_op *op = &g->ops[id];
        bool needed = false;
        for (size_t i = 0; i < op->parameter_count; i++) {
            pith_id parameter = op->parameters[i];
            l->updates[parameter] = choose_update(op, &g->parameters[parameter], l->goal);
            needed |= l->updates[parameter] != PITH_UPDATE_FROZEN;
        }
        for (size_t i = 0; i < op->input_count; i++)
            needed |= l->values[op->inputs[i]].needs_gradient;
        assert(!needed || op->kind->backward);
        l->ops[id] = (pith_lowered_op){
            .forward_in = id, .backward_in = needed ? id : PITH_NONE, .activation = PITH_LINEAR};
        for (size_t i = 0; i < PITH_MAX_INPUTS; i++)
            l->ops[id].derivatives[i] = PITH_LINEAR;
        if (op->output != PITH_NONE)
            l->values[op->output] = (pith_lowered_value){
                .storage = op->output,
                .needs_gradient = needed || (l->goal.code_gradient && op->output == g->draw)};
    }
}

/* Going backward: the first reader of a value writes its gradient, and the others add to it. */
static void order_writers(const pith_graph *g, pith_lowering *l)
{
    for (pith_id id = g->op_count; id-- > 0;) {
        const pith_op *op = &g->ops[id];
        /* A value that nothing reads would leave its producer without a gradient. */
        assert(op->output == PITH_NONE || g->values[op->output].readers > 0);
        for (size_t i = 0; i < op->input_count; i++) {
            pith_lowered_value *input = &l->values[op->inputs[i]];
            if (!input->needs_gradient)
                continue;
            input->sparse_gradient |= op->kind->is_activation && op->kind->activation == PITH_RELU;
            l->ops[id].flows[i] = input->writers++ ? PITH_FLOW_ACCUMULATE : PITH_FLOW_WRITE;
            if (l->ops[id].flows[i] == PITH_FLOW_WRITE)
                input->first_writer = id;
        }
    }
}

/* Whether a value's only reader may destroy it. */
static bool is_disposable(const pith_graph *g, pith_id value)
{
    const pith_value *v = &g->values[value];
    return v->readers == 1 && !g->ops[v->producer].kind->backward_reads_output &&
           value != g->target && value != g->posterior && value != g->code;
}

/* An activation works in place. Its producer then applies it, and its one reader applies its
 * derivative, if they can. */
static void fuse_activation(const pith_graph *g, pith_lowering *l, pith_id id)
{
    const pith_op *op = &g->ops[id];
    const pith_id producer = g->values[op->inputs[0]].producer;
    pith_lowered_value *output = &l->values[op->output];
    output->storage = l->values[op->inputs[0]].storage;
    if (g->ops[producer].kind->fuses_activation) {
        l->ops[producer].activation = op->kind->activation;
        l->ops[id].forward_in = producer;
    }
    if (l->ops[id].backward_in == PITH_NONE || output->writers != 1)
        return;
    const pith_op *reader = &g->ops[output->first_writer];
    for (size_t i = 0; reader->kind->fuses_derivative && i < reader->input_count; i++) {
        if (reader->inputs[i] == op->output) {
            l->ops[output->first_writer].derivatives[i] = op->kind->activation;
            l->ops[id].backward_in = output->first_writer;
        }
    }
}

static void fuse(const pith_graph *g, pith_lowering *l)
{
    for (pith_id id = 0; id < g->op_count; id++) {
        const pith_op *op = &g->ops[id];
        if (op->input_count == 0 || !is_disposable(g, op->inputs[0]))
            continue;
        if (op->kind->is_activation)
            fuse_activation(g, l, id);
        else if (op->kind->fuses_gradient && l->ops[id].flows[0] == PITH_FLOW_WRITE)
            l->values[op->inputs[0]].gradient_in_place = true;
    }
}

void pith_lower(const pith_graph *graph, pith_goal goal, pith_lowering *lowering)
{
    lowering->goal = goal;
    find_gradients(graph, lowering);
    order_writers(graph, lowering);
    if (!goal.no_fusion)
        fuse(graph, lowering);
}
