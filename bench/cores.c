/* Models a training step on more cores than this machine has.
 *
 *     bench_cores DATA [SETTING=VALUE ...]
 *
 * The step is cut for N threads, but one thread runs and times every task. Each parallel loop is
 * then replayed by the team's rules, and takes as long as its last thread plus a hand-over. That
 * leaves out what cores do to each other's caches, so two threads are also measured for real. */
#include "base/sizes.h"
#include "os/clock.h"
#include "pith/io.h"
#include "pith/pith.h"
#include "threads/team.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_CORES = 8, MOST_TASKS = 256, WARM_UP_STEPS = 400, STEPS = 4, ROUNDS = 101 };

/* The linker sends the library's calls to these three. */
unsigned mock_cores(void) __asm__("__wrap_pith_allowed_cores");
void mock_run(pith_team *team, bool together, void (*job)(void *),
              void *context) __asm__("__wrap_pith_team_run");
void mock_for(pith_team *team, size_t count, pith_task_fn task,
              void *context) __asm__("__wrap_pith_team_for");
void real_run(pith_team *team, bool together, void (*job)(void *),
              void *context) __asm__("__real_pith_team_run");
void real_for(pith_team *team, size_t count, pith_task_fn task,
              void *context) __asm__("__real_pith_team_for");

static unsigned modelled_cores; /* 0 for a real run */
static double hand_over;        /* seconds of a loop on two threads, beyond its tasks */
static double saved;            /* seconds that the modelled cores take off the real time */
static double in_tasks;

unsigned mock_cores(void) { return MOST_CORES; }

void mock_run(pith_team *team, bool together, void (*job)(void *), void *context)
{
    if (modelled_cores)
        team->present = (unsigned)min_size(modelled_cores, team->size);
    real_run(team, together && !modelled_cores, job, context);
}

/* The thread that is free first takes its own next task, or else another's last. */
static double critical_path(const double *seconds, size_t count, unsigned threads)
{
    double clocks[MOST_CORES] = {0}, end = 0;
    span queues[MOST_CORES] = {{0}};
    for (unsigned i = 0; i < threads; i++)
        queues[i] = even_part(count, threads, i);
    for (size_t done = 0; done < count; done++) {
        unsigned idle = 0;
        for (unsigned i = 1; i < threads; i++)
            idle = clocks[i] < clocks[idle] ? i : idle;
        unsigned owner = idle;
        while (queues[owner].count == 0)
            owner = owner + 1 < threads ? owner + 1 : 0;
        span *queue = &queues[owner];
        queue->count--;
        clocks[idle] += seconds[owner == idle ? queue->first++ : queue->first + queue->count];
        end = fmax(end, clocks[idle]);
    }
    return end;
}

void mock_for(pith_team *team, size_t count, pith_task_fn task, void *context)
{
    if (!modelled_cores || count <= 1 || count > MOST_TASKS) {
        real_for(team, count, task, context);
        return;
    }
    double seconds[MOST_TASKS];
    const double start = pith_seconds();
    double before = start;
    for (size_t i = 0; i < count; i++) {
        task(context, i, 0);
        const double now = pith_seconds();
        seconds[i] = now - before;
        before = now;
    }
    /* The caller fills a queue for each thread, and each thread reports back. */
    const double loop =
        critical_path(seconds, count, team->present) + hand_over * team->present / 2;
    in_tasks += before - start;
    saved += pith_seconds() - start - loop;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, ascending);
    return values[ROUNDS / 2];
}

static void keep_busy(void *context, size_t task, unsigned worker)
{
    (void)task, (void)worker;
    for (const double end = pith_seconds() + *(double *)context; pith_seconds() < end;)
        continue;
}

static void time_hand_over(void *team)
{
    double task = 1e-4, extra[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        const double start = pith_seconds();
        real_for(team, 2, keep_busy, &task);
        extra[round] = pith_seconds() - start - task;
    }
    hand_over = median(extra);
}

static pith_error error;

static void check(pith_status status)
{
    if (status != PITH_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(EXIT_FAILURE);
    }
}

/* Seconds for each of some steps, which start at batch number `first`. */
static double time_steps(pith_model *model, pith_data data, size_t first, size_t steps)
{
    static size_t picked[1 << 20];
    const size_t batch = pith_get_config(model)->batch_size, rows = data.rows;
    data.rows = min_size(steps * batch, COUNT_OF(picked));
    data.select = picked;
    for (size_t i = 0; i < data.rows; i++)
        picked[i] = (first * batch + i) % rows;
    saved = in_tasks = 0;
    const double start = pith_seconds();
    check(pith_train_step(model, &data, NULL, &error));
    return (pith_seconds() - start - saved) / (double)steps;
}

static void compare(pith_model *many, pith_model *two, pith_data data)
{
    static const unsigned cores[] = {1, 2, 3, 4, 6, MOST_CORES, 0};
    double seconds[COUNT_OF(cores)][ROUNDS], tasks[COUNT_OF(cores)][ROUNDS];
    modelled_cores = 1;
    time_steps(many, data, 0, WARM_UP_STEPS);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < COUNT_OF(cores); i++) {
            modelled_cores = cores[i];
            pith_model *model = cores[i] ? many : two;
            if (!cores[i]) /* as many steps as the other model, so that as many zeros arise */
                time_steps(two, data, round * STEPS, round ? (i - 1) * STEPS : WARM_UP_STEPS);
            seconds[i][round] = time_steps(model, data, (round * MOST_CORES + i) * STEPS, STEPS);
            tasks[i][round] = in_tasks / STEPS;
        }
    }
    printf("A hand-over between two threads takes %.2f us.\n\n", 1e6 * hand_over);
    puts("| cores | | step, us | all tasks, us | speed-up |\n|---|---|---|---|---|");
    for (size_t i = 0; i < COUNT_OF(cores); i++)
        printf("| %u | %s | %.0f | %.0f | %.2f |\n", cores[i] ? cores[i] : 2,
               cores[i] > 1 ? "modelled" : "measured", 1e6 * median(seconds[i]),
               1e6 * median(tasks[i]), median(seconds[0]) / median(seconds[i]));
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: bench_cores DATA [SETTING=VALUE ...]\n", stderr);
        return EXIT_FAILURE;
    }
    pith_dataset *images;
    check(pith_dataset_open(argv[1], NULL, &images, &error));
    pith_config config;
    pith_config_init(&config, (uint32_t)images->data.features);
    config.shape = images->shape;
    for (int i = 2; i < argc; i++) {
        char *value = argv[i];
        const char *name = strsep(&value, "=");
        check(pith_config_set(&config, name, value ? value : "", &error));
    }
    static pith_team team;
    pith_team_start(&team, 2);
    real_run(&team, true, time_hand_over, &team);
    pith_team_stop(&team);

    pith_model *many, *two;
    check(pith_create(&config, &(pith_options){.threads = MOST_CORES}, &many, &error));
    check(pith_create(&config, &(pith_options){.threads = 2}, &two, &error));
    compare(many, two, images->data);
    pith_destroy(many);
    pith_destroy(two);
    pith_dataset_close(images);
    return EXIT_SUCCESS;
}
