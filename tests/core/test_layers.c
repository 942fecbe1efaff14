/* What no fixture shows of dropout and normalisation: when the running statistics move, and that
 * only training looks across rows or draws masks. */
#include "support.h"

enum { FEATURES = 24, ROWS = 20 };

static const char *const stacks[] = {"hidden=19", "conv=5,3 hidden=none samples=2"};

static pith_config config_for(const char *stack, const char *more)
{
    char settings[256];
    snprintf(settings, sizeof settings, "latent=3 batch-size=20 lr=0.01 %s %s", stack, more);
    describe_case("%s", settings);
    return config_of(FEATURES, settings);
}

/* How many of the running statistics whose names start with `prefix` differ from `before`. */
static size_t moved_statistics(const pith_model *model, const float *before, const char *prefix)
{
    const float *now = weights_of(model);
    size_t moved = 0, seen = 0;
    pith_tensor_info info;
    for (size_t i = 0, at = 0; pith_tensor_at(model, i, &info); i++, at += info.count) {
        if (strncmp(info.name, prefix, strlen(prefix)) != 0 || !strstr(info.name, ".running_"))
            continue;
        seen++;
        moved += !same_bits(now + at, before + at, info.count * sizeof *now);
    }
    cr_assert_gt(seen, 0, "%s", current_case());
    return moved;
}

Test(batch_norm, only_a_step_that_updates_on_several_rows_moves_the_statistics)
{
    const pith_data data = pattern_rows(ROWS, FEATURES), one = some_rows(data, 3, 1);
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        const pith_config config = config_for(stacks[i], "norm=batch weight-decay=1");
        pith_model *model = model_from(&config, (pith_options){.keep_gradients = true});
        OK(pith_adapt(model, &data, &last_error));
        const float *start = weights_of(model);
        OK(pith_replay_step(model, &data, NULL, false, NULL, &last_error));
        OK(pith_score(model, &data, FLOATS(ROWS), NULL, &last_error));
        OK(pith_train_step(model, &one, NULL, &last_error));
        cr_assert_not(same_bits(weights_of(model), start, FEATURES * sizeof *start));
        fill_tensor(model, "encoder.fc_mu.bias", 3e38F);
        REFUSED(PITH_DIVERGED, "diverged", pith_train_step(model, &data, NULL, &last_error));
        ASSERT_NEAR(moved_statistics(model, start, ""), 0, 0);

        set_weights(model, start);
        OK(pith_train_step(model, &data, NULL, &last_error));
        ASSERT_NEAR(moved_statistics(model, start, ""),
                    4 * (config.hidden.count + config.conv.count), 0);
        pith_destroy(model);
    }
}

Test(batch_norm, a_frozen_part_keeps_its_statistics_and_trains_with_them)
{
    const pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; i < 2 * COUNT_OF(stacks); i++) {
        const bool encoder = i % 2;
        pith_config config = config_for(stacks[i / 2], "norm=batch");
        config.freeze = encoder ? PITH_FREEZE_ENCODER : PITH_FREEZE_DECODER;
        pith_model *model = model_from(&config, (pith_options){0});
        OK(pith_adapt(model, &data, &last_error));
        const float *start = weights_of(model);
        pith_losses step;
        OK(pith_train_step(model, &data, &step, &last_error));
        ASSERT_NEAR(moved_statistics(model, start, encoder ? "encoder." : "decoder."), 0, 0);
        cr_assert_gt(moved_statistics(model, start, encoder ? "decoder." : "encoder."), 0);
        pith_evaluation evaluated;
        OK(pith_evaluate(model, &data, 0, 1, &evaluated, &last_error));
        if (encoder)
            ASSERT_NEAR(step.kl, evaluated.kl, 1e-5 * evaluated.kl);
        pith_destroy(model);
    }
}

Test(batch_norm, early_stopping_keeps_the_best_epochs_statistics)
{
    /* The last batch of each epoch has one row. Other data for testing makes the best epoch early.
     */
    const pith_data train = pattern_rows(2 * ROWS + 1, FEATURES);
    pith_data test = pattern_rows(ROWS, FEATURES);
    memset((void *)test.values, 128, (size_t)ROWS * FEATURES);
    for (size_t i = 0; i < COUNT_OF(stacks); i++) {
        pith_config config = config_for(stacks[i], "norm=batch epochs=100 patience=4");
        pith_model *stopped = model_from(&config, (pith_options){0});
        OK(pith_fit(stopped, &train, &test, NULL, NULL, &last_error));
        config.epochs = info_of(stopped).best_epoch;
        config.patience = 0;
        cr_assert_eq(info_of(stopped).epochs, config.epochs + 4);
        pith_model *brief = model_from(&config, (pith_options){0});
        OK(pith_fit(brief, &train, NULL, NULL, NULL, &last_error));
        pith_model *loaded = saved_and_loaded(stopped, (pith_options){.inference_only = true});
        cr_assert(same_weights(stopped, brief) && same_weights(loaded, brief));
        pith_destroy(stopped);
        pith_destroy(brief);
        pith_destroy(loaded);
    }
}

Test(layers, a_rows_score_does_not_depend_on_the_rows_around_it)
{
    static const char *const options[] = {"norm=batch dropout=0.3", "norm=layer residual=true"};
    const pith_data data = pattern_rows(ROWS, FEATURES);
    float *together = FLOATS(ROWS);
    for (size_t i = 0; i < COUNT_OF(options) * COUNT_OF(stacks); i++) {
        const pith_config config = config_for(stacks[i / 2], options[i % 2]);
        pith_model *model = model_from(&config, (pith_options){0});
        OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
        OK(pith_score(model, &data, together, NULL, &last_error));
        for (size_t row = 0; row < ROWS; row++) {
            const pith_data one = some_rows(data, row, 1);
            float alone;
            OK(pith_score(model, &one, &alone, NULL, &last_error));
            ASSERT_NEAR(alone, together[row], 1e-5 * together[row]);
        }
        pith_destroy(model);
    }
}

Test(layers, a_large_mean_does_not_swamp_the_variance)
{
    static const char *const norms[] = {"norm=batch", "norm=layer"};
    const pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; i < COUNT_OF(norms); i++) {
        const pith_config config = config_for(stacks[0], norms[i]);
        FOR_EACH_ISA (isa) {
            pith_model *model =
                model_from(&config, (pith_options){.isa = isa, .keep_gradients = true});
            OK(pith_adapt(model, &data, &last_error));
            pith_losses losses[2];
            for (int large = 0; large < 2; large++) {
                fill_tensor(model, "encoder.fc1.bias", large ? 500 : 0);
                OK(pith_replay_step(model, &data, NULL, false, &losses[large], &last_error));
            }
            ASSERT_NEAR(losses[1].kl, losses[0].kl, 1e-3 * losses[0].kl);
            pith_destroy(model);
        }
    }
}
