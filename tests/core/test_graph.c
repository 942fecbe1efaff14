/* Lowering: fusion, the update policies, and the gradient by the code alone. */
#include "graphs.h"
#include "model/assemble.h"

enum { FEATURES = 84, ROWS = 40 };

static pith_config config_for(const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=37 latent=5 batch-size=40 %s", objective);
    describe_case("%s", settings);
    return config_of(FEATURES, settings);
}

static pith_model *stepped(void (*describe)(pith_draft *), const pith_config *config,
                           pith_options options, const pith_data *data, int steps)
{
    pith_model *model = described_model(describe, config, options);
    OK(pith_adapt(model, data, &last_error));
    for (int step = 0; step < steps; step++)
        OK(pith_train_step(model, data, NULL, &last_error));
    return model;
}

static void check_fusion(void (*describe)(pith_draft *), const char *objective, pith_isa isa)
{
    const pith_data data = pattern_rows(ROWS, FEATURES);
    const pith_config config = config_for(objective);
    for (int keep = 0; keep < 2; keep++) {
        pith_options options = {.isa = isa, .keep_gradients = keep};
        pith_model *fused = stepped(describe, &config, options, &data, keep ? 1 : 3);
        options.no_fusion = true;
        pith_model *plain = stepped(describe, &config, options, &data, keep ? 1 : 3);
        float *(*results)(const pith_model *) = keep ? gradients_of : weights_of;
        ASSERT_NEAR(relative_error(results(plain), results(fused), info_of(fused).parameters), 0,
                    keep ? 1e-5 : 1e-4);
        pith_destroy(fused);
        pith_destroy(plain);
    }
}

Test(graph, fusion_changes_only_the_rounding)
{
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; objective_at(i); i++)
            check_fusion(NULL, objective_at(i), isa);
        check_fusion(describe_branches, "", isa);
    }
}

static void count_fusions(const pith_operation_info *op, void *user)
{
    size_t *count = user;
    *count += strcmp(op->forward_in, op->name) != 0;
    *count += op->backward_in && strcmp(op->backward_in, op->name) != 0;
    for (size_t i = 0; i < op->parameter_count; i++)
        *count += strcmp(op->updates[i], "fused") == 0;
}

Test(graph, the_reference_job_fuses_both_activations_and_every_update)
{
    const pith_config config = config_of(784, "");
    size_t on = 0, off = 0;
    OK(pith_list_operations(&config, NULL, count_fusions, &on, &last_error));
    OK(pith_list_operations(&config, &(pith_options){.no_fusion = true}, count_fusions, &off,
                            &last_error));
    cr_assert_eq(on, 2 * 2 + 8);
    cr_assert_eq(off, 0);
}

static pith_section frozen_section;

static void describe_frozen(pith_draft *d)
{
    pith_assemble(d);
    pith_freeze_ops(d, pith_section_start(&d->graph, frozen_section),
                    d->graph.section_ends[frozen_section]);
}

static void check_frozen(const char *objective, const char *prefix)
{
    const pith_data data = pattern_rows(ROWS, FEATURES);
    const pith_config config = config_for(objective);
    pith_model *start = stepped(NULL, &config, (pith_options){0}, &data, 0);
    pith_model *whole = stepped(NULL, &config, (pith_options){.keep_gradients = true}, &data, 1);
    pith_model *part =
        stepped(describe_frozen, &config, (pith_options){.keep_gradients = true}, &data, 1);
    const float *before = weights_of(start), *after = weights_of(part);
    const float *expected = gradients_of(whole), *got = gradients_of(part);
    pith_tensor_info info;
    for (size_t i = 0, at = 0; pith_tensor_at(part, i, &info); i++, at += info.count) {
        if (strncmp(info.name, prefix, strlen(prefix)) == 0)
            cr_assert(same_bits(before + at, after + at, info.count * sizeof(float)), "%s",
                      info.name);
        else
            ASSERT_NEAR(relative_error(got + at, expected + at, info.count), 0, 1e-4);
    }
    cr_assert_lt(info_of(part).arena_bytes, info_of(whole).arena_bytes);
    pith_destroy(start);
    pith_destroy(whole);
    pith_destroy(part);
}

Test(graph, a_frozen_section_stays_and_the_others_get_the_same_gradients)
{
    static const char *const objectives[] = {"", "classes=4 likelihood=gaussian",
                                             "model=ae contractive=0.1 activation=tanh",
                                             "conv=5,9 hidden=none"};
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        frozen_section = PITH_ENCODER;
        check_frozen(objectives[i], "encoder.");
        frozen_section = PITH_DECODER;
        check_frozen(objectives[i], "decoder.");
    }
}

static bool triangle(const pith_config *config, size_t input, size_t unit)
{
    (void)config;
    return input < unit;
}

static void describe_masked(pith_draft *d)
{
    pith_assemble(d);
    d->parameters[0].mask = triangle;
}

Test(graph, masked_weights_stay_zero_while_the_others_learn)
{
    const pith_data data = random_rows(ROWS, FEATURES, 1);
    const pith_config config = config_for("hidden=150 activation=tanh");
    FOR_EACH_ISA (isa) {
        pith_model *model = stepped(describe_masked, &config, (pith_options){.isa = isa}, &data, 0);
        fill_tensor(model, "encoder.fc1.weight", 0.01F);
        OK(pith_train_step(model, &data, NULL, &last_error));
        const float *weights = weights_of(model); /* [units][inputs] */
        for (size_t i = 0; i < (size_t)150 * FEATURES; i++)
            cr_assert(triangle(NULL, i % FEATURES, i / FEATURES)
                          ? weights[i] != 0.01F && weights[i] != 0
                          : weights[i] == 0);
        pith_destroy(model);
    }
}

/* The first row's reconstruction loss, with one unit of its code moved. */
static double loss_at(pith_model *model, const pith_reader *reader, size_t unit, float shift)
{
    pith_pass pass = pith_new_pass(model, reader);
    pass.rows = 1;
    pass.backward_follows = true;
    model->context.picked[0] = 0;
    model->context.row_weight[0] = 1;
    pith_run_forward(&pass, PITH_ENCODER, PITH_LATENT);
    model->context.code.values[unit] += shift;
    pith_run_forward(&pass, PITH_DECODER, PITH_LIKELIHOOD);
    const double loss = model->context.row_loss[0];
    pith_run_backward(&pass);
    return loss;
}

Test(graph, the_gradient_by_the_code_alone_has_the_slope_of_the_loss)
{
    static const char *const objectives[] = {"activation=tanh classes=4",
                                             "activation=tanh conv=3 likelihood=gaussian model=ae"};
    const pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        const pith_config config = config_for(objectives[i]);
        pith_model *model = stepped(NULL, &config, (pith_options){0}, &data, 5), *shared;
        const float *weights = weights_of(model);
        OK(pith_build((pith_recipe){.source = model, .code_gradient = true}, SIZE_MAX, &shared,
                      &last_error));
        pith_reader reader;
        OK(pith_open_data(shared, &data, &reader, &last_error));
        for (size_t unit = 0; unit < config.latent; unit++) {
            double slope =
                (loss_at(shared, &reader, unit, 0.03F) - loss_at(shared, &reader, unit, -0.03F)) /
                0.06;
            loss_at(shared, &reader, unit, 0);
            ASSERT_NEAR(shared->context.code.gradient[unit], slope, 2e-3 * (1 + fabs(slope)));
        }
        cr_assert(same_bits(weights, weights_of(model), info_of(model).parameters * sizeof(float)));
        pith_destroy(shared);
        pith_destroy(model);
    }
}

Test(graph, sampling_decodes_the_priors_codes)
{
    pith_model *model = model_of(FEATURES, "hidden=9 latent=3");
    float codes[200 * 3], *sampled = FLOATS((size_t)200 * FEATURES),
                          *decoded = FLOATS((size_t)200 * FEATURES);
    OK(pith_sample_codes(model, 200, 7, codes, &last_error));
    OK(pith_decode(model, codes, NULL, 200, decoded, &last_error));
    OK(pith_sample(model, 200, NULL, 7, sampled, &last_error));
    cr_assert(same_bits(sampled, decoded, sizeof(float) * 200 * FEATURES));
    pith_destroy(model);
    model = model_of(FEATURES, "model=ae likelihood=l1");
    cr_assert_eq(info_of(model).capabilities, PITH_HAS_DENSITY);
    REFUSED(PITH_INVALID, "no prior", pith_sample_codes(model, 1, 7, codes, &last_error));
    pith_destroy(model);
}
