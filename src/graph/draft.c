#include "graph/draft.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

void pith_begin_draft(pith_draft *draft, const pith_config *config)
{
    draft->config = config;
    draft->overflowed = false;
    draft->graph = (pith_graph){.ops = draft->ops,
                                .values = draft->values,
                                .parameters = draft->parameters,
                                .tensors = draft->tensors,
                                .draw = PITH_NONE,
                                .preceding = PITH_NONE,
                                .sweeper = PITH_NONE,
                                .logits = PITH_NONE,
                                .centres = PITH_NONE,
                                .cells = PITH_NONE,
                                .predictions = PITH_NONE,
                                .prior = PITH_NONE};
}

void pith_end_section(pith_draft *draft, pith_section section)
{
    for (size_t later = section; later < PITH_SECTIONS; later++)
        draft->graph.section_ends[later] = draft->graph.op_count;
}

void pith_freeze_ops(pith_draft *draft, pith_id first, pith_id end)
{
    const pith_graph *g = &draft->graph;
    for (pith_id id = first; id < end; id++) {
        for (size_t i = 0; i < g->ops[id].parameter_count; i++)
            g->parameters[g->ops[id].parameters[i]].frozen = true;
    }
}

pith_name pith_format_name(const char *format, ...)
{
    pith_name name;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    assert(length < (int)sizeof name.text);
    (void)length;
    return name;
}

const char *pith_value_name(const pith_graph *graph, pith_id value)
{
    return graph->ops[graph->values[value].producer].name;
}

/* The index of a new entry in an array that holds *count of at most `capacity`. */
static pith_id append(pith_draft *draft, uint32_t *count, uint32_t capacity)
{
    if (*count < capacity)
        return (*count)++;
    draft->overflowed = true;
    return capacity - 1;
}

pith_id pith_add_op(pith_draft *draft, const struct pith_op_kind *kind, const char *name,
                    pith_id first_input, pith_id second_input, pith_value output)
{
    pith_graph *g = &draft->graph;
    pith_op op = {.kind = kind, .inputs = {first_input, second_input}, .output = PITH_NONE};
    snprintf(op.name, sizeof op.name, "%s", name);
    for (; op.input_count < PITH_MAX_INPUTS && op.inputs[op.input_count] != PITH_NONE;
         op.input_count++) {
        assert(op.inputs[op.input_count] < g->value_count);
        g->values[op.inputs[op.input_count]].readers++;
    }
    const pith_id id = append(draft, &g->op_count, PITH_MAX_OPS);
    if (output.width) {
        output.producer = id;
        output.readers = 0;
        op.output = append(draft, &g->value_count, PITH_MAX_OPS);
        g->values[op.output] = output;
    }
    g->ops[id] = op;
    return op.output;
}

static pith_op *last_op(pith_draft *draft)
{
    assert(draft->graph.op_count > 0);
    return &draft->ops[draft->graph.op_count - 1];
}

void pith_use_parameter(pith_draft *draft, pith_id parameter)
{
    pith_op *op = last_op(draft);
    op->parameters[append(draft, &op->parameter_count, PITH_MAX_OP_PARAMETERS)] = parameter;
    draft->parameters[parameter].users++;
}

pith_id pith_add_parameter(pith_draft *draft, const char *part, size_t depth, size_t width)
{
    pith_parameter parameter = {.depth = depth, .width = width};
    snprintf(parameter.name, sizeof parameter.name, "%s.%s", last_op(draft)->name, part);
    const pith_id id = append(draft, &draft->graph.parameter_count, PITH_MAX_PARAMETERS);
    draft->parameters[id] = parameter;
    pith_use_parameter(draft, id);
    return id;
}

void pith_add_tensor(pith_draft *draft, const char *owner, const char *part, pith_tensor tensor)
{
    const pith_parameter *parameter = &draft->parameters[tensor.parameter];
    assert(tensor.columns.first + tensor.columns.count <= parameter->width);
    snprintf(tensor.info.name, sizeof tensor.info.name, "%s.%s", owner, part);
    tensor.info.count = mul_sizes(parameter->depth, tensor.columns.count);
    draft->tensors[append(draft, &draft->graph.tensor_count, PITH_MAX_TENSORS)] = tensor;
}

void pith_add_statistic(pith_draft *draft, const char *part, size_t width)
{
    const pith_id id = pith_add_parameter(draft, part, 1, width);
    draft->parameters[id].frozen = true;
    pith_add_tensor(draft, last_op(draft)->name, part, pith_vector_tensor(id, (span){0, width}, 0));
}

pith_tensor pith_vector_tensor(pith_id parameter, span columns, size_t fan_in)
{
    return (pith_tensor){.info = {.rank = 1, .shape = {columns.count}, .count = columns.count},
                         .parameter = parameter,
                         .columns = columns,
                         .period = columns.count,
                         .column_step = 1,
                         .fan_in = fan_in};
}

pith_tensor pith_matrix_tensor(const pith_draft *draft, pith_id parameter, size_t fan_in)
{
    const pith_parameter *p = &draft->parameters[parameter];
    pith_tensor tensor = pith_vector_tensor(parameter, (span){0, p->width}, fan_in);
    tensor.info = (pith_tensor_info){.rank = 2, .shape = {p->depth, p->width}};
    tensor.row_step = p->width;
    return tensor;
}

pith_tensor pith_linear_tensor(const pith_draft *draft, pith_id parameter, span columns,
                               size_t fan_in)
{
    const size_t inputs = draft->parameters[parameter].depth;
    pith_tensor tensor = pith_vector_tensor(parameter, columns, fan_in);
    tensor.info = (pith_tensor_info){.rank = 2, .shape = {columns.count, inputs}};
    tensor.row_step = 1;
    tensor.column_step = inputs;
    return tensor;
}
