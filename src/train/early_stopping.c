/* Keeps the weights of the epoch with the least held-out loss. */
#include "train/train.h"

#include <math.h>

void pith_watch_loss(pith_model *model, double loss)
{
    pith_state *state = &model->trainer->state;
    /* During KL warm-up the objective is another, so patience starts after it. */
    if (!model->weights->config.patience || state->epochs < model->weights->config.kl_warmup)
        return;
    if (state->best_epoch && !(loss < state->best_loss)) {
        state->stopped_early = state->epochs - state->best_epoch >= model->weights->config.patience;
    } else if (isfinite(loss)) {
        state->best_epoch = state->epochs;
        state->best_loss = loss;
        pith_keep_best(model);
    }
}
