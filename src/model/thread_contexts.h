/* A context for each thread, so that in inference each can take whole passes. They never run with
 * the model's own context, and so reuse its memory. */
#ifndef PITH_MODEL_THREAD_CONTEXTS_H
#define PITH_MODEL_THREAD_CONTEXTS_H

#include "graph/builder.h"

typedef struct pith_thread_plan pith_thread_plan;

/* For the graph and the goal of `model`, and passes of at most `rows`. The caller frees it. NULL if
 * there is no memory. */
pith_thread_plan *pith_new_thread_plan(const pith_builder *model, size_t rows, size_t red_zone);

/* Adds [model->threads] contexts to the model's layout, after its own. NULL while measuring. */
pith_context *pith_lay_out_threads(pith_thread_plan *plan, pith_builder *model);

#endif
