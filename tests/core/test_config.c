/* Settings: their defaults, their text, and what is refused. */
#include "support.h"

Test(config, the_default_is_the_reference_job)
{
    pith_model *model = model_of(784, "");
    const pith_config *c = pith_get_config(model);
    cr_assert(c->epochs == 30 && c->batch_size == 128 && c->lr == 1e-3 && c->beta == 1);
    cr_assert(c->activation == PITH_RELU && c->likelihood == PITH_BERNOULLI);
    cr_assert_eq(info_of(model).parameters, 652824);
    pith_tensor_info info;
    cr_assert_neq(tensor_offset(model, "encoder.fc1.weight", &info), SIZE_MAX);
    cr_assert(info.rank == 2 && info.shape[0] == 400 && info.shape[1] == 784);
    pith_destroy(model);
}

Test(config, what_get_writes_set_reads_back_exactly)
{
    for (size_t i = 0; objective_at(i); i++) {
        pith_config config = config_of(12, objective_at(i)), copy = config_of(1, "");
        config.lr = 1.0 / 3000;
        config.seed = UINT64_MAX;
        config.shape = (pith_shape){2, 2, 3};
        const pith_setting *setting;
        for (size_t index = 0; (setting = pith_setting_at(index)); index++) {
            pith_setting_text value;
            OK(pith_config_get(&config, setting->name, &value, &last_error));
            OK(pith_config_set(&copy, setting->name, value.text, &last_error));
        }
        cr_assert(same_bits(&config, &copy, sizeof config), "%s", objective_at(i));
    }
}

Test(config, bad_text_is_named_and_changes_nothing)
{
    static const char *const cases[][2] = {
        {"latent", ""},
        {"latent", "-1"},
        {"latent", "2.5"},
        {"latent", "4294967296"},
        {"latent", "20x"},
        {"seed", "-1"},
        {"lr", "fast"},
        {"lr", "0,001"},
        {"lr", ""},
        {"hidden", "40,"},
        {"hidden", "40,,20"},
        {"hidden", "40,-3"},
        {"shape", "28"},
        {"shape", "2x2x2x2"},
        {"iwae", "maybe"},
        {"activation", "gelu"},
        {"activation", "re"},
        {"colour", "blue"},
        {"seed", "18446744073709551616"},
    };
    pith_config config = config_of(10, ""), before = config;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%s=%s", cases[i][0], cases[i][1]);
        REFUSED(PITH_INVALID, cases[i][0],
                pith_config_set(&config, cases[i][0], cases[i][1], &last_error));
        cr_assert(same_bits(&config, &before, sizeof config), "%s", current_case());
    }
}

Test(config, senseless_settings_are_refused_with_the_reason)
{
    /* The settings, and a word of the reason. */
    static const char *const cases[][2] = {
        {"features=0", "features"},
        {"features=16777217", "features"},
        {"latent=0", "latent"},
        {"batch-size=0", "batch"},
        {"batch-size=65536 samples=65536", "samples"},
        {"samples=0", "samples"},
        {"classes=65537", "classes"},
        {"shape=3x3", "shape"},
        {"window=5", "window"},
        {"window=0", "window"},
        {"lr=0", "lr"},
        {"lr=-1", "lr"},
        {"beta=-1", "beta"},
        {"free-bits=-1", "free"},
        {"kl-warmup=-1", "warm"},
        {"weight-decay=-1", "decay"},
        {"validation=1", "validation"},
        {"denoise=1", "denoise"},
        {"dropout=1", "dropout"},
        {"dropout=0.1 hidden=none", "hidden"},
        {"norm=layer hidden=none", "hidden"},
        {"residual=true hidden=none", "hidden"},
        {"norm=batch batch-size=1", "batch-size"},
        {"norm=layer hidden=5,1", "one unit"},
        {"norm=layer features=6 shape=2x3 conv=1", "one unit"},
        {"norm=layer model=ae contractive=1", "plain"},
        {"residual=true model=ae contractive=1", "plain"},
        {"iwae=true", "samples"},
        {"model=ae prior=mixture", "model ae"},
        {"model=ae flow=1", "model ae"},
        {"prior=mixture prior-components=0", "prior-components"},
        {"flow=1 latent=1", "latent of 2"},
        {"decoder=autoregressive decoder-depth=0", "decoder-depth"},
        {"decoder=autoregressive features=1", "2 values"},
        {"decoder=autoregressive features=5000", "give their shape"},
        {"decoder=autoregressive features=4 shape=2x2 mean-bias=true", "mean image"},
        {"iwae=true samples=5 free-bits=1", "free"},
        {"contractive=1", "contractive"},
        {"sparsity=1", "sparsity"},
        {"model=ae beta=2", "beta"},
        {"model=ae free-bits=1", "free"},
        {"model=ae kl-warmup=1", "warm"},
        {"model=ae samples=2", "samples"},
        {"model=ae hidden=none contractive=1", "hidden"},
        {"model=ae hidden=none sparsity=1", "hidden"},
        {"fixed-scale=1", "scale"},
        {"likelihood=gaussian fixed-scale=1", "scale"},
        {"likelihood=gaussian scaling=standard binarize=true", "binarize"},
        {"scaling=standard", "ernoulli"},
        {"features=13 conv=4", "shape"},
        {"shape=4x3 conv=4,4", "halve"},
        {"shape=4x3 conv=4 model=ae contractive=1", "conv"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%s", cases[i][0]);
        pith_config config = config_of(12, "");
        pith_model *model = NULL;
        pith_status status = apply_settings(&config, cases[i][0]);
        REFUSED(PITH_INVALID, cases[i][1],
                status ? status : pith_create(&config, NULL, &model, &last_error));
    }
}

Test(config, fields_set_directly_are_checked_too)
{
    pith_config configs[7];
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        configs[i] = config_of(12, "");
    configs[0].lr = NAN;
    configs[1].beta = INFINITY;
    configs[2].hidden.count = PITH_MAX_LAYERS + 1;
    configs[3].hidden.width[0] = 0;
    configs[4].activation = PITH_LINEAR;
    configs[5].likelihood = (pith_likelihood)99;
    configs[6] = (pith_config){0};
    for (size_t i = 0; i < COUNT_OF(configs); i++)
        cr_assert_eq(pith_config_check(&configs[i], NULL), PITH_INVALID, "case %zu", i);
}

Test(config, defaults_give_way_to_a_choice_but_choices_do_not)
{
    const char *const names[] = {"conv", "likelihood", "hidden", "scaling", "latent"};
    const char *const texts[] = {"8", "bernoulli", "30", "standard", "many"};
    const pith_config defaults = config_of(16, "likelihood=gaussian scaling=standard");
    pith_config config = defaults;
    REFUSED(PITH_INVALID, "latent", pith_config_choose(&config, names, texts, 5, &last_error));
    cr_assert(same_bits(&config, &defaults, sizeof config));
    OK(pith_config_choose(&config, names, texts, 2, &last_error));
    cr_assert(config.hidden.count == 0 && config.scaling == PITH_SCALE_NONE);
    config = defaults;
    OK(pith_config_choose(&config, names, texts, 4, &last_error));
    cr_assert(config.hidden.width[0] == 30 && config.scaling == PITH_SCALE_STANDARD);
}

Test(config, choosing_an_auto_encoder_drops_a_default_beta)
{
    pith_config config = config_of(16, "beta=0.3");
    OK(pith_config_choose(&config, (const char *[]){"model"}, (const char *[]){"ae"}, 1,
                          &last_error));
    OK(pith_config_check(&config, &last_error));
}

Test(config, the_deepest_model_trains)
{
    pith_config config = config_of(5, "batch-size=4");
    config.hidden.count = PITH_MAX_LAYERS;
    for (uint32_t i = 0; i < PITH_MAX_LAYERS; i++)
        config.hidden.width[i] = 3 + i;
    pith_model *model = model_from(&config, (pith_options){0});
    pith_data data = random_rows(4, 5, 1);
    OK(pith_train_step(model, &data, NULL, &last_error));
    pith_model *copy = saved_and_loaded(model, (pith_options){0});
    cr_assert(same_weights(model, copy));
    cr_assert_neq(tensor_offset(copy, "decoder.fc33.bias", NULL), SIZE_MAX);
    pith_destroy(copy);
    pith_destroy(model);
}
