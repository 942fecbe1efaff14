/* The list of a file's tensors. */
#include "file/contents.h"

#include "model/builder.h"

/* The usual costs, then the scales. */
static pith_stored per_feature(const pith_model *model, size_t index)
{
    pith_scales scales = model->scales;
    const pith_scale_array array = pith_scale_array_at(&scales, index ? index - 1 : 0);
    size_t features = model->config.features;
    pith_matrix vector = {.depth = 1, .width = features, .panels = {features, 1, 1}};
    pith_stored stored = {.layout = pith_vector_parameter(vector, (span){0, features}, 0),
                          .array = index ? *array.values : model->usual_cost,
                          .finite = true};
    snprintf(stored.name, sizeof stored.name, index ? "pith.scaling.%s" : "pith.score.%s",
             index ? array.name : "usual_cost");
    return stored;
}

bool pith_stored_at(const pith_model *model, bool with_optimiser, size_t index, pith_stored *stored)
{
    enum { BEST, MEAN, SQUARE, LAST };
    static const char *const prefixes[] = {"", "pith.adam.mean.", "pith.adam.square.",
                                           "pith.last."};
    const bool two_sets = with_optimiser && model->state.best_epoch;
    const size_t parameters = model->graph.parameter_count;
    const size_t listed = parameters * (two_sets ? 4 : with_optimiser ? 3 : 1);
    if (index >= listed + 1 + pith_scale_array_count(model->scales.robust))
        return false;
    if (index >= listed) {
        *stored = per_feature(model, index - listed);
        return true;
    }
    const size_t part = index / parameters;
    const pith_parameter *p = &model->graph.parameters[index % parameters];
    const pith_trainable *t = &p->matrix.trained;
    const bool best_is_spare = two_sets && !model->best_in_use;
    float *const arrays[] = {[BEST] = best_is_spare ? p->matrix.spare : t->weights,
                             [MEAN] = t->mean,
                             [SQUARE] = t->square,
                             [LAST] = best_is_spare ? t->weights : p->matrix.spare};
    *stored = (pith_stored){.layout = *p, .array = arrays[part], .finite = part != SQUARE};
    snprintf(stored->name, sizeof stored->name, "%s%s", prefixes[part], p->info.name);
    return true;
}
