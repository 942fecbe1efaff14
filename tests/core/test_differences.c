/* Gradients against finite differences of the objective, and the random changes to the input that
 * no fixture can replay. A step without an update repeats its draws. */
#include "graphs.h"

#define STEP 0x1p-7F

static double summed_objective(pith_model *model, const pith_data *batch)
{
    pith_losses losses;
    OK(pith_replay_step(model, batch, NULL, false, &losses, &last_error));
    return losses.objective * (double)batch->rows;
}

static double slope_towards(pith_model *model, const pith_data *batch, float *weights, size_t i,
                            float step, double centre)
{
    float kept = weights[i];
    weights[i] = kept + step;
    set_weights(model, weights);
    weights[i] = kept;
    return (summed_objective(model, batch) - centre) / step;
}

/* Under iwae, their gradient is the objective's only on average over the noise. */
static size_t encoder_weights(const pith_model *model)
{
    pith_tensor_info info;
    size_t count = 0;
    for (size_t i = 0; pith_tensor_at(model, i, &info) && strstr(info.name, "encoder."); i++)
        count += info.count;
    return count;
}

static void check_differences(const char *settings, pith_isa isa, void (*describe)(pith_draft *))
{
    char all[256];
    snprintf(all, sizeof all, "hidden=5 latent=2 batch-size=4 activation=tanh %s", settings);
    describe_case("%s, %s", all, pith_isa_name(isa));
    seed_random(1);
    pith_config config = config_of(6, all);
    pith_model *model =
        described_model(describe, &config, (pith_options){.isa = isa, .keep_gradients = true});
    pith_data batch = random_rows(4, 6, 0.7);
    batch.labels = (const int32_t[]){0, 2, 1, 2};
    if (config.missing)
        ((float *)batch.values)[8] = NAN;
    OK(pith_adapt(model, &batch, &last_error));
    size_t count = info_of(model).parameters, kinks = 0;
    float *weights = FLOATS(count);
    for (size_t i = 0; i < count; i++)
        weights[i] = random_uniform(-0.7F, 0.7F);
    set_weights(model, weights);
    double centre = summed_objective(model, &batch);
    const float *gradients = gradients_of(model);
    /* Dividing by a deviation over a few values bends the objective sharply, and a weight that
     * all pixels share meets many kinks. */
    const bool bends = config.norm != PITH_NORM_NONE || (config.decoder && config.shape.width);
    const float step = bends ? STEP / 4 : STEP;

    for (size_t i = config.iwae ? encoder_weights(model) : 0; i < count; i++) {
        double left = slope_towards(model, &batch, weights, i, -step, centre);
        double right = slope_towards(model, &batch, weights, i, step, centre);
        double tolerance = 2e-3 * (1 + fabsf(gradients[i]));
        if (fabs((left + right) / 2 - gradients[i]) <= tolerance)
            continue;
        /* Beside a kink of ReLU or |x| only one side is smooth; a half step removes its bend. */
        kinks++;
        left = 2 * slope_towards(model, &batch, weights, i, -step / 2, centre) - left;
        right = 2 * slope_towards(model, &batch, weights, i, step / 2, centre) - right;
        ASSERT_NEAR(fmin(fabs(left - gradients[i]), fabs(right - gradients[i])), 0, tolerance);
    }
    cr_expect_leq(kinks, count / 10, "%s: %zu of %zu differ", current_case(), kinks, count);
    pith_destroy(model);
}

Test(differences, every_objective_has_the_slope_of_its_gradient)
{
    static const char *const objectives[] = {
        "",
        "activation=relu",
        "activation=sigmoid hidden=4,3",
        "hidden=none",
        "beta=3 free-bits=0.2",
        "samples=3",
        "samples=3 iwae=true beta=0.5",
        "classes=3",
        "likelihood=gaussian missing=true",
        "likelihood=mse",
        "likelihood=l1",
        "likelihood=l1 samples=2 iwae=true",
        "likelihood=mse fixed-scale=0.8",
        "binarize=true",
        "denoise=0.3",
        "denoise=0.3 denoise-kind=gaussian binarize=true",
        "model=ae denoise=0.3 sparsity=0.2",
        "model=ae contractive=0.5 denoise=0.2 denoise-kind=gaussian",
        "model=ae contractive=0.5 sparsity=0.2 activation=sigmoid",
        "model=ae contractive=0.5 activation=relu",
        "shape=3x2 conv=2 hidden=none binarize=true",
        "shape=2x3 conv=3 model=ae denoise=0.3 sparsity=0.2",
        "dropout=0.3 hidden=5,4 samples=2",
        "dropout=0.3 model=ae contractive=0.5 activation=relu",
        "dropout=0.3 shape=3x2 conv=3 activation=relu",
        "norm=batch",
        "norm=batch samples=3 iwae=true",
        "norm=batch shape=3x2 conv=3 model=ae sparsity=0.2",
        "norm=layer samples=2",
        "norm=layer shape=3x2 conv=4",
        "residual=true hidden=6,6,2",
        "residual=true hidden=2 model=ae activation=relu",
        "residual=true norm=batch dropout=0.2 shape=3x2 conv=3 classes=3",
        "prior=mixture prior-components=3 samples=2 beta=0.7",
        "prior=mixture prior-components=3 samples=2 iwae=true flow=1",
        "prior=mixture prior-components=3 free-bits=0.01",
        "flow=2 classes=3",
        "decoder=autoregressive decoder-width=4 likelihood=gaussian missing=true",
        "decoder=autoregressive decoder-width=4 shape=3x2 decoder-reach=1 samples=2",
        "decoder=autoregressive decoder-width=3 shape=2x1x3 decoder-reach=1 likelihood=mse",
    };
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < COUNT_OF(objectives); i++)
            check_differences(objectives[i], isa, NULL);
    }
}

/* The gradient by each of the encoder's last biases, over many batches of noise. */
Test(differences, doubly_reparameterised_gradients_have_the_slope_of_the_mean_bound)
{
    enum { COPIES = 4096, UNITS = 2 };
    static const char *const objectives[] = {"", "beta=0.5",
                                             "flow=1 prior=mixture prior-components=3"};
    for (size_t i = 0; i < COUNT_OF(objectives); i++) {
        char all[256];
        snprintf(all, sizeof all,
                 "hidden=5 latent=2 activation=tanh batch-size=4096 samples=5 iwae=true %s",
                 objectives[i]);
        describe_case("%s", all);
        const pith_config config = config_of(6, all);
        pith_model *model = model_from(&config, (pith_options){.keep_gradients = true});
        pith_data batch = random_rows(1, 6, 0.7);
        batch.select = scratch(COPIES, sizeof(size_t));
        batch.rows = COPIES;
        float *weights = FLOATS(info_of(model).parameters);
        for (size_t j = 0; j < info_of(model).parameters; j++)
            weights[j] = random_uniform(-0.7F, 0.7F);
        set_weights(model, weights);
        const double centre = summed_objective(model, &batch);
        const float *gradients = gradients_of(model);
        for (size_t j = 0; j < (size_t)2 * UNITS; j++) {
            const size_t at =
                j % UNITS +
                tensor_offset(model, j < UNITS ? "encoder.fc_mu.bias" : "encoder.fc_logvar.bias",
                              NULL);
            const double slope = (slope_towards(model, &batch, weights, at, STEP, centre) +
                                  slope_towards(model, &batch, weights, at, -STEP, centre)) /
                                 2;
            ASSERT_NEAR(gradients[at] / COPIES, slope / COPIES, 0.035);
            cr_expect_neq(gradients[at], 0);
        }
        pith_destroy(model);
    }
}

Test(differences, a_value_with_several_readers_gets_the_sum_of_their_gradients)
{
    FOR_EACH_ISA (isa) {
        check_differences("", isa, describe_branches);
        check_differences("activation=relu samples=2", isa, describe_branches);
        check_differences("activation=sigmoid likelihood=gaussian model=ae", isa,
                          describe_branches);
    }
}

enum { CELLS = 20001 };

typedef struct seen {
    float *input, *target; /* [CELLS] */
} seen;

/* What one row of 0.25s became. A layer's weight gradient is its input times its bias gradient,
 * and the gradient by a zero logit is 0.5 - target. */
static seen observe(const char *settings, pith_isa isa, int earlier_steps)
{
    describe_case("%s, %s", settings, pith_isa_name(isa));
    pith_config config = config_of(CELLS, settings);
    config.hidden.count = 0;
    config.latent = config.batch_size = 1;
    pith_model *model = model_from(&config, (pith_options){.isa = isa, .keep_gradients = true});
    float *row = FLOATS(CELLS);
    for (size_t j = 0; j < CELLS; j++)
        row[j] = 0.25F;
    pith_data batch = float_rows(row, 1, CELLS);
    OK(pith_adapt(model, &batch, &last_error));
    for (int step = 0; step < earlier_steps; step++)
        OK(pith_train_step(model, &batch, NULL, &last_error));
    set_weights(model, FLOATS(info_of(model).parameters));
    fill_tensor(model, "encoder.fc_mu.bias", 1);
    summed_objective(model, &batch);
    float *gradients = gradients_of(model);
    seen result = {gradients + tensor_offset(model, "encoder.fc_mu.weight", NULL),
                   gradients + tensor_offset(model, "decoder.fc1.bias", NULL)};
    ASSERT_NEAR(gradients[tensor_offset(model, "encoder.fc_mu.bias", NULL)], 1, 1e-6);
    for (size_t j = 0; j < CELLS; j++)
        result.target[j] = 0.5F - result.target[j];
    pith_destroy(model);
    return result;
}

static double share_equal_to(const float *values, float value)
{
    size_t count = 0;
    for (size_t j = 0; j < CELLS; j++)
        count += fabsf(values[j] - value) < 1e-5F;
    return (double)count / CELLS;
}

Test(corruption, masking_zeroes_a_share_of_the_input_and_spares_the_target)
{
    FOR_EACH_ISA (isa) {
        seen row = observe("denoise=0.3", isa, 0);
        ASSERT_NEAR(share_equal_to(row.input, 0), 0.3, 0.015);
        ASSERT_NEAR(share_equal_to(row.input, 0) + share_equal_to(row.input, 0.25F), 1, 1e-9);
        ASSERT_NEAR(share_equal_to(row.target, 0.25F), 1, 0);
    }
}

Test(corruption, gaussian_noise_has_the_given_deviation_and_spares_the_target)
{
    FOR_EACH_ISA (isa) {
        seen row = observe("denoise=0.3 denoise-kind=gaussian", isa, 0);
        double sum = 0, squares = 0;
        for (size_t j = 0; j < CELLS; j++) {
            sum += row.input[j] - 0.25;
            squares += pow(row.input[j] - 0.25, 2);
        }
        ASSERT_NEAR(sum / CELLS, 0, 0.01);
        ASSERT_NEAR(sqrt(squares / CELLS), 0.3, 0.007);
        ASSERT_NEAR(share_equal_to(row.target, 0.25F), 1, 0);
    }
}

Test(corruption, binarising_draws_input_and_target_together_and_afresh)
{
    FOR_EACH_ISA (isa) {
        seen row = observe("binarize=true", isa, 0), later = observe("binarize=true", isa, 1);
        ASSERT_NEAR(share_equal_to(row.input, 1), 0.25, 0.015);
        ASSERT_NEAR(share_equal_to(row.input, 0) + share_equal_to(row.input, 1), 1, 1e-9);
        ASSERT_NEAR(relative_error(row.target, row.input, CELLS), 0, 1e-5);
        for (size_t j = 0; j < CELLS; j++)
            later.input[j] *= row.input[j];
        ASSERT_NEAR(share_equal_to(later.input, 1), 0.25 * 0.25, 0.008);
    }
}
