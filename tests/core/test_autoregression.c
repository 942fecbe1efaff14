/* No value leaks into its own prediction, and a sweep is the same model as a forward pass. */
#include "model/model.h"
#include "support.h"

enum { CELLS = 9, IMAGES = 1 << CELLS, UNITS = 2 };

static const char *const decoders[] = {
    "shape=3x3 decoder-reach=1", "shape=3x3 decoder-reach=2 decoder-depth=3",
    "shape=3x1x3 decoder-reach=1", "decoder-width=5", "decoder-width=20 decoder-depth=1"};

/* With weights large enough for every input to matter. */
static pith_model *lively_model(size_t features, const char *settings, pith_isa isa)
{
    char all[256];
    snprintf(all, sizeof all,
             "decoder=autoregressive decoder-width=12 hidden=6 latent=2 scaling=none %s", settings);
    describe_case("%s, %s", settings, pith_isa_name(isa));
    const pith_config config = config_of(features, all);
    pith_model *model = model_from(&config, (pith_options){.isa = isa});
    float *weights = FLOATS(info_of(model).parameters);
    for (size_t i = 0; i < info_of(model).parameters; i++)
        weights[i] = random_uniform(-0.6F, 0.6F);
    set_weights(model, weights);
    return model;
}

/* -log p(row | code) */
static double cost_of(pith_model *model, const float *row, const float *code)
{
    const pith_data data = float_rows(row, 1, pith_get_config(model)->features);
    pith_reader reader;
    OK(pith_open_data(model, &data, &reader, &last_error));
    pith_pass pass = pith_new_pass(model, &reader);
    pass.rows = 1;
    model->context.picked[0] = 0;
    pith_run_forward(&pass, PITH_ENCODER, PITH_LATENT);
    memcpy(model->context.code.values, code, UNITS * sizeof *code);
    pith_run_forward(&pass, PITH_DECODER, PITH_LIKELIHOOD);
    return model->context.row_loss[0];
}

static double *probabilities(pith_model *model, const float *code)
{
    double *p = scratch(IMAGES, sizeof *p);
    for (size_t image = 0; image < IMAGES; image++) {
        float row[CELLS];
        for (size_t j = 0; j < CELLS; j++)
            row[j] = (float)(image >> j & 1);
        p[image] = exp(-cost_of(model, row, code));
    }
    return p;
}

static float *generated(pith_model *model, const float *code, size_t rows)
{
    float *codes = FLOATS(rows * UNITS), *out = FLOATS(rows * pith_get_config(model)->features);
    for (size_t i = 0; i < rows * UNITS; i++)
        codes[i] = code[i % UNITS];
    OK(pith_generate(model, codes, NULL, rows, 3, out, &last_error));
    return out;
}

Test(autoregression, the_probabilities_of_all_images_sum_to_one_for_any_code)
{
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < COUNT_OF(decoders); i++) {
            pith_model *model = lively_model(CELLS, decoders[i], isa);
            for (int trial = 0; trial < 2; trial++) {
                const double *p = probabilities(model, normal_floats(UNITS));
                double sum = 0, coupling = 0;
                for (size_t image = 0; image < IMAGES; image++)
                    sum += p[image];
                ASSERT_NEAR(sum, 1, 1e-5);
                /* Independent cells would have the same odds whatever the others are. */
                for (size_t image = 0; image < IMAGES / 2; image++)
                    coupling =
                        fmax(coupling,
                             fabs(log(p[image + IMAGES / 2] / p[image] * p[0] / p[IMAGES / 2])));
                cr_assert_gt(coupling, 0.05, "%s", current_case());
            }
            pith_destroy(model);
        }
    }
}

Test(autoregression, sampled_frequencies_match_the_probabilities)
{
    enum { DRAWS = 30000 };
    for (size_t i = 0; i < COUNT_OF(decoders); i++) {
        pith_model *model = lively_model(CELLS, decoders[i], PITH_ISA_AUTO);
        const float *code = normal_floats(UNITS), *out = generated(model, code, DRAWS);
        const double *p = probabilities(model, code);
        double counts[IMAGES] = {0}, chi_square = 0, cells = 0;
        for (size_t row = 0; row < DRAWS; row++) {
            size_t image = 0;
            for (size_t j = 0; j < CELLS; j++)
                image |= (size_t)out[row * CELLS + j] << j;
            counts[image]++;
        }
        for (size_t image = 0; image < IMAGES; image++) {
            const double expected = p[image] * DRAWS;
            cells += expected >= 5;
            chi_square += expected >= 5 ? pow(counts[image] - expected, 2) / expected : 0;
        }
        cr_assert_gt(cells, 100);
        ASSERT_NEAR(chi_square, cells, 4 * sqrt(2 * cells));
        pith_destroy(model);
    }
}

/* Each value then lies one draw of noise from its prediction, so a row costs the noise's entropy.
 * The likeliest values lie on their predictions. */
Test(autoregression, continuous_values_are_drawn_about_the_forward_passes_predictions)
{
    enum { FEATURES = 60, DRAWS = 150 };
    static const char *const kinds[] = {"shape=5x4x3 decoder-reach=1 likelihood=gaussian",
                                        "shape=10x6 likelihood=l1 decoder-width=51",
                                        "decoder-width=70 activation=tanh likelihood=mse"};
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < COUNT_OF(kinds); i++) {
            pith_model *model = lively_model(FEATURES, kinds[i], isa);
            float *weights = weights_of(model), *likeliest = FLOATS(FEATURES);
            for (size_t j = 0; j < info_of(model).parameters; j++)
                weights[j] /= 4; /* or the values would grow from cell to cell */
            set_weights(model, weights);
            fill_tensor(model, "pith.likelihood.log_variance", logf(0.25F - 1e-3F));
            const bool laplace = strstr(kinds[i], "l1");
            const double least = laplace ? 0 : log(2 * M_PI * 0.25) / 2;
            const float *code = normal_floats(UNITS), *out = generated(model, code, DRAWS);
            OK(pith_decode(model, code, NULL, 1, likeliest, &last_error));
            ASSERT_NEAR(cost_of(model, likeliest, code) / FEATURES, least, 1e-5);
            double sum = 0;
            for (size_t row = 0; row < DRAWS; row++)
                sum += cost_of(model, out + row * FEATURES, code);
            ASSERT_NEAR(sum / DRAWS / FEATURES, least + (laplace ? 1 : 0.5), 0.04);
            pith_destroy(model);
        }
    }
}

Test(autoregression, a_gap_is_filled_from_the_known_cells_before_it)
{
    enum { ROWS = 2000, COLUMNS = 3 };
    float *values = normal_floats((size_t)ROWS * COLUMNS), out[COLUMNS];
    for (float *row = values; row < values + (size_t)ROWS * COLUMNS; row += COLUMNS)
        row[2] = row[0] - row[1] + 0.05F * row[2];
    const pith_data data = float_rows(values, ROWS, COLUMNS);
    /* Such a beta leaves the code empty. */
    pith_model *model =
        model_of(COLUMNS, "decoder=autoregressive decoder-width=4 hidden=4 latent=1 beta=50 "
                          "scaling=standard likelihood=gaussian missing=true lr=0.02 epochs=15");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    const pith_data gap = float_rows((const float[]){1, -0.5F, NAN}, 1, COLUMNS);
    OK(pith_reconstruct(model, &gap, out, &last_error));
    ASSERT_NEAR(out[2], 1.5, 0.15);
    pith_destroy(model);
}
