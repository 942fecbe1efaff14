/* Early stopping keeps two sets of weights: the best epoch's and the last step's. One is in use and
 * the other is spare; only this file knows which. */
#include "model/model.h"

#include <string.h>

void pith_keep_best(pith_model *model, bool imputer)
{
    const pith_graph *g = &model->weights->graph;
    const pith_id border = pith_section_start(g, PITH_IMPUTER);
    for (const pith_op *op = g->ops + (imputer ? border : 0);
         op < g->ops + (imputer ? g->op_count : border); op++) {
        for (const pith_id *id = op->parameters; id < op->parameters + op->parameter_count; id++) {
            const pith_matrix *m = &model->weights->matrices[*id];
            memcpy(model->trainer->slots[*id].spare, m->trained.weights,
                   pith_matrix_floats(m) * sizeof(float));
        }
    }
}

static bool has_two_sets(const pith_trainer *trainer)
{
    return trainer->slots && trainer->state.best_epoch;
}

bool pith_use_best(pith_model *model, bool best)
{
    pith_trainer *trainer = model->trainer;
    const bool was_best = !trainer->last_in_use;
    trainer->last_in_use = !best;
    if (best == was_best || !has_two_sets(trainer))
        return was_best;
    for (pith_id id = 0; id < model->weights->graph.parameter_count; id++) {
        const pith_matrix *m = &model->weights->matrices[id];
        float *spare = trainer->slots[id].spare;
        for (size_t at = 0, count = pith_matrix_floats(m); at < count; at++) {
            float weight = m->trained.weights[at];
            m->trained.weights[at] = spare[at];
            spare[at] = weight;
        }
    }
    return was_best;
}

float *pith_weights_array(const pith_model *model, pith_id parameter, bool best)
{
    const pith_trainer *trainer = model->trainer;
    return has_two_sets(trainer) && best == trainer->last_in_use
               ? trainer->slots[parameter].spare
               : model->weights->matrices[parameter].trained.weights;
}
