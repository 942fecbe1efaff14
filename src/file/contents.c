/* The list of a file's tensors. */
#include "file/contents.h"

#include "graph/draft.h"

#include <stdio.h>

/* The usual costs, then the scales. */
static pith_stored per_feature(const pith_model *model, size_t index)
{
    pith_scales scales = model->weights->scales;
    const pith_scale_array array = pith_scale_array_at(&scales, index ? index - 1 : 0);
    size_t features = model->weights->config.features;
    pith_matrix vector = {.depth = 1, .width = features, .panels = pith_one_panel(features)};
    pith_stored stored = {.layout = pith_vector_tensor(PITH_NONE, (span){0, features}, 0),
                          .matrix = vector,
                          .array = index ? *array.values : model->weights->usual_cost,
                          .finite = true};
    snprintf(stored.name, sizeof stored.name, index ? "pith.scaling.%s" : "pith.score.%s",
             index ? array.name : "usual_cost");
    return stored;
}

/* The file holds up to four copies of each of the model's tensors. */
typedef enum copy { BEST, MEAN, SQUARE, LAST, COPIES } copy;

/* NULL if the model has no such copy. */
static float *array_of(const pith_model *model, copy which, pith_id parameter)
{
    const pith_trainer *trainer = model->trainer;
    if (which == MEAN || which == SQUARE)
        return which == MEAN ? trainer->slots[parameter].mean : trainer->slots[parameter].square;
    if (which == LAST && !trainer->state.best_epoch)
        return NULL;
    return pith_weights_array(model, parameter, which == BEST);
}

bool pith_stored_at(const pith_model *model, bool with_optimiser, size_t index, pith_stored *stored)
{
    static const char *const prefixes[] = {"", "pith.adam.mean.", "pith.adam.square.",
                                           "pith.last."};
    const pith_graph *graph = &model->weights->graph;
    for (copy which = BEST; which < (with_optimiser ? COPIES : BEST + 1); which++) {
        for (const pith_tensor *t = graph->tensors; t < graph->tensors + graph->tensor_count; t++) {
            float *array = array_of(model, which, t->parameter);
            if (!array || index-- > 0)
                continue;
            *stored = (pith_stored){.layout = *t,
                                    .matrix = model->weights->matrices[t->parameter],
                                    .array = array,
                                    .finite = which != SQUARE};
            snprintf(stored->name, sizeof stored->name, "%s%s", prefixes[which], t->info.name);
            return true;
        }
    }
    if (index >= 1 + pith_scale_array_count(model->weights->scales.robust))
        return false;
    *stored = per_feature(model, index);
    return true;
}
