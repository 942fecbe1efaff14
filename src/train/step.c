/* One training step, and the calls that take steps on the caller's batches. */
#include "base/error.h"
#include "model/centres.h"
#include "train/train.h"

#include <inttypes.h>
#include <math.h>

bool pith_take_step(pith_model *model, const pith_step *step, pith_losses *sums)
{
    const pith_config *c = &model->weights->config;
    pith_state *state = &model->trainer->state;
    pith_pass pass = pith_new_pass(model, step->reader);
    pass.rows = step->rows;
    pass.draws = c->samples;
    pass.training = pass.backward_follows = true;
    pass.uneven_weights = c->iwae;
    pass.binarize = c->binarize;
    pass.seed = c->seed;
    pass.step = state->steps;
    pass.draw_pitch = step->rows;
    pass.given_noise = step->noise;
    pith_run_forward(&pass, PITH_ENCODER, PITH_IMPUTER);
    pith_losses losses = pith_weigh_objective(&pass, step->beta);
    if (!isfinite(losses.loss + losses.objective))
        return false;

    if (step->update)
        pith_move_centres(&pass);
    uint64_t number = state->steps + 1;
    double warm = number < c->lr_warmup ? (double)number / c->lr_warmup : 1;
    pith_adam_step adam = pith_adam_factors(&(pith_adam_args){
        step->lr * warm, c->adam_beta1, c->adam_beta2, c->adam_epsilon, c->weight_decay, number});
    pass.adam = step->update ? &adam : NULL;
    pith_find_gradients(model, &pass);
    if (step->update) {
        pith_apply_gradients(model, &pass);
        if (state->steps++ == 0 || isnan(state->first_objective))
            state->first_objective = losses.objective / (double)step->rows;
        model->weights->calibration =
            (pith_calibration){.asked = model->weights->calibration.asked};
    }
    sums->loss += losses.loss;
    sums->reconstruction += losses.reconstruction;
    sums->kl += losses.kl;
    sums->objective += losses.objective;
    return true;
}

pith_losses pith_mean_losses(pith_losses sums, double rows)
{
    return (pith_losses){sums.loss / rows, sums.reconstruction / rows, sums.kl / rows,
                         sums.objective / rows};
}

pith_status pith_diverged(const pith_model *model, pith_error *error)
{
    return PITH_FAIL(error, PITH_DIVERGED,
                     "the loss diverged at step %" PRIu64
                     "; try an lr below %g, an lr-warmup, or scaling the data",
                     model->trainer->state.steps + 1, model->weights->config.lr);
}

typedef struct stepping {
    pith_model *model;
    pith_step step;
    pith_losses sums;
    bool finite;
} stepping;

static void step_in_order(void *context)
{
    stepping *s = context;
    const pith_data *data = &s->step.reader->data;
    for (size_t done = 0; s->finite && done < data->rows; done += s->step.rows) {
        s->step.rows = min_size(s->model->weights->config.batch_size, data->rows - done);
        for (size_t row = 0; row < s->step.rows; row++)
            s->model->context.picked[row] = pith_stored_row(data, done + row);
        s->finite = pith_take_step(s->model, &s->step, &s->sums);
    }
}

static pith_status run_steps(pith_model *model, const pith_data *batch, const float *noise,
                             bool update, pith_losses *losses, pith_error *error)
{
    const pith_config *c = &model->weights->config;
    pith_reader reader;
    PITH_TRY(pith_open_training_data(model, batch, &reader, error));
    if (update)
        pith_forget_derived(model);
    stepping s = {
        .model = model, .step = {&reader, 0, c->lr, c->beta, noise, update}, .finite = true};
    pith_team_run(&model->team, pith_worth_threads(model, mul_sizes(batch->rows, c->samples), true),
                  step_in_order, &s);
    if (!s.finite)
        return pith_diverged(model, error);
    if (losses)
        *losses = pith_mean_losses(s.sums, (double)batch->rows);
    return PITH_OK;
}

pith_status pith_train_step(pith_model *model, const pith_data *batch, pith_losses *losses,
                            pith_error *error)
{
    return run_steps(model, batch, NULL, true, losses, error);
}

pith_status pith_replay_step(pith_model *model, const pith_data *batch, const float *noise,
                             bool update, pith_losses *losses, pith_error *error)
{
    if (batch->rows > model->weights->config.batch_size)
        return PITH_FAIL(error, PITH_INVALID, "the batch has %zu rows; batch-size is %" PRIu32,
                         batch->rows, model->weights->config.batch_size);
    if (!update && !model->options.keep_gradients)
        return PITH_FAIL(error, PITH_INVALID, "a step without an update needs keep_gradients");
    return run_steps(model, batch, noise, update, losses, error);
}
