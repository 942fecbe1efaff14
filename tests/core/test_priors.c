/* The mixture prior and the flow, outside training. */
#include "support.h"

Test(priors, draws_follow_the_mixtures_weights_means_and_variances)
{
    enum { DRAWS = 20000, UNITS = 70 }; /* more than a panel */
    pith_model *model = model_of(4, "hidden=none latent=70 prior=mixture prior-components=2");
    float means[2][UNITS], log_variances[2][UNITS], *codes = FLOATS((size_t)DRAWS * UNITS);
    for (size_t j = 0; j < UNITS; j++) {
        means[0][j] = -10;
        means[1][j] = 10 + (float)j;
        log_variances[0][j] = 0;
        log_variances[1][j] = logf(4);
    }
    OK(pith_set_tensor(model, "prior.logits", (const float[]){logf(3), 0}, 2, &last_error));
    OK(pith_set_tensor(model, "prior.means", &means[0][0], (size_t)2 * UNITS, &last_error));
    OK(pith_set_tensor(model, "prior.log_variances", &log_variances[0][0], (size_t)2 * UNITS,
                       &last_error));
    OK(pith_sample_codes(model, DRAWS, 1, codes, &last_error));
    double count = 0, squares = 0;
    for (const float *z = codes; z < codes + (size_t)DRAWS * UNITS; z += UNITS) {
        count += z[0] > 0;
        for (size_t j = 0; z[0] > 0 && j < UNITS; j++)
            squares += pow(z[j] - means[1][j], 2) / UNITS;
    }
    ASSERT_NEAR(count / DRAWS, 0.25, 0.012);
    ASSERT_NEAR(squares / count, 4, 0.05);
    cr_assert(!(info_of(model).capabilities & PITH_HAS_SPHERICAL_PRIOR));
    pith_destroy(model);
}

/* That holds only if the flow's Jacobian and the prior's density are both right. */
Test(priors, the_likelihoods_of_all_rows_sum_to_one)
{
    enum { CELLS = 4, ROWS = 1 << CELLS };
    static const char *const kinds[] = {"flow=3", "prior=mixture prior-components=4",
                                        "flow=1 prior=mixture"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char all[128];
        snprintf(all, sizeof all, "hidden=5 latent=3 %s", kinds[i]);
        describe_case("%s", kinds[i]);
        pith_model *model = model_of(CELLS, all);
        fill_tensor(model, "encoder.fc_logvar.bias", 1); /* wide enough to cover the posterior */
        double sum = 0;
        for (size_t image = 0; image < ROWS; image++) {
            float row[CELLS];
            for (size_t j = 0; j < CELLS; j++)
                row[j] = (float)(image >> j & 1);
            const pith_data data = float_rows(row, 1, CELLS);
            pith_evaluation result;
            OK(pith_evaluate(model, &data, 8000, image, &result, &last_error));
            sum += exp(-result.nll);
            cr_assert(result.kl > 0 && result.loss > result.nll);
        }
        ASSERT_NEAR(sum, 1, 0.015);
        pith_destroy(model);
    }
}

Test(priors, a_flows_code_is_the_centre_of_its_draws)
{
    enum { ROWS = 5, UNITS = 3 };
    pith_model *model = model_of(8, "hidden=5 latent=3 flow=2");
    fill_tensor(model, "encoder.fc_logvar.bias", -30);
    const pith_data data = random_rows(ROWS, 8, 1);
    float codes[ROWS * UNITS], drawn[ROWS * UNITS], decoded[ROWS * 8], rebuilt[ROWS * 8];
    OK(pith_encode(model, &data, codes, NULL, &last_error));
    OK(pith_sample_posterior(model, &data, 1, drawn, &last_error));
    ASSERT_NEAR(relative_error(drawn, codes, COUNT_OF(codes)), 0, 1e-4);
    OK(pith_decode(model, codes, NULL, ROWS, decoded, &last_error));
    OK(pith_reconstruct(model, &data, rebuilt, &last_error));
    cr_assert(same_bits(decoded, rebuilt, sizeof decoded));
    REFUSED(PITH_INVALID, "not Gaussian", pith_encode(model, &data, codes, drawn, &last_error));
    pith_destroy(model);
}

Test(priors, the_flow_freezes_with_the_encoder_and_the_prior_with_the_decoder)
{
    const pith_data data = pattern_rows(32, 8);
    for (int encoder = 0; encoder < 2; encoder++) {
        pith_model *model = model_of(8, encoder ? "flow=1 prior=mixture freeze=encoder"
                                                : "flow=1 prior=mixture freeze=decoder");
        const float *before = weights_of(model);
        OK(pith_train_step(model, &data, NULL, &last_error));
        const float *after = weights_of(model);
        const size_t flow = tensor_offset(model, "flow.output1.bias", NULL),
                     prior = tensor_offset(model, "prior.logits", NULL);
        cr_assert_eq(before[flow] == after[flow], encoder);
        cr_assert_eq(before[prior] == after[prior], !encoder);
        pith_destroy(model);
    }
}
