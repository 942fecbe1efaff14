#include "model/thread_contexts.h"

#include <stdlib.h>

enum {
    WIDEST_FLOATS = 128 << 10, /* in a pass's widest value, unless that leaves too few rows: */
    FEWEST_ROWS = 64
};

struct pith_thread_plan {
    pith_lowering lowering;
    pith_builder builder;
    size_t rows, red_zone;
    size_t kept_bytes, scratch_bytes; /* of one context */
};

pith_thread_plan *pith_new_thread_plan(const pith_builder *model, size_t rows, size_t red_zone)
{
    pith_thread_plan *plan = malloc(sizeof *plan);
    if (!plan)
        return NULL;
    pith_goal goal = model->lowering->goal;
    goal.train = goal.store_gradients = false;
    pith_lower(model->graph, goal, &plan->lowering);
    pith_builder *b = &plan->builder;
    b->config = model->config;
    b->graph = model->graph;
    b->kernels = model->kernels;
    b->lowering = &plan->lowering;
    b->threads = 1;
    size_t widest = 1;
    for (pith_id value = 0; value < b->graph->value_count; value++)
        widest = max_size(widest, b->graph->values[value].width);
    plan->rows = min_size(rows, max_size(WIDEST_FLOATS / widest, FEWEST_ROWS));
    plan->red_zone = red_zone;
    return plan;
}

static void lay_out_one(pith_thread_plan *plan, char *kept, char *scratch)
{
    pith_builder *b = &plan->builder;
    pith_begin_layout(b, scratch);
    b->kept.apart = true;
    b->kept.start = kept;
    b->kept.bytes = 0;
    pith_lay_out_context(b, plan->rows, plan->rows);
}

pith_context *pith_lay_out_threads(pith_thread_plan *plan, pith_builder *model)
{
    pith_builder *b = &plan->builder;
    for (pith_id id = 0; id < b->graph->parameter_count; id++) {
        b->matrices[id] = model->matrices[id];
        b->matrices[id].trained.mean = b->matrices[id].trained.square = NULL;
        b->matrices[id].gradient = NULL;
    }
    if (!model->arena) {
        lay_out_one(plan, NULL, NULL);
        model->overflowed |= b->overflowed;
        plan->kept_bytes = b->kept.bytes;
        plan->scratch_bytes = round_up(
            pith_plan_arena(b->buffers, b->buffer_count, plan->red_zone).bytes, PITH_ALIGNMENT);
    }
    const size_t count = model->threads;
    pith_context *contexts = pith_keep(model, "threads", "contexts", count, sizeof *contexts);
    char *kept = pith_keep(model, "threads", "nodes", count, plan->kept_bytes);
    size_t buffer;
    char *scratch =
        pith_add_buffer(model, "threads", "passes", mul_sizes(count, plan->scratch_bytes), &buffer);
    pith_extend_life(model, buffer, 2 * b->graph->op_count); /* a stage after all others */
    for (size_t i = 0; contexts && i < count; i++) {
        lay_out_one(plan, kept + i * plan->kept_bytes, scratch + i * plan->scratch_bytes);
        contexts[i] = b->context;
    }
    return contexts;
}
