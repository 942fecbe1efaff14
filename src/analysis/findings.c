/* The order of the checks, and the findings on what a model draws. */
#include "analysis/findings.h"

#include "analysis/measures.h"
#include "base/error.h"
#include "base/sizes.h"
#include "os/locale.h"

#include <math.h>
#include <string.h>

#define MANY_HOLES 0.25 /* of the prior's draws */
#define BLURRY_SHARPNESS 0.7
#define UNLIKE_SAMPLES 0.45 /* deviations of the data */

void pith_append_text(char *text, size_t size, const char *format, ...)
{
    pith_locale *locale = pith_enter_c_locale();
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    pith_restore_locale(locale);
}

pith_finding *pith_add_finding(pith_diagnosis *diagnosis, pith_severity severity, const char *id,
                               const char *title)
{
    pith_finding *finding = &diagnosis->findings[diagnosis->count++];
    *finding = (pith_finding){.id = id, .title = title, .severity = severity};
    return finding;
}

static void advise_on_prior(const pith_config *config, pith_finding *f)
{
    SAY(f->remedy, "`pith sample --mixture DATA` draws from where the codes are.");
    const bool light = config->beta < 1, fixed = config->prior == PITH_PRIOR_NORMAL;
    /* Under a light KL term the codes spread faster than a learned prior can follow. */
    if (light || fixed)
        SAY(f->remedy, " Training with `%s%s%s` brings the prior and the codes together.",
            light ? "--beta 1" : "", light && fixed ? " " : "", fixed ? "--prior mixture" : "");
}

static void find_unlike_samples(const pith_config *config, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_PROBLEM, "unlike_samples",
                                       "Samples do not resemble the data");
    SAY(f->evidence,
        "The features' means and deviations in samples are off by %.0f%% of the data's own "
        "deviation, and samples vary %.0f%% as much as they should. Rows of another kind than the "
        "training rows would show the same.",
        100 * diagnosis->sample_mismatch, 100 * diagnosis->sample_spread);
    if (!has(config, PITH_HAS_AUTOREGRESSION) && !has(config, PITH_HAS_IMPUTER)) {
        advise_on_prior(config, f);
        return;
    }
    const bool holes = !config->imputer_width && diagnosis->hole_share > MANY_HOLES &&
                       config->prior == PITH_PRIOR_NORMAL;
    SAY(f->remedy,
        "Each value is drawn given the last ones, so small errors grow. Train longer, with "
        "`--epochs %.0f%s`.",
        fmax(4.0 * config->epochs, 20), holes ? " --prior mixture" : "");
}

static void find_holes(const pith_config *config, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "latent_holes",
                                       "The latent space has holes");
    SAY(f->evidence,
        "%.0f%% of draws from the prior fall where these rows have next to no codes, "
        "so they may decode to things unlike the data. A perfect match gives 1%%.",
        100 * diagnosis->hole_share);
    SAY(f->remedy, "`pith sample --rejection DATA` drops those draws, and ");
    advise_on_prior(config, f);
}

static void find_blur(const pith_config *config, uint32_t used, pith_diagnosis *diagnosis)
{
    pith_finding *f =
        pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "blurry_output", "The output is blurry");
    SAY(f->evidence, "Edges in the reconstructions are %.0f%% as strong as in the data.",
        100 * diagnosis->sharpness);
    if (used == config->latent && config->beta <= 1)
        SAY(f->remedy, "Every latent unit is in use, so `--latent %u` would keep more detail. ",
            config->latent < 10 ? 20 : 2 * config->latent);
    else if (has(config, PITH_HAS_POSTERIOR) && config->beta > 0)
        SAY(f->remedy, "`--beta %g` lets the codes keep more detail. ",
            config->beta > 1 ? 1 : config->beta / 2);
    SAY(f->remedy, config->conv.count ? "More channels in `--conv` draw sharper edges."
                                      : "Convolutions, with `--conv 32,64`, draw sharper edges.");
}

pith_status pith_diagnose(pith_model *model, const pith_data *data,
                          const pith_evaluation *evaluation, const pith_shape *shape,
                          const pith_analysis_options *options, pith_diagnosis *diagnosis,
                          pith_error *error)
{
    const pith_config *config = pith_get_config(model);
    pith_analysis_options chosen = options ? *options : (pith_analysis_options){0};
    pith_shape image = config->shape.width || !shape ? config->shape : *shape;
    size_t pixels = mul_sizes(mul_sizes(image.width, image.height), image.channels);
    if (data->features != config->features)
        return PITH_FAIL(error, PITH_BAD_DATA, "rows have %zu values, but the model takes %u",
                         data->features, config->features);
    if (image.width && pixels != config->features)
        return PITH_FAIL(error, PITH_INVALID, "shape %ux%ux%u does not fit rows of %u values",
                         image.width, image.height, image.channels, config->features);
    memset(diagnosis, 0, sizeof *diagnosis);
    PITH_TRY(pith_measure_reconstructions(model, data, image.width ? image : (pith_shape){0},
                                          &chosen, diagnosis, error));
    PITH_TRY(pith_measure_holes(model, data, &chosen, diagnosis, error));
    PITH_TRY(pith_measure_samples(model, data, &chosen, diagnosis, error));

    uint32_t used = pith_units_in_use(config, evaluation);
    const bool autoregressive = has(config, PITH_HAS_AUTOREGRESSION);
    const bool empty = pith_code_is_empty(config, evaluation, used);
    bool needed = !(empty && autoregressive && config->beta <= 1); /* the code */
    if (empty && needed && learns_its_noise(config))
        PITH_TRY(pith_find_correlation(model, data, &chosen, &needed, error));
    bool collapsed = !needed || pith_find_collapse(config, evaluation, used, diagnosis);
    if (!collapsed && diagnosis->sample_mismatch > UNLIKE_SAMPLES)
        find_unlike_samples(config, diagnosis);
    trend t = pith_trend_of(model, evaluation);
    bool outlier_made_gap = false;
    if (t.verdict == TREND_DATA_GAP)
        PITH_TRY(pith_find_gross_outlier(model, data, &chosen, &outlier_made_gap, error));
    if (!outlier_made_gap)
        pith_check_history(model, t, collapsed, diagnosis);
    if (!needed)
        pith_find_needless_code(config, evaluation, diagnosis);
    if (collapsed)
        return PITH_OK; /* the rest would follow from it */
    /* An autoregressive decoder draws the detail itself, and so needs less of the code. */
    if (!autoregressive && evaluation->rows >= LEAST_ROWS &&
        4 * (config->latent - used) >= config->latent)
        pith_find_unused_units(config, used, diagnosis);
    if (diagnosis->hole_share > MANY_HOLES &&
        !has(config, PITH_HAS_IMPUTER)) /* which draws no codes */
        find_holes(config, diagnosis);
    if (!autoregressive && diagnosis->sharpness < BLURRY_SHARPNESS)
        find_blur(config, used, diagnosis);
    return PITH_OK;
}
