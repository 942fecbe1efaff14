/* Encoding, decoding, reconstructing and sampling. */
#include "base/error.h"
#include "graph/share.h"
#include "infer/batches.h"
#include "latents/latent.h"
#include "likelihoods/likelihood.h"

#include <string.h>

typedef struct encoding {
    float *means, *log_variances;
} encoding;

static void encode_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const encoding *e = context;
    const size_t units = model->weights->config.latent, bytes = units * sizeof(float);
    pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    for (size_t row = 0; row < pass->rows; row++) {
        const float *posterior = pith_values_at(&pass->context->posterior, row);
        size_t at = ((size_t)pass->first_row + row) * units;
        memcpy(e->means + at, posterior, bytes);
        if (e->log_variances)
            memcpy(e->log_variances + at, posterior + units, bytes);
    }
}

pith_status pith_encode(pith_model *model, const pith_data *data, float *means,
                        float *log_variances, pith_error *error)
{
    if (log_variances && !pith_can(model, PITH_HAS_POSTERIOR))
        return PITH_FAIL(error, PITH_INVALID, "model ae has no log-variances");
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    pith_selection all = pith_all_rows(&reader);
    return pith_for_batches(
        model, &all,
        (pith_batch_job){.run = encode_batch, .context = &(encoding){means, log_variances}}, error);
}

/* Codes come from the pass's reader, else from `codes`, else from the prior. */
typedef struct decoding {
    const float *codes;
    const int32_t *labels;
    uint64_t seed;
    pith_reader units; /* of the output */
    bool scaled;       /* the output stays in the model's units */
    float *out;
} decoding;

static void supply_codes(const decoding *d, pith_pass *pass)
{
    const pith_context *c = pass->context;
    const size_t units = c->code.width, classes = pass->config->classes;
    pass->seed = d->seed;
    if (pass->reader)
        pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    for (size_t row = 0; row < pass->rows; row++) {
        size_t index = (size_t)pass->first_row + row;
        float *code = pith_values_at(&c->code, row);
        if (pass->reader)
            memmove(code, pith_values_at(&c->posterior, row), units * sizeof *code);
        else if (d->codes)
            memcpy(code, d->codes + index * units, units * sizeof *code);
        else
            pith_latent_of(pass->config)->draw_from_prior(pass, index, code);
        if (classes && !pass->reader)
            c->labels[row] = d->labels ? d->labels[index] : (int32_t)(index % classes);
    }
}

static void write_means(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const decoding *d = context;
    const size_t width = pass->config->features;
    const pith_likelihood_kind *likelihood = pith_likelihood_of(pass->config);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *values = pith_values_at(&pass->context->output, row);
        if (likelihood->to_means)
            likelihood->to_means(pass, values);
        float *out = d->out + ((size_t)pass->first_row + row) * width;
        if (d->scaled)
            memcpy(out, values, width * sizeof *out);
        else
            pith_unscale_row(&d->units, values, out, width);
    }
}

static void decode_batch(const pith_model *model, pith_pass *pass, void *context)
{
    supply_codes(context, pass);
    pith_run_forward(pass, PITH_DECODER, PITH_DECODER);
    pith_share_out(pass, pass->rows, 1, (size_t)model->weights->config.features * PITH_COST_EXP,
                   write_means, context);
}

static pith_status decode_rows(pith_model *model, decoding d, size_t rows, pith_error *error)
{
    d.units = pith_training_reader(model);
    return pith_for_batches(model, &(pith_selection){.rows = {0, rows}},
                            (pith_batch_job){.run = decode_batch, .context = &d}, error);
}

pith_status pith_decode(pith_model *model, const float *codes, const int32_t *labels, size_t rows,
                        float *out, pith_error *error)
{
    const size_t units = model->weights->config.latent,
                 bad = pith_first_not_finite(codes, rows * units);
    if (bad < rows * units)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "row %zu, column %zu (counted from 1) of the codes is not finite",
                         bad / units + 1, bad % units + 1);
    PITH_TRY(pith_check_labels(model, labels, NULL, rows, error));
    return decode_rows(model, (decoding){.codes = codes, .labels = labels, .out = out}, rows,
                       error);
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
    for (size_t row = (size_t)pass->first_row; row < pass->first_row + pass->rows; row++)
        pith_latent_of(pass->config)->draw_from_prior(pass, row, d->out + row * units);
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
    PITH_TRY(check_prior(model, error));
    if (labels)
        PITH_TRY(pith_check_labels(model, labels, NULL, rows, error));
    return decode_rows(model, (decoding){.labels = labels, .seed = seed, .out = out}, rows, error);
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
