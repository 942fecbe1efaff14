#include "model/builder.h"

#include <stdio.h>
#include <string.h>

/* Node i runs forward at stage i, and backward at LAST_STAGE - i until the nodes are counted. */
enum { LAST_STAGE = 2 * PITH_MAX_NODES + 1, END_OF_FORWARD = PITH_MAX_NODES };

static void extend(pith_builder *b, size_t buffer, unsigned stage)
{
    pith_lifetime *life = &b->buffers[buffer];
    life->first = stage < life->first ? stage : life->first;
    life->last = stage > life->last ? stage : life->last;
}

static void touch(pith_builder *b, size_t buffer, unsigned stages)
{
    unsigned node = (unsigned)b->graph.node_count;
    if (stages & PITH_FORWARD)
        extend(b, buffer, node);
    if (stages & PITH_ALL_FORWARD)
        extend(b, buffer, END_OF_FORWARD);
    if (stages & PITH_BACKWARD && !b->options->inference_only)
        extend(b, buffer, LAST_STAGE - node);
}

static void *add_buffer(pith_builder *b, const char *owner, const char *part, size_t bytes)
{
    size_t index = b->buffer_count++;
    pith_lifetime *buffer = &b->buffers[index];
    buffer->bytes = bytes;
    buffer->first = PITH_PERSISTENT;
    buffer->last = 0;
    snprintf(b->names[index], sizeof b->names[index], "%s.%s", owner, part);
    return b->arena ? b->arena + buffer->offset : NULL;
}

void *pith_keep(pith_builder *b, const char *owner, const char *part, size_t count, size_t size)
{
    void *memory = add_buffer(b, owner, part, mul_sizes(count, size));
    extend(b, b->buffer_count - 1, 0);
    extend(b, b->buffer_count - 1, PITH_PERSISTENT);
    return memory ? memset(memory, 0, count * size) : NULL;
}

static void *keep_copy(pith_builder *b, const char *owner, const char *part, const void *items,
                       size_t count, size_t size)
{
    void *memory = pith_keep(b, owner, part, count, size);
    return memory ? memcpy(memory, items, count * size) : NULL;
}

void *pith_borrow(pith_builder *b, const char *owner, const char *part, size_t count, size_t size,
                  unsigned stages)
{
    if (stages == PITH_BACKWARD && b->options->inference_only)
        return NULL;
    void *memory = add_buffer(b, owner, part, mul_sizes(count, size));
    touch(b, b->buffer_count - 1, stages);
    return memory;
}

size_t pith_capacity(const pith_builder *b, const pith_tensor *tensor)
{
    return tensor->per_draw ? b->graph.most_draw_rows : b->graph.most_rows;
}

size_t pith_row_stride(size_t width)
{
    size_t lines = div_up(width, PITH_LINE);
    return mul_sizes(lines > 4 ? lines | 1 : lines, PITH_LINE);
}

pith_tensor pith_new_tensor(pith_builder *b, const char *owner, pith_tensor like, bool in_place)
{
    pith_tensor t = like;
    t.stride = pith_row_stride(t.width);
    size_t floats = mul_sizes(pith_capacity(b, &t), t.stride);
    t.values_buffer = t.gradient_buffer = b->buffer_count;
    t.values = pith_borrow(b, owner, "output", floats, sizeof(float),
                           in_place ? PITH_FORWARD | PITH_BACKWARD : PITH_FORWARD);
    t.gradient = in_place ? t.values : NULL;
    if (!in_place && !t.from_data && !b->options->inference_only) {
        t.gradient_buffer = b->buffer_count;
        t.gradient = pith_borrow(b, owner, "gradient", floats, sizeof(float), PITH_BACKWARD);
    }
    return t;
}

pith_tensor pith_layer_output(pith_builder *b, const pith_layer *layer, const pith_tensor *input)
{
    pith_tensor like = {
        .width = layer->width, .activation = layer->activation, .per_draw = input->per_draw};
    return pith_new_tensor(b, layer->name, like, layer->is_output);
}

void pith_use(pith_builder *b, const pith_tensor *tensor, unsigned stages)
{
    touch(b, tensor->values_buffer, stages);
    if (!tensor->from_data)
        touch(b, tensor->gradient_buffer, PITH_BACKWARD);
}

pith_matrix pith_new_matrix(pith_builder *b, const char *owner, const char *part, size_t depth,
                            size_t width, bool stored)
{
    pith_matrix m = {.depth = depth, .width = width, .panels = pith_cut_panels(b->kernels, width)};
    size_t floats = mul_sizes(depth, m.panels.padded);
    char name[48];
    snprintf(name, sizeof name, "%s.%s", owner, part);
    m.trained.weights = pith_keep(b, owner, part, floats, sizeof(float));
    if (!b->options->inference_only) {
        m.trained.mean = pith_keep(b, name, "adam_mean", floats, sizeof(float));
        m.trained.square = pith_keep(b, name, "adam_square", floats, sizeof(float));
        if (stored || b->options->keep_gradients)
            m.gradient = pith_keep(b, name, "gradient", floats, sizeof(float));
        if (b->config->patience)
            m.spare = pith_keep(b, name, "best", floats, sizeof(float));
    }
    b->matrices[b->graph.matrix_count++] = m;
    return m;
}

void pith_name_parameter(pith_builder *b, const char *owner, const char *part,
                         pith_parameter parameter)
{
    snprintf(parameter.info.name, sizeof parameter.info.name, "%s.%s", owner, part);
    parameter.info.count = mul_sizes(parameter.matrix.depth, parameter.columns.count);
    b->parameters[b->graph.parameter_count++] = parameter;
}

pith_parameter pith_vector_parameter(pith_matrix matrix, span columns, size_t fan_in)
{
    return (pith_parameter){.info = {.rank = 1, .shape = {columns.count}, .count = columns.count},
                            .matrix = matrix,
                            .columns = columns,
                            .period = columns.count,
                            .column_step = 1,
                            .fan_in = fan_in};
}

void pith_add_node(pith_builder *b, const char *owner, const pith_node *node, size_t size)
{
    b->nodes[b->graph.node_count++] = keep_copy(b, owner, "node", node, 1, size);
}

void pith_begin_graph(pith_builder *b, char *arena)
{
    b->arena = arena;
    b->graph = (pith_graph){0};
    b->buffer_count = 0;
}

static unsigned counted_stage(unsigned stage, unsigned nodes)
{
    if (stage == END_OF_FORWARD)
        return nodes - 1;
    return stage < END_OF_FORWARD || stage == PITH_PERSISTENT
               ? stage
               : 2 * nodes - 1 - (LAST_STAGE - stage);
}

void pith_end_graph(pith_builder *b)
{
    pith_graph *g = &b->graph;
    g->nodes = keep_copy(b, "graph", "nodes", b->nodes, g->node_count, sizeof(pith_node *));
    g->matrices =
        keep_copy(b, "graph", "matrices", b->matrices, g->matrix_count, sizeof *g->matrices);
    g->parameters = keep_copy(b, "graph", "parameters", b->parameters, g->parameter_count,
                              sizeof *g->parameters);
    for (size_t i = 0; i < b->buffer_count; i++) {
        pith_lifetime *life = &b->buffers[i];
        bool apart = b->options->separate_buffers;
        life->first = apart ? 0 : counted_stage(life->first, (unsigned)g->node_count);
        life->last = apart ? PITH_PERSISTENT : counted_stage(life->last, (unsigned)g->node_count);
    }
}
