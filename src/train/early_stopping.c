/* Keeps the weights of the epoch with the least held-out loss. */
#include "train/train.h"

#include <math.h>
#include <string.h>

void pith_watch_loss(pith_model *model, double loss)
{
    pith_state *state = &model->state;
    /* During KL warm-up the objective is another, so patience starts after it. */
    if (!model->config.patience || state->epochs < model->config.kl_warmup)
        return;
    if (state->best_epoch && !(loss < state->best_loss)) {
        state->stopped_early = state->epochs - state->best_epoch >= model->config.patience;
    } else if (isfinite(loss)) {
        state->best_epoch = state->epochs;
        state->best_loss = loss;
        for (size_t i = 0; i < model->graph.matrix_count; i++) {
            const pith_matrix *m = &model->graph.matrices[i];
            memcpy(m->spare, m->trained.weights, pith_matrix_floats(m) * sizeof(float));
        }
    }
}

void pith_use_best(pith_model *model, bool best)
{
    if (!model->state.best_epoch || best == model->best_in_use)
        return;
    model->best_in_use = best;
    for (size_t i = 0; i < model->graph.matrix_count; i++) {
        const pith_matrix *m = &model->graph.matrices[i];
        for (size_t at = 0, count = pith_matrix_floats(m); at < count; at++) {
            float weight = m->trained.weights[at];
            m->trained.weights[at] = m->spare[at];
            m->spare[at] = weight;
        }
    }
}
