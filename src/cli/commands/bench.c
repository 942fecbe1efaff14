#include "base/sizes.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "os/clock.h"
#include "pith/kernels.h"

#include <stdlib.h>

enum { FEATURES = 784, BATCHES = 16, WARM_UP_STEPS = 4 };
static const double SECONDS_EACH = 0.6;
static const double DENSITIES[] = {0.19, 1}; /* MNIST's share of lit pixels, and no zeros at all */

typedef struct timing {
    double density, steps_per_second;
    unsigned threads;
} timing;

typedef struct results {
    double peak, break_even, measured_break_even;
    size_t arena_bytes;
    timing timings[2 * COUNT_OF(DENSITIES)];
    size_t count;
} results;

static void draw_pixels(uint8_t *pixels, size_t count, double density, uint64_t seed)
{
    unsigned short state[3] = {(uint16_t)seed, (uint16_t)(seed >> 16), (uint16_t)(seed >> 32)};
    for (size_t i = 0; i < count; i++)
        pixels[i] = erand48(state) < density ? (uint8_t)(1 + nrand48(state) % 255) : 0;
}

static pith_status time_steps(cli_job *job, const uint8_t *pixels, double *steps_per_second)
{
    pith_data batch = {.type = PITH_U8, .rows = job->asked.batch_size, .features = FEATURES};
    double start = 0, elapsed = 0;
    size_t step = 0;
    for (; elapsed < SECONDS_EACH; step++) {
        if (step == WARM_UP_STEPS)
            start = pith_seconds();
        batch.values = pixels + step % BATCHES * batch.rows * FEATURES;
        PITH_TRY(pith_train_step(job->model, &batch, NULL, job->error));
        if (step >= WARM_UP_STEPS)
            elapsed = pith_seconds() - start;
    }
    *steps_per_second = (double)(step - WARM_UP_STEPS) / elapsed;
    return PITH_OK;
}

/* Adds a timing of a new model on at most `threads` threads, unless it would repeat the last. */
static pith_status time_training(cli_job *job, const uint8_t *pixels, double density,
                                 unsigned threads, results *all)
{
    pith_options options = job_options(job);
    options.threads = threads;
    pith_destroy(job->model);
    job->model = NULL;
    PITH_TRY(pith_create(&job->asked, &options, &job->model, job->error));
    pith_info info;
    pith_get_info(job->model, &info);
    const timing *last = all->count ? &all->timings[all->count - 1] : NULL;
    if (last && last->density == density && last->threads == info.threads)
        return PITH_OK;
    all->arena_bytes = info.arena_bytes;
    timing *next = &all->timings[all->count++];
    *next = (timing){.density = density, .threads = info.threads};
    return time_steps(job, pixels, &next->steps_per_second);
}

static pith_status measure(cli_job *job, results *all)
{
    const pith_kernels *kernels;
    PITH_TRY(pith_kernels_select(job_options(job).isa, &kernels, job->error));
    *all = (results){.peak = pith_measure_peak(kernels), .break_even = pith_break_even(kernels)};
    all->measured_break_even = pith_measure_break_even(kernels);
    if (all->measured_break_even < 0)
        return PITH_FAIL(job->error, PITH_NO_MEMORY, "not enough memory to measure the kernels");

    job->asked.features = FEATURES;
    size_t rows = (size_t)BATCHES * job->asked.batch_size;
    uint8_t *pixels = job_allocate(job, rows, FEATURES, 1);
    if (!pixels)
        return PITH_NO_MEMORY;
    for (size_t i = 0; i < COUNT_OF(DENSITIES); i++) {
        draw_pixels(pixels, rows * FEATURES, DENSITIES[i], job->asked.seed);
        PITH_TRY(time_training(job, pixels, DENSITIES[i], 1, all));
        PITH_TRY(time_training(job, pixels, DENSITIES[i], job_options(job).threads, all));
    }
    return PITH_OK;
}

static void print_as_json(const cli_job *job, const results *all)
{
    json_t *line = machine_as_json(job), *list = json_array();
    put_number(line, "peak_gflops", all->peak);
    put_number(line, "break_even_density", all->measured_break_even);
    put_number(line, "break_even_setting", all->break_even);
    put_count(line, "arena_bytes", all->arena_bytes);
    for (const timing *each = all->timings; each < all->timings + all->count; each++)
        json_array_append_new(list, json_pack("{sf si sf}", "density", each->density, "threads",
                                              (int)each->threads, "steps_per_second",
                                              each->steps_per_second));
    json_object_set_new(line, "training", list);
    print_json(line);
}

static void print_as_text(const cli_job *job, const results *all)
{
    print_machine(job);
    print_field("FMA peak", "%.1f GFLOPS on one core", all->peak);
    print_field("skipping zeros", "pays below %.0f%% non-zero inputs (the kernels assume %.0f%%)",
                100 * all->measured_break_even, 100 * all->break_even);
    print_field("arena", "%zu bytes (%.2f MiB)", all->arena_bytes, mebibytes(all->arena_bytes));
    printf("\nTraining %d-%u-%u at batch %u, on random pixels:\n%10s %8s %10s %10s\n", FEATURES,
           job->asked.hidden.width[0], job->asked.latent, job->asked.batch_size, "non-zero",
           "threads", "steps/s", "rows/s");
    for (const timing *each = all->timings; each < all->timings + all->count; each++)
        printf("%9.0f%% %8u %10.1f %10.0f\n", 100 * each->density, each->threads,
               each->steps_per_second, each->steps_per_second * job->asked.batch_size);
}

static pith_status bench(cli_job *job)
{
    notice("measuring for a few seconds...");
    results all;
    PITH_TRY(measure(job, &all));
    (job->flags[FLAG_JSON].given ? print_as_json : print_as_text)(job, &all);
    return PITH_OK;
}

const cli_command bench_command = {
    .name = "bench",
    .bit = BENCH,
    .operands = "",
    .flags = "",
    .summary = "measure this machine, in a few seconds and without data",
    .details =
        "Prints the CPU, the kernels chosen, one core's multiply-add peak, the density below "
        "which skipping zeros pays, and the default image model's arena and steps per second.",
    .example = "pith bench --json",
    .run = bench,
};
