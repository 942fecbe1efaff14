/* What the core's tests share: seeded values, short set-up and comparisons. */
#ifndef PITH_TESTS_CORE_SUPPORT_H
#define PITH_TESTS_CORE_SUPPORT_H

#include "base/sizes.h"
#include "pith/pith.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The calls inside these two pass `&last_error`. */
extern pith_error last_error;
#define OK(call) check_status((call), PITH_OK, "", #call, __LINE__)
#define REFUSED(status, words, call) check_status((call), (status), (words), #call, __LINE__)
void check_status(pith_status got, pith_status expected, const char *words, const char *call,
                  int line);

/* The next table that this CPU runs, or PITH_ISA_COUNT. */
pith_isa next_isa(pith_isa after);
#define FOR_EACH_ISA(isa)                                                                          \
    for (pith_isa isa = next_isa(PITH_ISA_AUTO); (isa) < PITH_ISA_COUNT; (isa) = next_isa(isa))

/* Each test is a process of its own, so each starts from the same seed. */
void seed_random(uint64_t seed);
size_t random_between(size_t low, size_t high); /* both included */
float random_uniform(float low, float high);
float random_normal(void);
bool random_chance(double probability);

/* Zeroed memory that is released when the test ends, or by release_scratch. */
void *scratch(size_t count, size_t size);
void release_scratch(void);
#define FLOATS(count) ((float *)scratch((count), sizeof(float)))

float *normal_floats(size_t count);

/* Floats in (0, 1], of which only a share `density` is kept from being 0. */
pith_data random_rows(size_t rows, size_t features, double density);
/* Bytes: noisy copies of four patterns, which a model can learn. A row's label is its pattern. */
pith_data pattern_rows(size_t rows, size_t features);
/* Correlated normal columns, each with its own mean and spread. */
pith_data table_rows(size_t rows, size_t features);
pith_data float_rows(const float *values, size_t rows, size_t features);
pith_data some_rows(pith_data data, size_t first, size_t count);

/* The reference job's settings changed by `settings`, such as "hidden=7,5 latent=3". Under conv,
 * rows without a shape are grey images 4 wide. */
pith_config config_of(size_t features, const char *settings);
pith_status apply_settings(pith_config *config, const char *settings);
pith_model *model_from(const pith_config *config, pith_options options);
pith_model *model_of(size_t features, const char *settings);
pith_model *saved_and_loaded(const pith_model *model, pith_options options);
pith_info info_of(const pith_model *model);

/* Settings that between them use every layer, likelihood and objective; NULL past the last. They
 * suit pattern_rows. */
const char *objective_at(size_t index);

/* All tensors end to end, in pith_tensor_at's order: [parameters]. */
float *weights_of(const pith_model *model);
float *gradients_of(const pith_model *model);
void set_weights(pith_model *model, const float *weights);
void fill_tensor(pith_model *model, const char *name, float value);
/* Where a tensor starts among them, or SIZE_MAX; `info` may be NULL. */
size_t tensor_offset(const pith_model *model, const char *name, pith_tensor_info *info);

bool same_bits(const void *a, const void *b, size_t bytes);
bool same_weights(const pith_model *a, const pith_model *b);
/* Whether the two would be saved as the same bytes, the optimiser's state included. */
bool same_files(const pith_model *a, const pith_model *b);

/* The largest difference over the largest expected magnitude; NaN counts as infinite. */
double relative_error(const float *got, const float *expected, size_t count);

#define ASSERT_NEAR(got, expected, tolerance)                                                      \
    check_near((got), (expected), (tolerance), #got, __LINE__)
void check_near(double got, double expected, double tolerance, const char *what, int line);

/* Names the case at hand in the messages of OK, REFUSED and ASSERT_NEAR. */
__attribute__((format(printf, 1, 2))) void describe_case(const char *format, ...);
const char *current_case(void);

#endif
