/* From a lowered graph to a context: buffers for the values, and a node for each operation. */
#include "graph/builder.h"

#include <assert.h>
#include <string.h>

static struct pith_storage *storage_of(pith_builder *b, pith_id value)
{
    return &b->storage[b->lowering->values[value].storage];
}

static size_t view_bytes(const pith_builder *b, const pith_view *view)
{
    return mul_sizes(mul_sizes(pith_capacity(b, view), view->stride), sizeof(float));
}

static void add_storage(pith_builder *b, pith_id id)
{
    const pith_value *value = &b->graph->values[id];
    const pith_lowered_value *lowered = &b->lowering->values[id];
    const char *owner = b->graph->ops[value->producer].name;
    struct pith_storage *s = &b->storage[id];
    s->view = (pith_view){.width = value->width,
                          .stride = pith_row_stride(value->width),
                          .per_draw = value->per_draw};
    s->view.values = pith_add_buffer(b, owner, "output", view_bytes(b, &s->view), &s->values);
    if (lowered->gradient_in_place) {
        s->view.gradient = s->view.values;
        s->gradient = s->values;
    } else if (lowered->needs_gradient) {
        s->view.gradient =
            pith_add_buffer(b, owner, "gradient", view_bytes(b, &s->view), &s->gradient);
    }
}

/* The operation being prepared uses a value in the forward pass, and any gradient of it in the
 * backward pass. */
static pith_view use_value(pith_builder *b, pith_id value, bool read_backward)
{
    const struct pith_storage *s = storage_of(b, value);
    pith_touch(b, s->values, read_backward ? PITH_FORWARD | PITH_BACKWARD : PITH_FORWARD);
    if (b->lowering->values[value].needs_gradient)
        pith_touch(b, s->gradient, PITH_BACKWARD);
    return s->view;
}

static void connect(pith_builder *b, const pith_op *op, pith_node *node)
{
    for (size_t i = 0; i < op->parameter_count; i++)
        node->updates[i] = b->lowering->updates[op->parameters[i]];
    for (size_t i = 0; i < op->input_count; i++) {
        bool read = op->kind->backward_reads_inputs || node->lowered.derivatives[i] != PITH_LINEAR;
        pith_view *in = &node->in[i];
        *in = use_value(b, op->inputs[i], read);
        if (node->lowered.flows[i] == PITH_FLOW_ACCUMULATE) {
            node->totals[i] = in->gradient;
            in->gradient = pith_borrow(b, "input_gradient", view_bytes(b, in), 1, PITH_BACKWARD);
        }
    }
    if (op->output != PITH_NONE)
        node->out = use_value(b, op->output, op->kind->backward_reads_output);
}

static pith_node *add_node(pith_builder *b, pith_id id)
{
    const pith_op *op = &b->graph->ops[id];
    const pith_lowered_op *lowered = &b->lowering->ops[id];
    if (lowered->forward_in != id && lowered->backward_in != id)
        return NULL;
    union {
        pith_node node;
        max_align_t alignment;
        char bytes[PITH_MAX_NODE_BYTES];
    } stand_in; /* for the node, while measuring */
    const size_t bytes = max_size(op->kind->node_bytes, sizeof(pith_node));
    assert(bytes <= sizeof stand_in);
    pith_node *kept = pith_keep(b, op->name, "node", 1, bytes);
    pith_node *node = kept ? kept : memset(&stand_in, 0, sizeof stand_in);
    *node = (pith_node){.kind = op->kind, .id = id, .lowered = *lowered};
    b->op = id;
    connect(b, op, node);
    if (op->kind->prepare)
        op->kind->prepare(node, b);
    return kept;
}

/* Evaluation runs the encoder once and the rest many times, so what the encoder hands on must last
 * through the forward pass; and through the backward pass, if that leads to the code. */
static void keep_encoder_results(pith_builder *b)
{
    const pith_graph *g = b->graph;
    const pith_id encoder_end = g->section_ends[PITH_ENCODER];
    const unsigned last = (b->lowering->goal.code_gradient ? 2 : 1) * g->op_count - 1;
    for (const pith_op *op = g->ops + encoder_end; op < g->ops + g->op_count; op++) {
        for (size_t i = 0; i < op->input_count; i++) {
            if (g->values[op->inputs[i]].producer < encoder_end)
                pith_extend_life(b, storage_of(b, op->inputs[i])->values, last);
        }
    }
}

/* A buffer that lasts from the start of a forward pass until the backward pass. */
static void *for_forward(pith_builder *b, const char *part, size_t count, size_t size)
{
    size_t buffer;
    void *memory = pith_add_buffer(b, "pass", part, mul_sizes(count, size), &buffer);
    pith_extend_life(b, buffer, 0);
    pith_extend_life(b, buffer, b->graph->op_count - 1);
    return memory;
}

static void add_pass_arrays(pith_builder *b)
{
    pith_context *c = &b->context;
    const size_t units = b->config->latent;
    c->picked = pith_keep(b, "pass", "picked", c->most_rows, sizeof *c->picked);
    c->labels = pith_keep(b, "pass", "labels", c->most_rows, sizeof *c->labels);
    c->row_loss = for_forward(b, "row_loss", c->most_draw_rows, sizeof(float));
    c->log_ratio = pith_keep(b, "pass", "log_ratio", c->most_draw_rows, sizeof(float));
    const size_t kls = mul_sizes(c->most_rows, units);
    const bool stays_zero =
        b->graph->section_ends[PITH_LATENT] == pith_section_start(b->graph, PITH_LATENT);
    c->kl = stays_zero ? pith_keep(b, "pass", "kl", kls, sizeof(float))
                       : for_forward(b, "kl", kls, sizeof(float));
    if (b->graph->prior != PITH_NONE)
        c->ratio_terms =
            for_forward(b, "ratio_terms", mul_sizes(c->most_draw_rows, units), sizeof(float));
    c->row_weight = pith_keep(b, "pass", "row_weight", c->most_draw_rows, sizeof(float));
    c->kl_weight = pith_keep(b, "pass", "kl_weight", units, sizeof(float));
    c->batch_kl = pith_keep(b, "sums", "batch_kl", units, sizeof(float));
    c->per_unit = pith_keep(b, "sums", "per_unit", units, 3 * sizeof(double));
    c->per_row = for_forward(b, "per_row", c->most_rows, 3 * sizeof(double));
}

void pith_lay_out_context(pith_builder *b, size_t most_rows, size_t most_draw_rows)
{
    const pith_graph *g = b->graph;
    pith_context *c = &b->context;
    *c = (pith_context){.most_rows = most_rows, .most_draw_rows = most_draw_rows};
    add_pass_arrays(b);
    for (pith_id value = 0; value < g->value_count; value++) {
        if (b->lowering->values[value].storage == value)
            add_storage(b, value);
    }
    c->nodes = pith_keep(b, "pass", "nodes", g->op_count, sizeof(pith_node *));
    for (pith_id id = 0; id < g->op_count; id++) {
        pith_node *node = add_node(b, id);
        if (c->nodes)
            c->nodes[id] = node;
    }
    keep_encoder_results(b);
    if (b->lowering->goal.code_gradient)
        pith_extend_life(b, storage_of(b, g->draw)->gradient, 2 * g->op_count - 1);
    if (g->draw != PITH_NONE)
        c->draw = storage_of(b, g->draw)->view;
    if (g->preceding != PITH_NONE)
        c->preceding = storage_of(b, g->preceding)->view;
    if (g->logits != PITH_NONE)
        c->logits = storage_of(b, g->logits)->view;
    if (g->cells != PITH_NONE) {
        c->cells = storage_of(b, g->cells)->view;
        c->predictions = storage_of(b, g->predictions)->view;
    }
    c->target = storage_of(b, g->target)->view;
    c->posterior = storage_of(b, g->posterior)->view;
    c->code = storage_of(b, g->code)->view;
    c->output = storage_of(b, g->output)->view;
}
