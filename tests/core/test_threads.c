/* Results do not depend on the number of threads, and threads leave no trace on the caller. */
#include "support.h"
#include "threads/team.h"

#include <fenv.h>
#include <float.h>
#include <pthread.h>

enum { FEATURES = 332, ROWS = 290 };

typedef struct outcome {
    pith_model *model;
    double losses[3];
    float *values; /* reconstructions, samples and scores */
} outcome;

enum { CELLS = ROWS * FEATURES, OUTCOME_VALUES = 2 * CELLS + ROWS };

static outcome run(const pith_config *config, const pith_data *data, unsigned threads)
{
    pith_model *model = model_from(config, (pith_options){.threads = threads});
    bool vae = config->model == PITH_VAE;
    float *values = FLOATS(OUTCOME_VALUES);
    pith_evaluation result;
    pith_data few = some_rows(*data, 0, 20);
    OK(pith_fit(model, data, NULL, NULL, NULL, &last_error));
    OK(pith_evaluate(model, data, vae ? 2 : 0, 1, &result, &last_error));
    OK(pith_reconstruct(model, data, values, &last_error));
    if (vae)
        OK(pith_sample(model, ROWS, NULL, 1, values + CELLS, &last_error));
    OK(pith_score(model, &few, values + 2 * (size_t)CELLS, NULL, &last_error));
    return (outcome){model, {result.reconstruction, result.kl, vae ? result.nll : 0}, values};
}

static void check_same_bits(const char *objective, size_t rows)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=170 latent=9 batch-size=140 epochs=1 %s",
             objective);
    describe_case("%s", settings);
    pith_config config = config_of(FEATURES, settings);
    pith_data data = pattern_rows(rows, FEATURES);
    outcome alone = run(&config, &data, 1);
    for (unsigned threads = 2; threads <= min_size(pith_usable_cores(), 4); threads++) {
        outcome team = run(&config, &data, threads);
        cr_assert(same_files(team.model, alone.model), "%s: weights", settings);
        cr_assert(same_bits(team.losses, alone.losses, sizeof team.losses), "%s: losses", settings);
        cr_assert(same_bits(team.values, alone.values, OUTCOME_VALUES * sizeof(float)),
                  "%s: outputs", settings);
        pith_destroy(team.model);
    }
    pith_destroy(alone.model);
}

Test(threads, every_objective_gives_the_same_bits_on_any_number)
{
    if (pith_usable_cores() < 2)
        cr_skip_test("one core");
    pith_model *model = model_of(FEATURES, "hidden=170 latent=9 batch-size=140");
    cr_assert_gt(info_of(model).threads, 1, "these models are too small to get threads");
    pith_destroy(model);
    for (size_t i = 0; objective_at(i); i++)
        check_same_bits(objective_at(i), ROWS);
    check_same_bits("shape=2x83x2 conv=40", 100);
    check_same_bits("hidden=900 batch-size=1", 20);
    check_same_bits("hidden=600 batch-size=13", 40);
}

Test(threads, random_widths_and_batch_sizes_give_the_same_bits)
{
    for (int i = 0; i < 8; i++) {
        char settings[128];
        size_t hidden = random_between(150, 500), latent = random_between(1, 70);
        size_t batch = random_between(17, 200);
        snprintf(settings, sizeof settings, "hidden=%zu latent=%zu batch-size=%zu", hidden, latent,
                 batch);
        check_same_bits(settings, batch + random_between(1, 80));
    }
}

Test(threads, no_more_are_started_than_there_are_cores)
{
    pith_config config = config_of(784, "");
    pith_model *model = model_from(&config, (pith_options){.threads = 1000});
    cr_assert_leq(info_of(model).threads, pith_usable_cores());
    pith_destroy(model);
}

typedef struct tally {
    unsigned runs[50];
    pith_team team;
} tally;

static void count_task(void *context, size_t task, unsigned worker)
{
    tally *t = context;
    t->runs[task] += worker < t->team.size;
}

static void loops_of_every_length(void *context)
{
    tally *t = context;
    for (size_t count = 0; count <= COUNT_OF(t->runs); count++)
        pith_team_for(&t->team, count, count_task, t);
}

/* A team itself takes any size, so this covers more threads than the machine has cores. */
Test(threads, a_team_of_any_size_runs_each_task_once)
{
    static tally t;
    enum { JOBS = 20 };
    for (unsigned size = 1; size <= 7; size++) {
        memset(t.runs, 0, sizeof t.runs);
        pith_team_start(&t.team, size);
        for (int job = 0; job < JOBS; job++)
            pith_team_run(&t.team, job % 4, loops_of_every_length, &t);
        pith_team_stop(&t.team);
        for (size_t task = 0; task < COUNT_OF(t.runs); task++)
            cr_assert_eq(t.runs[task], JOBS * (COUNT_OF(t.runs) - task), "team of %u", size);
    }
}

typedef struct fit_job {
    pith_model *model;
    const pith_data *data;
    pith_status status;
} fit_job;

static void *fit_in_thread(void *argument)
{
    fit_job *job = argument;
    job->status = pith_fit(job->model, job->data, NULL, NULL, NULL, NULL);
    return NULL;
}

Test(threads, two_models_train_at_once_without_touching_each_other)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    fit_job jobs[2] = {{model_of(FEATURES, "hidden=170 epochs=2"), &data, PITH_INVALID},
                       {model_of(FEATURES, "hidden=170 epochs=2"), &data, PITH_INVALID}};
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, fit_in_thread, &jobs[0]), 0);
    fit_in_thread(&jobs[1]);
    cr_assert_eq(pthread_join(other, NULL), 0);
    cr_assert(jobs[0].status == PITH_OK && jobs[1].status == PITH_OK);
    cr_assert(same_files(jobs[0].model, jobs[1].model));
    pith_destroy(jobs[0].model);
    pith_destroy(jobs[1].model);
}

static bool mode_is_the_callers(const pith_progress *progress, void *user)
{
    (void)progress;
    (void)user;
    volatile float least = FLT_MIN;
    return least / 4 > 0 && fegetround() == FE_UPWARD;
}

Test(threads, the_callers_floating_point_mode_survives_even_in_callbacks)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *model = model_of(FEATURES, "hidden=170 epochs=1");
    float *out = FLOATS(CELLS);
    cr_assert_eq(fesetround(FE_UPWARD), 0);
    OK(pith_fit(model, &data, NULL, mode_is_the_callers, NULL, &last_error));
    OK(pith_train_step(model, &data, NULL, &last_error));
    OK(pith_reconstruct(model, &data, out, &last_error));
    cr_assert(mode_is_the_callers(NULL, NULL));
    pith_destroy(model);
}
