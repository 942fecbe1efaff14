/* A model whose code is its row, so that samples show which draws were accepted. */
#include "synthetic.h"

enum { ROWS = 2000, DRAWS = 3000 };

static pith_model *transparent_model(const char *settings)
{
    char all[128];
    snprintf(all, sizeof all, "hidden=none latent=2 scaling=none likelihood=mse %s", settings);
    pith_model *model = model_of(2, all);
    static const float identity[] = {1, 0, 0, 1};
    set_weights(model, FLOATS(info_of(model).parameters));
    OK(pith_set_tensor(model, "encoder.fc_mu.weight", identity, 4, &last_error));
    OK(pith_set_tensor(model, "decoder.fc1.weight", identity, 4, &last_error));
    if (pith_get_config(model)->model == PITH_VAE)
        fill_tensor(model, "encoder.fc_logvar.bias", -20);
    return model;
}

Test(rejection, accepted_draws_lie_as_densely_as_the_codes)
{
    /* No code lies left of 0, and three times as many lie above 0 as below. */
    float *codes = normal_floats((size_t)2 * ROWS), *out = FLOATS((size_t)2 * DRAWS);
    for (float *z = codes; z < codes + (size_t)2 * ROWS; z += 2) {
        z[0] = fabsf(z[0]);
        z[1] = random_chance(0.75) ? fabsf(z[1]) : -fabsf(z[1]);
    }
    const pith_data data = float_rows(codes, ROWS, 2);
    pith_model *model = transparent_model("");
    double acceptance, left = 0, above = 0;
    OK(pith_sample_rejection(model, &data, DRAWS, NULL, NULL, out, &acceptance, &last_error));
    for (const float *z = out; z < out + (size_t)2 * DRAWS; z += 2) {
        left += z[0] < 0;
        above += z[1] > 0;
    }
    ASSERT_NEAR(left / DRAWS, 0, 0.07);
    ASSERT_NEAR(above / DRAWS, 0.75, 0.04);
    ASSERT_NEAR(acceptance, 0.27, 0.07); /* at best a third */
    pith_destroy(model);
}

Test(rejection, is_refused_where_it_cannot_work)
{
    float *codes = normal_floats((size_t)2 * ROWS), out[2];
    for (size_t i = 0; i < (size_t)2 * ROWS; i++)
        codes[i] += 30;
    const pith_data far = float_rows(codes, ROWS, 2), few = float_rows(codes, 99, 2);
    pith_model *model = transparent_model("");
    REFUSED(PITH_BAD_DATA, "mixture",
            pith_sample_rejection(model, &far, 1, NULL, NULL, out, NULL, &last_error));
    REFUSED(PITH_BAD_DATA, "100 rows",
            pith_sample_rejection(model, &few, 1, NULL, NULL, out, NULL, &last_error));
    pith_destroy(model);
    model = transparent_model("model=ae");
    REFUSED(PITH_INVALID, "no prior",
            pith_sample_rejection(model, &far, 1, NULL, NULL, out, NULL, &last_error));
    pith_destroy(model);
}
