#include "cli/checkpoint.h"
#include "cli/columns.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/paths.h"
#include "cli/progress.h"
#include "cli/setup.h"
#include "cli/signals.h"
#include "cli/threshold.h"
#include "os/clock.h"

typedef struct training {
    cli_job *job;
    progress_view view;

    checkpoint checkpoint;
    double saved_at;
    bool saved; /* the checkpoint holds this run, or the one it resumes */
    bool warned_of_collapse, announced;
} training;

static pith_info info_of(const cli_job *job)
{
    pith_info info;
    pith_get_info(job->model, &info);
    return info;
}

static const pith_data *test_rows(const cli_job *job)
{
    return job->other ? &job->other->data : NULL;
}

/* Every save has a threshold, so `score` works however the run ends. */
static pith_status save(training *run, const char *path, pith_error *error)
{
    cli_job *job = run->job;
    if (pith_calibrate_fitted(job->model, &job->data->data, test_rows(job), false_alarms_asked(job),
                              error) != PITH_OK)
        say("warning: saving without an anomaly threshold: %s", error->message);
    pith_status status = pith_save(job->model, path, error);
    run->saved |= status == PITH_OK;
    run->saved_at = pith_seconds();
    return status;
}

static void watch_for_collapse(training *run, const pith_epoch *epoch)
{
    pith_finding finding;
    if (run->warned_of_collapse || !pith_check_collapse(run->job->model, epoch, &finding))
        return;
    say("warning: %s. %s %s", finding.title, finding.evidence, finding.remedy);
    run->warned_of_collapse = true;
}

static bool on_progress(const pith_progress *progress, void *user)
{
    training *run = user;
    if (!run->announced && !run->checkpoint.resumes)
        announce_types(run->job->model);
    run->announced = true;
    if (progress->event == PITH_EVENT_NOTICE) {
        notice("%s", progress->notice);
        return true;
    }
    show_progress(&run->view, progress);
    if (progress->event == PITH_EVENT_EPOCH)
        watch_for_collapse(run, &progress->epoch);
    if (stop_signal())
        return false;
    pith_error error;
    bool due = pith_seconds() - run->saved_at >= run->job->flags[FLAG_SAVE_EVERY].real;
    bool streamed = !run->checkpoint.aside; /* a stream takes one model, at the end */
    if (due && !streamed && save(run, run->checkpoint.path, &error) != PITH_OK)
        say("warning: %s; training goes on", error.message);
    return true;
}

static pith_status prepare(cli_job *job, const checkpoint *c)
{
    pith_config config;
    PITH_TRY(set_up_training(job, c, &config));
    if (c->resumes) {
        notice("resuming %s with %u of %u epochs done", c->path, info_of(job).epochs,
               config.epochs);
    } else {
        PITH_TRY(create_model(job, &config));
    }
    return PITH_OK;
}

static void print_result(const cli_job *job)
{
    pith_info info = info_of(job);
    if (info.stopped_early)
        notice("stopped early: no better loss in %u epochs", pith_get_config(job->model)->patience);
    if (!job->data->shape.width || job->flags[FLAG_FALSE_ALARMS].given)
        explain_threshold(job->model);
    size_t count;
    const pith_epoch *history = pith_history(job->model, &count);
    if (job->flags[FLAG_JSON].given || count == 0 || is_standard_output(job->output))
        return;
    while (info.best_epoch && count > 1 && history[count - 1].epoch > info.best_epoch)
        count--;
    const pith_epoch *kept = &history[count - 1];
    printf("saved %s at epoch %u%s: %s\n", job->output, kept->epoch,
           kept->epoch == info.best_epoch ? ", the best" : "", describe_losses(kept).text);
}

static void explain_stop(const training *run)
{
    const cli_job *job = run->job;
    const checkpoint *c = &run->checkpoint;
    notice("stopped with %u of %u epochs done, and saved %s%s", info_of(job).epochs,
           run->view.epochs, c->path, c->aside ? "; --resume continues it" : "");
    if (c->path == c->aside)
        notice("%s stays as it was until this run is finished", job->output);
}

/* Sets `finished` once MODEL holds the finished model. */
static pith_status fit_and_save(training *run, bool *finished)
{
    cli_job *job = run->job;
    pith_status status =
        pith_fit(job->model, &job->data->data, test_rows(job), on_progress, run, job->error);
    clear_status();
    if (status == PITH_DIVERGED && run->saved)
        say("%s keeps this run's last good model", run->checkpoint.path);
    if (status != PITH_OK && status != PITH_STOPPED)
        return status;
    if (!is_finished(job->model)) {
        PITH_TRY(save(run, run->checkpoint.path, job->error));
        explain_stop(run);
        return status;
    }
    PITH_TRY(save(run, job->output, job->error));
    *finished = true;
    print_result(job);
    return status;
}

static pith_status train(cli_job *job)
{
    training run = {.job = job};
    PITH_TRY(find_checkpoint(job, &run.checkpoint));
    PITH_TRY(prepare(job, &run.checkpoint));
    run.view = (progress_view){.epochs = pith_get_config(job->model)->epochs,
                               .json = job->flags[FLAG_JSON].given};
    run.saved_at = pith_seconds();
    run.saved = run.checkpoint.resumes;

    signals_defer();
    PITH_TRY(begin_checkpoint(job, &run.checkpoint));
    bool finished = false;
    pith_status status = fit_and_save(&run, &finished);
    end_checkpoint(&run.checkpoint, finished);
    return status;
}

const cli_command train_command = {
    .name = "train",
    .bit = TRAIN,
    .operands = "DATA",
    .flags = " -o MODEL",
    .summary = "train a model on images or a table",
    .details =
        "Trains, and saves MODEL at the end, on Ctrl-C, SIGTERM or SIGHUP, and about every 30 "
        "seconds. A run that is to replace MODEL is kept in MODEL.unfinished until it is finished. "
        "The defaults in brackets are those for images. A table is standardised, "
        "and gets a Gaussian likelihood and sizes and a training length that suit it; the "
        "first line of output says which. Flags override each.",
    .example = "pith train mnist -o model.safetensors",
    .run = train,
};
