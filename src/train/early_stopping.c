/* Keeps the weights of the epoch with the least held-out loss. */
#include "base/error.h"
#include "train/train.h"

#include <math.h>

static void run_imputer(const pith_model *model, pith_pass *pass, void *context)
{
    (void)context;
    pass->seed = model->weights->config.seed;
    pass->step = PITH_EVALUATION_STEP;
    for (size_t row = 0; pass->config->classes && row < pass->rows; row++)
        pass->context->labels[row] = pass->reader->data.labels[pass->context->picked[row]];
    pith_run_forward(pass, PITH_IMPUTER, PITH_IMPUTER);
}

static void add_losses(const pith_model *model, pith_pass *pass, void *sum)
{
    (void)model;
    for (size_t row = 0; row < pass->rows; row++)
        *(double *)sum += pass->context->per_row[row];
}

pith_status pith_watch_loss(pith_model *model, const pith_selection *rows, double loss,
                            pith_error *error)
{
    pith_state *state = &model->trainer->state;
    const pith_config *c = &model->weights->config;
    const uint32_t epoch = state->epochs + 1;
    /* During KL warm-up the objective is another, so patience starts after it. */
    if (!c->patience || epoch < c->kl_warmup || !(state->best_epoch || isfinite(loss)))
        return PITH_OK;
    double imputer_loss = 0;
    if (c->imputer_width)
        PITH_TRY(pith_for_batches(
            model, rows,
            (pith_batch_job){.run = run_imputer, .collect = add_losses, .context = &imputer_loss},
            error));
    if (!state->best_epoch || !(imputer_loss >= state->best_imputer_loss)) {
        state->best_imputer_loss = imputer_loss;
        pith_keep_best(model, true);
    }
    if (state->best_epoch && !(loss < state->best_loss)) {
        state->stopped_early = epoch - state->best_epoch >= c->patience;
    } else if (isfinite(loss)) {
        state->best_epoch = epoch;
        state->best_loss = loss;
        pith_keep_best(model, false);
    }
    return PITH_OK;
}
