/* Encoding, decoding, reconstructing and sampling. */
#include "base/error.h"
#include "graph/share.h"
#include "infer/decode.h"
#include "infer/impute.h"
#include "latents/latent.h"

#include <math.h>
#include <string.h>

typedef struct encoding {
    float *codes, *log_variances;
    bool draws; /* from the posteriors, with this seed: */
    uint64_t seed;
} encoding;

static void encode_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const encoding *e = context;
    const size_t units = model->weights->config.latent, bytes = units * sizeof(float);
    pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    pass->seed = e->seed;
    if (e->draws)
        pith_run_forward(pass, PITH_LATENT, PITH_LATENT);
    else
        pith_find_centres(pass);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *code =
            pith_values_at(e->draws ? &pass->context->code : pith_centres_of(pass), row);
        size_t at = ((size_t)pass->first_row + row) * units;
        memcpy(e->codes + at, code, bytes);
        if (e->log_variances)
            memcpy(e->log_variances + at, code + units, bytes);
    }
}

static pith_status encode_rows(pith_model *model, const pith_data *data, encoding e,
                               pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    pith_selection all = pith_all_rows(&reader);
    return pith_for_batches(model, &all, (pith_batch_job){.run = encode_batch, .context = &e},
                            error);
}

pith_status pith_encode(pith_model *model, const pith_data *data, float *means,
                        float *log_variances, pith_error *error)
{
    if (log_variances && !pith_can(model, PITH_HAS_POSTERIOR))
        return PITH_FAIL(error, PITH_INVALID, "model ae has no log-variances");
    if (log_variances && model->weights->config.flow)
        return PITH_FAIL(error, PITH_INVALID,
                         "after a flow the posterior is not Gaussian, so it has no log-variances");
    return encode_rows(model, data, (encoding){.codes = means, .log_variances = log_variances},
                       error);
}

pith_status pith_sample_posterior(pith_model *model, const pith_data *data, uint64_t seed,
                                  float *codes, pith_error *error)
{
    if (!pith_can(model, PITH_HAS_POSTERIOR))
        return PITH_FAIL(error, PITH_INVALID, "model ae has no posterior to draw from");
    return encode_rows(model, data, (encoding){.codes = codes, .draws = true, .seed = seed}, error);
}

/* Codes come from the pass's reader, else from `codes`, else from the prior. */
typedef struct decoding {
    const float *codes;
    const int32_t *labels;
    uint64_t seed;
    bool draws;        /* the values too, if the decoder is autoregressive */
    pith_reader units; /* of the output */
    bool scaled;       /* the output stays in the model's units */
    float *out;
} decoding;

static void supply_codes(const decoding *d, pith_pass *pass)
{
    const pith_context *c = pass->context;
    const size_t units = c->code.width, classes = pass->config->classes;
    pass->seed = d->seed;
    if (!d->codes)
        pith_prior_of(pass->config)->draw(pass, pith_some_rows(&c->code, (span){0, pass->rows}));
    for (size_t row = 0; row < pass->rows; row++) {
        size_t index = (size_t)pass->first_row + row;
        if (d->codes)
            memcpy(pith_values_at(&c->code, row), d->codes + index * units, units * sizeof(float));
        if (classes)
            c->labels[row] = d->labels ? d->labels[index] : (int32_t)(index % classes);
    }
}

static void write_means(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const decoding *d = context;
    const size_t width = pass->config->features;
    const bool drawn = d->draws && pass->graph->sweeper != PITH_NONE;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const float *values =
            drawn ? pith_values_at(&pass->context->preceding, row) : pith_row_means(pass, row);
        float *out = d->out + ((size_t)pass->first_row + row) * width;
        if (d->scaled)
            memcpy(out, values, width * sizeof *out);
        else
            pith_unscale_row(&d->units, values, out, width);
    }
}

static void decode_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const decoding *d = context;
    if (pass->reader) {
        pith_decode_rows(pass);
    } else {
        supply_codes(d, pass);
        pith_decode_pass(pass, (pith_sweep){.draws = d->draws});
    }
    pith_share_out(pass, pass->rows, 1, (size_t)model->weights->config.features * PITH_COST_EXP,
                   write_means, context);
}

static pith_status decode_rows(pith_model *model, decoding d, size_t rows, pith_error *error)
{
    d.units = pith_training_reader(model);
    return pith_for_batches(model, &(pith_selection){.rows = {0, rows}},
                            (pith_batch_job){.run = decode_batch, .context = &d}, error);
}

static pith_status decode_codes(pith_model *model, decoding d, size_t rows, pith_error *error)
{
    const size_t units = model->weights->config.latent,
                 bad = pith_first_not_finite(d.codes, rows * units);
    if (bad < rows * units)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "row %zu, column %zu (counted from 1) of the codes is not finite",
                         bad / units + 1, bad % units + 1);
    PITH_TRY(pith_check_labels(model, d.labels, NULL, rows, error));
    return decode_rows(model, d, rows, error);
}

pith_status pith_decode(pith_model *model, const float *codes, const int32_t *labels, size_t rows,
                        float *out, pith_error *error)
{
    return decode_codes(model, (decoding){.codes = codes, .labels = labels, .out = out}, rows,
                        error);
}

pith_status pith_generate(pith_model *model, const float *codes, const int32_t *labels, size_t rows,
                          uint64_t seed, float *out, pith_error *error)
{
    return decode_codes(model, (decoding){codes, labels, seed, true, .out = out}, rows, error);
}

static pith_status check_prior(const pith_model *model, pith_error *error)
{
    if (pith_can(model, PITH_HAS_PRIOR))
        return PITH_OK;
    return PITH_FAIL(error, PITH_INVALID,
                     "model ae has no prior to sample from; fit a mixture to its codes");
}

static void draw_codes(const pith_model *model, pith_pass *pass, void *context)
{
    const decoding *d = context;
    const size_t units = model->weights->config.latent;
    pass->seed = d->seed;
    pith_prior_of(pass->config)
        ->draw(pass,
               (pith_rows){d->out + (size_t)pass->first_row * units, pass->rows, units, units});
}

pith_status pith_sample_codes(pith_model *model, size_t rows, uint64_t seed, float *codes,
                              pith_error *error)
{
    PITH_TRY(check_prior(model, error));
    return pith_for_batches(
        model, &(pith_selection){.rows = {0, rows}},
        (pith_batch_job){.run = draw_codes, .context = &(decoding){.seed = seed, .out = codes}},
        error);
}

pith_status pith_sample(pith_model *model, size_t rows, const int32_t *labels, uint64_t seed,
                        float *out, pith_error *error)
{
    if (labels)
        PITH_TRY(pith_check_labels(model, labels, NULL, rows, error));
    if (pith_can(model, PITH_HAS_IMPUTER))
        return pith_fill_rows(model, &(pith_selection){.rows = {0, rows}},
                              (pith_filling){true, seed, .labels = labels, .floats = out}, error);
    PITH_TRY(check_prior(model, error));
    return decode_rows(model, (decoding){NULL, labels, seed, true, .out = out}, rows, error);
}

pith_status pith_reconstruct(pith_model *model, const pith_data *data, float *out,
                             pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    pith_selection all = pith_all_rows(&reader);
    decoding d = {.units = reader, .out = out};
    return pith_for_batches(model, &all, (pith_batch_job){.run = decode_batch, .context = &d},
                            error);
}

pith_status pith_reconstruct_scaled(pith_model *model, const pith_data *data, float *seen,
                                    float *rebuilt, pith_error *error)
{
    const size_t features = data->features;
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    for (size_t row = 0; row < data->rows; row++)
        if (!pith_read_row(&reader, pith_stored_row(data, row), seen + row * features))
            return pith_check_values(&reader, seen, error);
    for (size_t i = 0; model->weights->config.categories && i < data->rows * features; i++)
        seen[i] = pith_holds_words(reader.codebook, i % features) ? NAN : seen[i];
    if (!rebuilt)
        return PITH_OK;
    pith_selection all = pith_all_rows(&reader);
    decoding d = {.scaled = true, .out = rebuilt};
    PITH_TRY(
        pith_for_batches(model, &all, (pith_batch_job){.run = decode_batch, .context = &d}, error));
    for (size_t i = 0; model->weights->scales.robust && i < data->rows * features; i++)
        rebuilt[i] = pith_is_constant(&model->weights->scales, i % features) ? 0 : rebuilt[i];
    return PITH_OK;
}
