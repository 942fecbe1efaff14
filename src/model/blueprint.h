/* Describing, lowering and planning a model, and then building it in its arena. */
#ifndef PITH_MODEL_BLUEPRINT_H
#define PITH_MODEL_BLUEPRINT_H

#include "graph/builder.h"
#include "graph/draft.h"
#include "model/model.h"

/* What to build: a new model from `config`, or another context for the weights of `source`. */
typedef struct pith_recipe {
    const pith_config *config;
    void (*describe)(pith_draft *draft); /* NULL for pith_assemble */
    const pith_model *source;
    bool code_gradient;          /* backward passes are to give the gradient by the code */
    const pith_options *options; /* or NULL */
} pith_recipe;

typedef struct pith_blueprint {
    pith_recipe recipe;
    pith_options options; /* with the defaults resolved */
    pith_draft draft;     /* unused if there is a source */
    pith_lowering lowering;
    pith_builder builder; /* which points at the graph, and lists the buffers */
    pith_plan plan;
    struct pith_thread_plan *threads; /* NULL with one thread */
    size_t bytes;                     /* with room to align the arena */
} pith_blueprint;

pith_status pith_new_blueprint(pith_recipe recipe, pith_blueprint **print, pith_error *error);
void pith_free_blueprint(pith_blueprint *print);

/* A new model's parameters are all zero. Refuses one with more than `most_weights` of them before
 * it reserves their memory. */
pith_status pith_build(pith_recipe recipe, size_t most_weights, pith_model **model,
                       pith_error *error);

/* Frees the arena, or hands it back to its owner. The model lies within it. */
void pith_release_arena(pith_model *model);

#endif
