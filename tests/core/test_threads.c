/* Results do not depend on the number of threads, and threads leave no trace on the caller. */
#include "support.h"
#include "threads/team.h"

#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <pthread.h>

enum { FEATURES = 332, ROWS = 290, CORES = 8 };

/* The linker sends the library's calls to these two. So every machine seems to have CORES cores,
 * and the system refuses a thread once `threads_left` are started. */
static int threads_left = INT_MAX;
unsigned mock_cores(void) __asm__("__wrap_pith_allowed_cores");
int mock_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                void *argument) __asm__("__wrap_pthread_create");
int real_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                void *argument) __asm__("__real_pthread_create");

unsigned mock_cores(void) { return CORES; }

int mock_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                void *argument)
{
    return threads_left-- > 0 ? real_create(thread, attributes, run, argument) : EAGAIN;
}

static void forget_the_environment(void) { unsetenv("OMP_NUM_THREADS"); }
TestSuite(threads, .init = forget_the_environment);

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

static void expect_same(const outcome *team, const outcome *alone)
{
    cr_assert(same_files(team->model, alone->model), "%s: weights", current_case());
    cr_assert(same_bits(team->losses, alone->losses, sizeof team->losses), "%s: losses",
              current_case());
    cr_assert(same_bits(team->values, alone->values, OUTCOME_VALUES * sizeof(float)), "%s: outputs",
              current_case());
}

/* Compares one thread with each number from `fewest` to `most`. Returns how many the model took of
 * the last, since a small one has no work for all. */
static unsigned check_same_bits(const char *objective, size_t rows, unsigned fewest, unsigned most)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=170 latent=9 batch-size=140 epochs=1 %s",
             objective);
    describe_case("%s", settings);
    pith_config config = config_of(FEATURES, settings);
    pith_data data = pattern_rows(rows, FEATURES);
    outcome alone = run(&config, &data, 1);
    unsigned taken = 1;
    for (unsigned threads = fewest; threads <= most; threads++) {
        outcome team = run(&config, &data, threads);
        taken = info_of(team.model).threads;
        expect_same(&team, &alone);
        pith_destroy(team.model);
    }
    pith_destroy(alone.model);
    cr_assert_gt(taken, 1, "%s is too small to get threads", settings);
    return taken;
}

Test(threads, every_objective_gives_the_same_bits)
{
    const unsigned every = getenv("PITH_TEST_EMULATED") ? 5 : 1; /* all would take minutes */
    for (unsigned i = 0; objective_at(i); i++)
        if (i % every == 0)
            check_same_bits(objective_at(i), ROWS, 2 + i % (CORES - 2), 3 + i % (CORES - 2));
}

Test(threads, every_route_gives_the_same_bits_on_1_to_8)
{
    cr_assert_eq(check_same_bits("", ROWS, 2, CORES), CORES);
    cr_assert_eq(check_same_bits("shape=2x83x2 conv=40", 100, 2, CORES), CORES);
    cr_assert_eq(check_same_bits("activation=tanh", ROWS, 2, CORES), CORES);
    /* Noise leaves the input without zeros, so the first layer skips those of its gradient. */
    cr_assert_eq(check_same_bits("denoise=0.1 denoise-kind=gaussian", ROWS, 2, CORES), CORES);
    cr_assert_eq(check_same_bits("hidden=900 batch-size=1", 20, 2, CORES), CORES);
    cr_assert_eq(check_same_bits("hidden=600 batch-size=13", 40, 2, CORES), CORES);
}

Test(threads, random_widths_and_batch_sizes_give_the_same_bits)
{
    for (int i = 0; i < 8; i++) {
        char settings[128];
        unsigned threads = (unsigned)random_between(2, CORES);
        size_t hidden = random_between(150, 500), latent = random_between(1, 70);
        size_t batch = random_between(17, 200);
        snprintf(settings, sizeof settings, "hidden=%zu latent=%zu batch-size=%zu", hidden, latent,
                 batch);
        check_same_bits(settings, batch + random_between(1, 80), threads, threads);
    }
}

static unsigned threads_given(unsigned asked)
{
    pith_config config = config_of(784, "");
    pith_model *model = model_from(&config, (pith_options){.threads = asked});
    unsigned threads = info_of(model).threads;
    pith_destroy(model);
    return threads;
}

Test(threads, no_more_are_started_than_there_are_cores)
{
    cr_assert_eq(threads_given(1000), CORES);
    cr_assert_eq(threads_given(0), CORES);
}

Test(threads, omp_num_threads_lowers_only_the_default)
{
    const struct {
        const char *text;
        unsigned threads;
    } cases[] = {{"1", 1},    {"3", 3},     {"2,4", 2},    {"99", CORES},
                 {"", CORES}, {"0", CORES}, {"-2", CORES}, {"many", CORES}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("OMP_NUM_THREADS", cases[i].text, 1);
        cr_expect_eq(threads_given(0), cases[i].threads, "'%s'", cases[i].text);
        cr_expect_eq(threads_given(5), 5, "'%s'", cases[i].text);
    }
}

Test(threads, a_model_goes_on_with_those_that_start)
{
    pith_config config = config_of(FEATURES, "hidden=170 latent=9 batch-size=140 epochs=1");
    pith_data data = pattern_rows(ROWS, FEATURES);
    outcome alone = run(&config, &data, 1);
    for (unsigned allowed = 0; allowed < 3; allowed++) {
        threads_left = (int)allowed;
        outcome team = run(&config, &data, CORES);
        cr_assert_eq(info_of(team.model).threads, 1 + allowed);
        expect_same(&team, &alone);
        pith_destroy(team.model);
    }
    pith_destroy(alone.model);
}

enum { SHORT_LOOPS = 50, LONG_LOOP = 140000 }; /* more tasks than the queues hold at once */

typedef struct tally {
    unsigned runs[LONG_LOOP];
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
    for (size_t count = 0; count <= SHORT_LOOPS; count++)
        pith_team_for(&t->team, count, count_task, t);
    pith_team_for(&t->team, LONG_LOOP, count_task, t);
}

Test(threads, a_team_of_any_size_runs_each_task_once)
{
    static tally t;
    enum { JOBS = 8 };
    for (unsigned size = 1; size <= 7; size++) {
        memset(t.runs, 0, sizeof t.runs);
        pith_team_start(&t.team, size);
        for (int job = 0; job < JOBS; job++)
            pith_team_run(&t.team, job % 4, loops_of_every_length, &t);
        pith_team_stop(&t.team);
        size_t wrong = 0;
        for (size_t task = 0; task < LONG_LOOP; task++)
            wrong += t.runs[task] != JOBS * (1 + SHORT_LOOPS - min_size(task, SHORT_LOOPS));
        cr_assert_eq(wrong, 0, "team of %u", size);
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

typedef struct inference_job {
    pith_model *model;
    const pith_data *data;
    float *values; /* scores, codes, and the codes decoded */
    bool worked;
} inference_job;

enum { LATENT = 9, INFERRED = ROWS * (1 + LATENT + FEATURES) };

static void *infer_in_thread(void *argument)
{
    inference_job *job = argument;
    float *codes = job->values + ROWS, *decoded = codes + (size_t)ROWS * LATENT;
    job->worked = !pith_score(job->model, job->data, job->values, NULL, NULL) &&
                  !pith_encode(job->model, job->data, codes, NULL, NULL) &&
                  !pith_decode(job->model, codes, job->data->labels, ROWS, decoded, NULL);
    return NULL;
}

static void check_sharing(const char *settings)
{
    enum { HANDLES = 3 };
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *model = model_of(FEATURES, settings);
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    inference_job alone = {model, &data, FLOATS(INFERRED), false}, jobs[HANDLES];
    infer_in_thread(&alone);
    pith_options options = {0};
    OK(pith_share_bytes(model, NULL, &options.arena_bytes, &last_error));
    cr_assert_lt(options.arena_bytes, info_of(model).arena_bytes);
    pthread_t threads[HANDLES];
    for (size_t i = 0; i < HANDLES; i++) {
        jobs[i] = (inference_job){model, &data, FLOATS(INFERRED), false};
        options.arena = i == 2 ? scratch(options.arena_bytes, 1) : NULL;
        if (i > 0) /* the first thread uses the model itself */
            OK(pith_share(model, &options, &jobs[i].model, &last_error));
        cr_assert_eq(pthread_create(&threads[i], NULL, infer_in_thread, &jobs[i]), 0);
    }
    for (size_t i = 0; i < HANDLES; i++) {
        cr_assert_eq(pthread_join(threads[i], NULL), 0);
        cr_assert(alone.worked && jobs[i].worked);
        cr_assert(same_bits(jobs[i].values, alone.values, INFERRED * sizeof(float)), "%s",
                  settings);
    }
    REFUSED(PITH_INVALID, "cannot be trained",
            pith_train_step(jobs[1].model, &data, NULL, &last_error));
    pith_destroy(jobs[1].model);
    pith_destroy(jobs[2].model);
    options.arena_bytes--;
    REFUSED(PITH_NO_MEMORY, "needs", pith_share(model, &options, &jobs[2].model, &last_error));
    pith_destroy(model);
}

Test(threads, handles_on_one_copy_of_the_weights_infer_at_once)
{
    check_sharing("hidden=40 latent=9 epochs=1 classes=4 likelihood=gaussian scaling=standard");
    check_sharing("conv=3 hidden=none latent=9 epochs=1 validation=0.2 patience=1");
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
