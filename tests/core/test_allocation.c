/* Counts every allocation in the process, the C library's and the thread pool's included. */
#include "people.h"

#include <errno.h>
#include <stdatomic.h>

static atomic_size_t allocations;

/* The names are the sanitizers' and glibc's. */
/* NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */
#ifdef PITH_SANITIZED
__attribute__((visibility("default"))) void __sanitizer_malloc_hook(const void *block, size_t size);
void __sanitizer_malloc_hook(const void *block, size_t size)
{
    (void)block;
    (void)size;
    allocations++;
}
#else
#define COUNTED(name, parameters, arguments)                                                       \
    void *__libc_##name parameters;                                                                \
    __attribute__((visibility("default"))) void *name parameters                                   \
    {                                                                                              \
        allocations++;                                                                             \
        return __libc_##name arguments;                                                            \
    }
COUNTED(malloc, (size_t size), (size))
COUNTED(calloc, (size_t count, size_t size), (count, size))
COUNTED(realloc, (void *block, size_t size), (block, size))

void *__libc_memalign(size_t alignment, size_t size);
__attribute__((visibility("default"))) void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return __libc_memalign(alignment, size);
}

__attribute__((visibility("default"))) int posix_memalign(void **block, size_t alignment,
                                                          size_t size)
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}
#endif
/* NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name) */

enum { FEATURES = 100, ROWS = 300 };

static bool carry_on(const pith_progress *progress, void *user)
{
    (void)progress;
    (void)user;
    return true;
}

static bool use_everything(pith_model *model, const pith_data *data, float *out, float *more)
{
    bool vae = pith_get_config(model)->model == PITH_VAE;
    pith_evaluation result;
    pith_error *error = &last_error;
    return pith_fit(model, data, data, carry_on, NULL, error) == PITH_OK &&
           pith_train_step(model, data, NULL, error) == PITH_OK &&
           pith_evaluate(model, data, vae ? 3 : 0, 1, &result, error) == PITH_OK &&
           pith_reconstruct(model, data, out, error) == PITH_OK &&
           pith_score(model, data, more, out, error) == PITH_OK &&
           pith_encode(model, data, more, vae && !pith_get_config(model)->flow ? out : NULL,
                       error) == PITH_OK &&
           pith_decode(model, more, data->labels, ROWS, out, error) == PITH_OK &&
           (!vae || pith_sample(model, ROWS, NULL, 1, out, error) == PITH_OK);
}

Test(allocation, nothing_is_allocated_after_set_up)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    float *out = FLOATS((size_t)ROWS * FEATURES), *more = FLOATS((size_t)ROWS * FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        char settings[256];
        snprintf(settings, sizeof settings, "hidden=48 epochs=2 validation=0.2 patience=3 %s",
                 objective_at(i));
        pith_config config = config_of(FEATURES, settings);
        size_t before = allocations;
        pith_model *model = model_from(&config, (pith_options){.threads = 2});
        cr_assert_gt(allocations, before, "the counter missed the arena");

        pith_model *shared = NULL;
        OK(pith_share(model, NULL, &shared, &last_error));

        before = allocations;
        bool worked = use_everything(model, &data, out, more) &&
                      pith_score(shared, &data, more, out, &last_error) == PITH_OK;
        size_t made = allocations - before;
        cr_assert(worked, "%s: %s", settings, last_error.message);
        cr_assert_eq(made, 0, "%s: %zu allocations", settings, made);
        pith_destroy(shared);
        pith_destroy(model);
    }
}

Test(allocation, nor_for_a_table_with_categories_and_an_imputer)
{
    const pith_data data = people(ROWS, 0.1);
    float *out = FLOATS((size_t)ROWS * FEATURES), *more = FLOATS((size_t)ROWS * FEATURES);
    double *cells = scratch(ROWS, sizeof(double[PEOPLE_COLUMNS]));
    pith_model *model = model_for(&data, "epochs=2 patience=3", (pith_options){.threads = 2});
    const size_t before = allocations;
    const bool worked = use_everything(model, &data, out, more) &&
                        pith_impute(model, &data, cells, &last_error) == PITH_OK &&
                        pith_draw_missing(model, &data, 1, cells, &last_error) == PITH_OK;
    const size_t made = allocations - before;
    cr_assert(worked, "%s", last_error.message);
    cr_assert_eq(made, 0);
    pith_destroy(model);
}
