/* Losses, gradients and Adam steps against PyTorch's, for every file in tests/fixtures. */
#include "support.h"

#include <glob.h>
#include <jansson.h>

#define TOLERANCE 1e-4

static float *floats_in(const json_t *object, const char *key, size_t count)
{
    const json_t *array = json_object_get(object, key);
    cr_assert_eq(json_array_size(array), count, "%s: the size of %s", current_case(), key);
    float *values = FLOATS(count);
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_array_get(array, i);
        values[i] = json_is_null(value) ? NAN : (float)json_number_value(value);
    }
    return values;
}

typedef struct step {
    pith_data batch;
    const float *noise;
} step;

static step step_in(const json_t *recorded, const pith_config *config)
{
    size_t rows = json_array_size(json_object_get(recorded, "labels"));
    const float *x = floats_in(recorded, "x", rows * config->features);
    step result = {float_rows(x, rows, config->features), NULL};
    int32_t *labels = scratch(rows, sizeof *labels);
    const float *values = floats_in(recorded, "labels", rows);
    for (size_t i = 0; i < rows; i++)
        labels[i] = (int32_t)values[i];
    result.batch.labels = labels;
    if (config->model == PITH_VAE)
        result.noise = floats_in(recorded, "noise", config->samples * rows * config->latent);
    return result;
}

static const json_t *first_step(const json_t *fixture)
{
    return json_array_get(json_object_get(fixture, "steps"), 0);
}

static pith_model *starting_model(const json_t *fixture, pith_options options)
{
    pith_config config;
    pith_config_init(&config, 1);
    const char *name;
    json_t *text, *weights = json_object_get(fixture, "weights");
    json_object_foreach (json_object_get(fixture, "settings"), name, text) {
        OK(pith_config_set(&config, name, json_string_value(text), &last_error));
    }
    pith_model *model = model_from(&config, options);
    step first = step_in(first_step(fixture), &config);
    OK(pith_adapt(model, &first.batch, &last_error));
    pith_tensor_info info;
    size_t count = 0;
    for (; pith_tensor_at(model, count, &info); count++)
        OK(pith_set_tensor(model, info.name, floats_in(weights, info.name, info.count), info.count,
                           &last_error));
    cr_assert_eq(count, json_object_size(weights), "%s: the number of tensors", current_case());
    return model;
}

static void replay(pith_model *model, const json_t *recorded, bool update)
{
    step given = step_in(recorded, pith_get_config(model));
    pith_losses losses;
    OK(pith_replay_step(model, &given.batch, given.noise, update, &losses, &last_error));
    double reconstruction = json_number_value(json_object_get(recorded, "reconstruction"));
    double kl = json_number_value(json_object_get(recorded, "kl"));
    double objective = json_number_value(json_object_get(recorded, "objective"));
    ASSERT_NEAR(losses.reconstruction, reconstruction, TOLERANCE * fabs(reconstruction));
    ASSERT_NEAR(losses.kl, kl, TOLERANCE * fabs(kl));
    ASSERT_NEAR(losses.loss, reconstruction + kl, TOLERANCE * fabs(reconstruction + kl));
    ASSERT_NEAR(losses.objective, objective, TOLERANCE * fabs(objective));
}

static void compare_tensors(const pith_model *model, const float *got, const json_t *expected)
{
    pith_tensor_info info;
    for (size_t i = 0; pith_tensor_at(model, i, &info); i++, got += info.count) {
        double error = relative_error(got, floats_in(expected, info.name, info.count), info.count);
        cr_expect_leq(error, TOLERANCE, "%s: %s is off by %.3g", current_case(), info.name, error);
    }
}

static void check_gradients(const json_t *fixture, pith_isa isa)
{
    pith_model *model = starting_model(fixture, (pith_options){.isa = isa, .keep_gradients = true});
    replay(model, first_step(fixture), false);
    compare_tensors(model, gradients_of(model), json_object_get(fixture, "gradients"));
    pith_destroy(model);
}

static void check_inference(pith_model *model, const json_t *fixture, const json_t *recorded)
{
    const pith_config *c = pith_get_config(model);
    const pith_data batch = step_in(recorded, c).batch;
    const size_t units = batch.rows * c->latent, cells = batch.rows * c->features;
    float *codes = FLOATS(units), *decoded = FLOATS(cells);
    OK(pith_encode(model, &batch, codes, NULL, &last_error));
    OK(pith_decode(model, codes, batch.labels, batch.rows, decoded, &last_error));
    ASSERT_NEAR(relative_error(codes, floats_in(fixture, "codes", units), units), 0, TOLERANCE);
    ASSERT_NEAR(relative_error(decoded, floats_in(fixture, "decoded", cells), cells), 0, TOLERANCE);
}

/* Only pith_fit follows a schedule. Such a case has no noise, and one batch for every epoch. */
static void take_steps(pith_model *model, const json_t *steps)
{
    const pith_config *config = pith_get_config(model);
    if (config->lr_schedule != PITH_CONSTANT) {
        step only = step_in(json_array_get(steps, 0), config);
        only.batch.labels = NULL;
        OK(pith_fit(model, &only.batch, NULL, NULL, NULL, &last_error));
        return;
    }
    for (size_t i = 0; i < json_array_size(steps); i++)
        replay(model, json_array_get(steps, i), true);
}

/* Stored gradients and fused updates are different code, so both take the steps. */
static void check_training(const json_t *fixture, pith_isa isa)
{
    const json_t *trained = json_object_get(fixture, "trained");
    const json_t *steps = json_object_get(fixture, "steps");
    for (int keep = 0; trained && keep < 2; keep++) {
        pith_model *model =
            starting_model(fixture, (pith_options){.isa = isa, .keep_gradients = keep});
        take_steps(model, steps);
        compare_tensors(model, weights_of(model), trained);
        if (json_object_get(fixture, "codes"))
            check_inference(model, fixture, json_array_get(steps, json_array_size(steps) - 1));
        pith_destroy(model);
    }
}

static void for_each_fixture(void (*check)(const json_t *, pith_isa))
{
    glob_t files;
    cr_assert_eq(glob(PITH_SOURCE_DIR "/tests/fixtures/*.json", 0, NULL, &files), 0);
    for (size_t file = 0; file < files.gl_pathc; file++) {
        json_t *fixtures = json_load_file(files.gl_pathv[file], 0, NULL);
        cr_assert_gt(json_array_size(fixtures), 0, "no cases in %s", files.gl_pathv[file]);
        for (size_t i = 0; i < json_array_size(fixtures); i++) {
            const json_t *fixture = json_array_get(fixtures, i);
            FOR_EACH_ISA (isa) {
                describe_case("%s, %s", json_string_value(json_object_get(fixture, "name")),
                              pith_isa_name(isa));
                check(fixture, isa);
            }
        }
        json_decref(fixtures);
    }
    globfree(&files);
}

Test(fixtures, losses_and_gradients_are_pytorchs) { for_each_fixture(check_gradients); }
Test(fixtures, ten_adam_steps_are_pytorchs) { for_each_fixture(check_training); }
