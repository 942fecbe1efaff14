/* Freezing, clipping, and runs that start from another model. */
#include "support.h"

enum { FEATURES = 24, ROWS = 120 };

#define SMALL "hidden=16 latent=3 batch-size=10 epochs=2 "

static pith_model *trained_on(const pith_data *data, const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings, SMALL "%s", objective);
    describe_case("%s", settings);
    pith_model *model = model_of(data->features, settings);
    OK(pith_fit(model, data, NULL, NULL, NULL, &last_error));
    return model;
}

static pith_model *started_from(const pith_model *source, const char *settings, pith_isa isa)
{
    pith_config config = *pith_get_config(source);
    OK(apply_settings(&config, settings));
    pith_model *model;
    OK(pith_create_from(source, &config, &(pith_options){.isa = isa}, &model, &last_error));
    return model;
}

static float *scores_of(pith_model *model, const pith_data *data)
{
    float *scores = FLOATS(data->rows);
    OK(pith_score(model, data, scores, NULL, &last_error));
    return scores;
}

Test(fine_tuning, starts_as_the_same_function_with_a_fresh_run)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_model *source = trained_on(&data, objective_at(i));
        OK(pith_calibrate(source, &data, 0.05, &last_error));
        pith_model *before = saved_and_loaded(source, (pith_options){0});
        FOR_EACH_ISA (isa) {
            pith_model *model = started_from(source, "lr=0.02 freeze=none", isa);
            size_t epochs;
            pith_history(model, &epochs);
            cr_assert(same_weights(source, model), "%s", current_case());
            cr_assert(!epochs && !info_of(model).steps && !pith_get_calibration(model).rows);
            ASSERT_NEAR(relative_error(scores_of(model, &data), scores_of(source, &data), ROWS), 0,
                        1e-4);
            OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
            cr_assert(!same_weights(source, model));
            pith_destroy(model);
        }
        cr_assert(same_files(source, before));
        pith_destroy(before);
        pith_destroy(source);
    }
}

Test(fine_tuning, a_save_before_the_first_step_changes_nothing)
{
    pith_data data = pattern_rows(ROWS, FEATURES), other = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_model *source = trained_on(&data, objective_at(i));
        pith_model *model = started_from(source, "seed=2", PITH_ISA_AUTO);
        pith_model *loaded = saved_and_loaded(model, (pith_options){0});
        pith_destroy(source);
        OK(pith_fit(model, &other, NULL, NULL, NULL, &last_error));
        OK(pith_fit(loaded, &other, NULL, NULL, NULL, &last_error));
        cr_assert(same_files(model, loaded), "%s", current_case());
        pith_destroy(model);
        pith_destroy(loaded);
    }
}

static void check_frozen(const pith_model *source, const pith_data *data, bool encoder,
                         pith_isa isa)
{
    pith_model *model = started_from(
        source, encoder ? "weight-decay=1 freeze=encoder" : "weight-decay=1 freeze=decoder", isa);
    OK(pith_fit(model, data, NULL, NULL, NULL, &last_error));
    const float *before = weights_of(source), *after = weights_of(model);
    pith_tensor_info info;
    for (size_t i = 0, at = 0; pith_tensor_at(model, i, &info); i++, at += info.count) {
        const bool frozen =
            (strstr(info.name, "encoder.") || strstr(info.name, "flow.")) == encoder;
        const bool same = same_bits(before + at, after + at, info.count * sizeof(float));
        /* A bias before batch normalisation is never trained. */
        cr_assert(frozen ? same : !same || strstr(info.name, "bias"), "%s: %s", current_case(),
                  info.name);
    }
    pith_destroy(model);
}

Test(freezing, one_part_keeps_its_bits_and_the_other_learns)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_model *source = trained_on(&data, objective_at(i));
        FOR_EACH_ISA (isa) {
            check_frozen(source, &data, true, isa);
            check_frozen(source, &data, false, isa);
        }
        pith_destroy(source);
    }
}

/* test_differences.c holds the whole model's gradient to its finite differences. */
Test(freezing, the_trained_part_has_the_gradient_that_it_has_in_the_whole_model)
{
    pith_data data = pattern_rows(10, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_config config = config_of(FEATURES, objective_at(i));
        OK(apply_settings(&config, "latent=3 batch-size=10 mean-bias=false"));
        /* Frozen, it would use its running statistics, and be another function. */
        config.norm = config.norm == PITH_NORM_BATCH ? PITH_NORM_LAYER : config.norm;
        FOR_EACH_ISA (isa) {
            describe_case("%s, %s", objective_at(i), pith_isa_name(isa));
            const float *gradients[3], *weights = NULL;
            size_t encoder = 0, count = 0;
            for (config.freeze = 0; config.freeze < COUNT_OF(gradients); config.freeze++) {
                pith_model *model =
                    model_from(&config, (pith_options){.isa = isa, .keep_gradients = true});
                OK(pith_adapt(model, &data, &last_error));
                weights = weights ? weights : weights_of(model);
                set_weights(model, weights);
                OK(pith_replay_step(model, &data, NULL, false, NULL, &last_error));
                gradients[config.freeze] = gradients_of(model);
                encoder = min_size(tensor_offset(model, "prior.logits", NULL),
                                   tensor_offset(model, "decoder.fc1.weight", NULL));
                count = info_of(model).parameters;
                pith_destroy(model);
            }
            ASSERT_NEAR(relative_error(gradients[PITH_FREEZE_DECODER], gradients[0], encoder), 0,
                        1e-5);
            ASSERT_NEAR(relative_error(gradients[PITH_FREEZE_ENCODER] + encoder,
                                       gradients[0] + encoder, count - encoder),
                        0, 1e-5);
        }
    }
}

static void refuse_encoder_buffer(const pith_buffer_info *buffer, void *moments)
{
    const bool moment = strstr(buffer->name, "adam"), gradient = strstr(buffer->name, "gradient");
    *(size_t *)moments += moment;
    cr_assert(!strstr(buffer->name, "encoder") || !(moment || gradient), "%s", buffer->name);
}

static void refuse_encoder_backward(const pith_operation_info *operation, void *unused)
{
    (void)unused;
    cr_assert(!strstr(operation->name, "encoder") || !operation->backward_in, "%s",
              operation->name);
}

Test(freezing, a_frozen_encoder_has_no_moments_gradients_or_backward_pass)
{
    pith_config config = config_of(FEATURES, "conv=4 hidden=8 clip-norm=1 freeze=encoder");
    size_t moments = 0;
    OK(pith_arena_layout(&config, NULL, refuse_encoder_buffer, &moments, &last_error));
    OK(pith_list_operations(&config, NULL, refuse_encoder_backward, NULL, &last_error));
    cr_assert_eq(moments, 12); /* two for the weight and the bias of three decoder layers */
}

/* With no momentum and a huge epsilon, a step is lr / epsilon times the gradient. */
Test(clipping, a_step_has_the_length_of_the_limit_times_the_rows)
{
    pith_data data = pattern_rows(10, 300);
    for (size_t i = 0; objective_at(i); i++) {
        pith_config config = config_of(300, objective_at(i));
        OK(apply_settings(&config, "adam-beta1=0 adam-epsilon=1e6 lr=1e7 lr-warmup=0 "
                                   "weight-decay=0 clip-norm=0.01"));
        /* Its running statistics would move too. */
        config.norm = config.norm == PITH_NORM_BATCH ? PITH_NORM_LAYER : config.norm;
        FOR_EACH_ISA (isa) {
            describe_case("%s, %s", objective_at(i), pith_isa_name(isa));
            pith_model *model = model_from(&config, (pith_options){.isa = isa});
            OK(pith_adapt(model, &data, &last_error));
            const float *before = weights_of(model);
            OK(pith_train_step(model, &data, NULL, &last_error));
            const float *after = weights_of(model);
            double squares = 0;
            pith_tensor_info tensor;
            for (size_t t = 0; pith_tensor_at(model, t, &tensor); t++) {
                /* These learn at ten times the rate. */
                const bool brisk = !strncmp(tensor.name, "prior.", 6) ||
                                   (config.decoder && (!strncmp(tensor.name, "pith.", 5) ||
                                                       strstr(tensor.name, "mixing")));
                for (size_t j = 0; j < tensor.count; j++)
                    squares += pow((double)(*after++ - *before++) / (brisk ? 10 : 1), 2);
            }
            ASSERT_NEAR(sqrt(squares), 1e7 / 1e6 * 0.01 * 10, 1e-4);
            pith_destroy(model);
        }
    }
}

Test(adam, zeroed_fields_stand_for_the_defaults)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_model *usual = trained_on(&data, "");
    pith_config config = *pith_get_config(usual);
    config.adam_beta1 = config.adam_beta2 = config.adam_epsilon = 0;
    pith_model *zeroed = model_from(&config, (pith_options){0});
    OK(pith_fit(zeroed, &data, NULL, NULL, NULL, &last_error));
    cr_assert(same_files(usual, zeroed));
    config.adam_beta1 = 0.5;
    REFUSED(PITH_INVALID, "adam-epsilon", pith_config_check(&config, &last_error));
    pith_destroy(usual);
    pith_destroy(zeroed);
}

static pith_status choose(pith_config *config, const pith_model *source, const pith_data *data,
                          const char *name, const char *text)
{
    return pith_config_from(config, source, data, NULL, &name, &text, name != NULL, &last_error);
}

Test(fine_tuning, the_length_follows_the_data_and_the_rest_the_model)
{
    pith_data data = table_rows(ROWS, FEATURES), more = table_rows(3000, FEATURES);
    pith_model *source = trained_on(&data, "scaling=standard likelihood=mse lr=0.004 beta=2 "
                                           "kl-warmup=1 freeze=encoder adam-beta1=0.8");
    pith_config c, usual;
    OK(pith_config_for_data(&usual, &more, NULL, false, NULL, NULL, 0, &last_error));
    OK(choose(&c, source, &more, NULL, NULL));
    cr_assert(c.epochs == usual.epochs && c.validation == usual.validation &&
              c.patience == usual.patience);
    cr_assert(c.lr == 0.004 && c.beta == 2 && c.adam_beta1 == 0.8 && c.batch_size == 10);
    cr_assert(c.lr_warmup == 10 && c.kl_warmup == 0 && c.freeze == PITH_FREEZE_NONE);
    OK(choose(&c, source, &more, "validation", "0"));
    cr_assert(c.validation == 0 && c.patience == 0);
    OK(choose(&c, source, &more, "dropout", "0.1"));
    OK(choose(&c, source, &more, "latent", "3"));

    static const char *const refused[][2] = {{"latent", "4"},        {"hidden", "16,16"},
                                             {"activation", "tanh"}, {"scaling", "none"},
                                             {"fixed-scale", "1"},   {"model", "ae"}};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        REFUSED(PITH_INVALID, refused[i][0],
                choose(&c, source, &more, refused[i][0], refused[i][1]));
    pith_model *model;
    REFUSED(PITH_INVALID, "cannot change",
            pith_create_from(source, &usual, NULL, &model, &last_error));
    REFUSED(PITH_INVALID, "random",
            pith_config_for_data(&c, &data, NULL, false, (const char *[]){"freeze"},
                                 (const char *[]){"decoder"}, 1, &last_error));
    pith_destroy(source);
}
