/* What a model would be, without building it: its size, its buffers and its operations. */
#include "base/error.h"
#include "model/blueprint.h"

#include <stdio.h>

static pith_status measure(pith_recipe recipe, size_t *bytes, pith_error *error)
{
    pith_blueprint *print;
    PITH_TRY(pith_new_blueprint(recipe, &print, error));
    *bytes = print->bytes;
    pith_free_blueprint(print);
    return PITH_OK;
}

pith_status pith_arena_bytes(const pith_config *config, const pith_options *options, size_t *bytes,
                             pith_error *error)
{
    return measure((pith_recipe){.config = config, .options = options}, bytes, error);
}

pith_status pith_share_bytes(const pith_model *model, const pith_options *options, size_t *bytes,
                             pith_error *error)
{
    return measure((pith_recipe){.source = model, .options = options}, bytes, error);
}

pith_status pith_arena_layout(const pith_config *config, const pith_options *options,
                              void (*visit)(const pith_buffer_info *buffer, void *user), void *user,
                              pith_error *error)
{
    pith_blueprint *print;
    PITH_TRY(
        pith_new_blueprint((pith_recipe){.config = config, .options = options}, &print, error));
    const pith_builder *b = &print->builder;
    for (size_t i = print->plan.lowest; i < b->buffer_count; i = b->buffers[i].next) {
        const pith_lifetime *life = &b->buffers[i];
        const bool persistent = life->last == PITH_PERSISTENT;
        const char *part = b->names[i].part;
        char name[80];
        snprintf(name, sizeof name, "%s%s%s", b->names[i].owner, part ? "." : "", part ? part : "");
        visit(&(pith_buffer_info){name, life->offset, life->bytes, persistent, life->first,
                                  persistent ? 0 : life->last},
              user);
    }
    pith_free_blueprint(print);
    return PITH_OK;
}

static const char *name_of(const pith_graph *graph, pith_id op)
{
    return op == PITH_NONE ? NULL : graph->ops[op].name;
}

pith_status pith_list_operations(const pith_config *config, const pith_options *options,
                                 void (*visit)(const pith_operation_info *operation, void *user),
                                 void *user, pith_error *error)
{
    static const char *const words[] = {[PITH_UPDATE_FROZEN] = "frozen",
                                        [PITH_UPDATE_FUSED] = "fused",
                                        [PITH_UPDATE_STORED] = "stored",
                                        [PITH_UPDATE_MASKED] = "masked"};
    pith_blueprint *print;
    PITH_TRY(
        pith_new_blueprint((pith_recipe){.config = config, .options = options}, &print, error));
    const pith_graph *g = print->builder.graph;
    for (pith_id id = 0; id < g->op_count; id++) {
        const pith_op *op = &g->ops[id];
        const char *inputs[PITH_MAX_INPUTS];
        const char *parameters[PITH_MAX_OP_PARAMETERS], *updates[PITH_MAX_OP_PARAMETERS];
        for (size_t i = 0; i < op->input_count; i++)
            inputs[i] = pith_value_name(g, op->inputs[i]);
        for (size_t i = 0; i < op->parameter_count; i++) {
            parameters[i] = g->parameters[op->parameters[i]].name;
            updates[i] = words[print->lowering.updates[op->parameters[i]]];
        }
        visit(
            &(pith_operation_info){.name = op->name,
                                   .kind = op->kind->name,
                                   .width =
                                       op->output == PITH_NONE ? 0 : g->values[op->output].width,
                                   .input_count = op->input_count,
                                   .inputs = inputs,
                                   .parameter_count = op->parameter_count,
                                   .parameters = parameters,
                                   .updates = updates,
                                   .forward_in = name_of(g, print->lowering.ops[id].forward_in),
                                   .backward_in = name_of(g, print->lowering.ops[id].backward_in)},
            user);
    }
    pith_free_blueprint(print);
    return PITH_OK;
}
