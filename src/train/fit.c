/* Epochs: shuffling, schedules, held-out losses and the caller's callback. */
#include "base/error.h"
#include "base/hash.h"
#include "os/clock.h"
#include "train/train.h"

#include <inttypes.h>
#include <math.h>

typedef struct fitting {
    pith_model *model;
    pith_reader train_reader, test_reader;
    pith_selection train, validation, test; /* the last two may have no rows */
    pith_progress_fn progress;
    void *user;
    double seconds; /* of this epoch's steps */
    bool diverged;
} fitting;

/* Only for settings that neither the graph nor the arena depends on. */
static pith_status change_config(pith_model *model, const pith_config *changed, pith_error *error)
{
    PITH_TRY(pith_config_check(changed, error));
    model->weights->config = *changed;
    return PITH_OK;
}

pith_status pith_set_epochs(pith_model *model, uint32_t epochs, pith_error *error)
{
    pith_config changed = model->weights->config;
    changed.epochs = epochs;
    return change_config(model, &changed, error);
}

pith_status pith_set_lr(pith_model *model, double lr, pith_error *error)
{
    pith_config changed = model->weights->config;
    changed.lr = lr;
    return change_config(model, &changed, error);
}

pith_status pith_set_beta(pith_model *model, double beta, pith_error *error)
{
    pith_config changed = model->weights->config;
    const bool raised = beta > changed.beta;
    changed.beta = beta;
    PITH_TRY(change_config(model, &changed, error));
    /* A larger beta raises the objective, which must not be taken for divergence. */
    if (raised)
        model->trainer->state.first_objective = NAN;
    return PITH_OK;
}

/* The share of lr that is left after this many epochs. */
static double lr_share(const pith_config *c, double epochs)
{
    if (c->lr_schedule == PITH_COSINE)
        return (1 + cos(M_PI * epochs / c->epochs)) / 2;
    return c->lr_schedule == PITH_LINEAR_DECAY ? 1 - epochs / c->epochs : 1;
}

/* The next step's rate and beta, by how far the run is in steps. */
static pith_step schedule_step(const fitting *f)
{
    const pith_config *c = &f->model->weights->config;
    const pith_state *state = &f->model->trainer->state;
    size_t rows = f->train.rows.count, done = (size_t)state->rows_done;
    double epochs =
        state->epochs + (double)div_up(done, c->batch_size) / (double)div_up(rows, c->batch_size);
    return (pith_step){.reader = f->train.reader,
                       .rows = min_size(c->batch_size, rows - done),
                       .lr = c->lr * lr_share(c, epochs),
                       .beta = epochs < c->kl_warmup ? c->beta * epochs / c->kl_warmup : c->beta,
                       .update = true};
}

static void step_for_a_while(void *context)
{
    fitting *f = context;
    pith_model *model = f->model;
    pith_state *state = &model->trainer->state;
    const size_t rows = f->train.rows.count;
    const pith_permutation shuffle = pith_new_permutation(
        rows, (pith_noise){model->weights->config.seed, state->epochs, PITH_STREAM_SHUFFLE});
    const double deadline = pith_seconds() + PITH_POLL_SECONDS;
    do {
        pith_step step = schedule_step(f);
        for (size_t row = 0; row < step.rows; row++)
            model->context.picked[row] = pith_selected_row(
                &f->train, pith_permute(&shuffle, (size_t)state->rows_done + row));
        bool finite = pith_take_step(model, &step, &state->sums);
        state->rows_done += finite ? step.rows : 0;
        /* Judged on the whole epoch's mean, which one outlier cannot lift so far. */
        double limit = 1e4 + 100 * (fabs(state->first_objective) + model->weights->config.features);
        f->diverged = !finite || !(state->sums.objective < limit * (double)rows);
    } while (!f->diverged && state->rows_done < rows && pith_seconds() < deadline);
}

static pith_epoch epoch_so_far(const fitting *f)
{
    const pith_state *state = &f->model->trainer->state;
    pith_losses means = pith_mean_losses(state->sums, (double)state->rows_done);
    return (pith_epoch){state->epochs + 1,
                        (float)means.loss,
                        (float)means.reconstruction,
                        (float)means.kl,
                        NAN,
                        NAN,
                        NAN,
                        NAN,
                        (float)f->seconds};
}

static pith_status report(const fitting *f, pith_progress progress, pith_error *error)
{
    progress.rows = f->train.rows.count;
    progress.rows_done = progress.event == PITH_EVENT_EPOCH
                             ? progress.rows
                             : (size_t)f->model->trainer->state.rows_done;
    if (f->progress && !f->progress(&progress, f->user))
        return PITH_FAIL(error, PITH_STOPPED, "stopped by the progress callback");
    return PITH_OK;
}

static pith_status notify(void *context, const char *notice, pith_error *error)
{
    const fitting *f = context;
    return report(f, (pith_progress){PITH_EVENT_NOTICE, epoch_so_far(f), .notice = notice}, error);
}

static pith_status finish_epoch(fitting *f, pith_error *error)
{
    pith_model *model = f->model;
    pith_epoch epoch = epoch_so_far(f);
    pith_evaluation result = {.loss = NAN};
    if (f->test.rows.count) {
        PITH_TRY(pith_evaluate_selection(model, &f->test, 0, model->weights->config.seed, &result,
                                         error));
        epoch.test_loss = (float)result.loss;
        epoch.test_reconstruction = (float)result.reconstruction;
        epoch.test_kl = (float)result.kl;
    }
    if (f->validation.rows.count) {
        PITH_TRY(pith_evaluate_selection(model, &f->validation, 0, model->weights->config.seed,
                                         &result, error));
        epoch.validation_loss = (float)result.loss;
    }
    PITH_TRY(pith_watch_loss(model, f->validation.rows.count ? &f->validation : &f->test,
                             result.loss, error));
    model->trainer->state.epochs++;
    model->trainer->state.rows_done = 0;
    model->trainer->state.sums = (pith_losses){0};
    f->seconds = 0;
    pith_record_epoch(model, &epoch);
    return report(f, (pith_progress){.event = PITH_EVENT_EPOCH, .epoch = epoch}, error);
}

static pith_status run_epochs(fitting *f, pith_error *error)
{
    pith_model *model = f->model;
    const pith_state *state = &model->trainer->state;
    const size_t rows = f->train.rows.count;
    const bool together =
        pith_worth_threads(model, mul_sizes(rows, model->weights->config.samples), true);
    while (state->epochs < model->weights->config.epochs && !state->stopped_early) {
        if (state->rows_done < rows) {
            double start = pith_seconds();
            pith_team_run(&model->team, together, step_for_a_while, f);
            f->seconds += pith_seconds() - start;
        }
        if (f->diverged)
            return pith_diverged(model, error);
        if (state->rows_done < rows)
            PITH_TRY(report(f, (pith_progress){.epoch = epoch_so_far(f)}, error));
        else
            PITH_TRY(finish_epoch(f, error));
    }
    return PITH_OK;
}

uint32_t pith_fingerprint(const pith_data *data, float *scratch)
{
    uint64_t hash = data->rows;
    size_t samples = min_size(data->rows, 256);
    for (size_t i = 0; i < samples; i++) {
        pith_data_row(data, even_part(data->rows, samples, i).first, scratch);
        hash = pith_hash(scratch, data->features * sizeof *scratch, hash);
    }
    return (uint32_t)hash | 1;
}

/* Brings the state in line with this call's data and length, and says what is unusual. */
static pith_status take_over(fitting *f, uint32_t data, pith_error *error)
{
    const pith_config *c = &f->model->weights->config;
    pith_state *state = &f->model->trainer->state;
    bool other_data = state->fingerprint && state->fingerprint != data;
    bool replanned = state->planned_epochs && state->planned_epochs != c->epochs;
    state->fingerprint = data;
    state->planned_epochs = c->epochs;
    if (other_data || state->rows_done > f->train.rows.count) {
        /* Losses on the old data say nothing of the new. */
        pith_forget_derived(f->model);
        state->first_objective = NAN;
        state->rows_done = 0;
        state->sums = (pith_losses){0};
        PITH_TRY(notify(f, "this is not the data that the model was trained on so far", error));
    }
    if (replanned && c->lr_schedule != PITH_CONSTANT)
        PITH_TRY(notify(f,
                        "the cosine or linear schedule now spans another number of epochs, so the "
                        "learning rate jumps here",
                        error));
    if (c->kl_warmup > c->epochs)
        PITH_TRY(notify(f, "kl-warmup is longer than the run, so beta never takes its full value",
                        error));
    else if (c->kl_warmup > 0 && c->patience)
        PITH_TRY(notify(f, "patience starts counting when kl-warmup ends", error));
    return PITH_OK;
}

static pith_status fit_split(fitting *f, const pith_row_split *split, const pith_data *test,
                             uint32_t data_fingerprint, pith_error *error)
{
    pith_model *model = f->model;
    if (model->weights->config.patience && !split->held_out && !(test && test->rows))
        return PITH_FAIL(
            error, PITH_INVALID,
            "patience needs held-out rows to watch: set validation, or give test data");
    PITH_TRY(pith_open_training_data(model, &split->data, &f->train_reader, error));
    f->train = (pith_selection){&f->train_reader, split->order, {0, split->training}};
    f->validation = f->train;
    f->validation.rows = (span){split->training, split->held_out};
    if (test) {
        pith_error cause;
        pith_status status = pith_open_checked_data(model, test, &f->test_reader, &cause);
        if (status != PITH_OK)
            return PITH_FAIL(error, status, "test data: %.480s", cause.message);
        f->test = pith_all_rows(&f->test_reader);
    }
    const bool seen_before = model->trainer->state.fingerprint == data_fingerprint;
    PITH_TRY(take_over(f, data_fingerprint, error));
    if (!seen_before)
        PITH_TRY(pith_report_screening(model, &f->train_reader, split, notify, f, error));
    pith_use_best(model, false);
    pith_status status = run_epochs(f, error);
    pith_use_best(model, true);
    return status;
}

pith_status pith_fit(pith_model *model, const pith_data *train, const pith_data *test,
                     pith_progress_fn progress, void *user, pith_error *error)
{
    const pith_state *state = &model->trainer->state;
    pith_reader given;
    PITH_TRY(pith_open_data(model, train, &given, error));
    const uint32_t data = pith_fingerprint(train, model->context.target.values);
    if (state->fingerprint && state->fingerprint != data &&
        state->epochs >= model->weights->config.epochs)
        return PITH_FAIL(error, PITH_INVALID,
                         "the model has finished its %" PRIu32 " epochs on other data, so it would "
                         "learn nothing from this; raise epochs to go on training",
                         state->epochs);
    pith_row_split split;
    PITH_TRY(pith_split_rows(&model->weights->config, &given.data, &split, error));
    fitting f = {.model = model, .progress = progress, .user = user};
    pith_status status = fit_split(&f, &split, test, data, error);
    pith_split_free(&split);
    return status;
}
