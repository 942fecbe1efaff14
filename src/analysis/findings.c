/* The rules that turn measurements into findings, and their words. */
#include "analysis/measures.h"
#include "analysis/trend.h"
#include "base/error.h"
#include "base/sizes.h"
#include "os/locale.h"

#include <math.h>
#include <string.h>

#define COLLAPSED_KL 0.1   /* nats per row */
#define FAINT_KL 0.2       /* nats per unit, on average */
#define INFORMATIVE_KL 0.5 /* nats per unit, beyond what free bits give away */
#define POOR_EXPLAINED 0.7 /* of the data's variance */
#define MANY_HOLES 0.25    /* of the prior's draws */
#define BLURRY_SHARPNESS 0.7
enum {
    SETTLING_STEPS = 200, /* a fresh model's KL is low too */
    LEAST_ROWS = 20       /* to estimate a variance from */
};

/* Appends to one of a finding's texts, with decimal points in every locale. */
#define SAY(text, ...) append(text, sizeof(text), __VA_ARGS__)

__attribute__((format(printf, 3, 4))) static void append(char *text, size_t size,
                                                         const char *format, ...)
{
    pith_locale *locale = pith_enter_c_locale();
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
    pith_restore_locale(locale);
}

static pith_finding *add(pith_diagnosis *diagnosis, pith_severity severity, const char *id,
                         const char *title)
{
    pith_finding *finding = &diagnosis->findings[diagnosis->count++];
    *finding = (pith_finding){.id = id, .title = title, .severity = severity};
    return finding;
}

static bool has_posterior(const pith_config *config)
{
    return pith_capabilities(config) & PITH_HAS_POSTERIOR;
}

static bool has_density(const pith_config *config)
{
    return pith_capabilities(config) & PITH_HAS_DENSITY;
}

/* Such a model has no need to encode a feature that is unrelated to the others. */
static bool learns_its_noise(const pith_config *config)
{
    return has_density(config) && config->fixed_scale == 0 && config->beta <= 1;
}

static void advise_on_collapse(const pith_config *config, pith_finding *f)
{
    if (config->beta > 1)
        SAY(f->remedy, "The KL term has weight %g. Lower it: `--beta 1` is the true bound. ",
            config->beta);
    else if (config->fixed_scale > 0)
        SAY(f->remedy,
            "The likelihood's fixed scale of %g may pass real detail off as noise: "
            "lower `--fixed-scale`, or leave it out to learn it. ",
            config->fixed_scale);
    if (config->iwae)
        SAY(f->remedy, "`--free-bits 0.5`, in place of `--iwae`, keeps every unit in use.");
    else
        SAY(f->remedy, "`--free-bits %g` lets every unit keep some information at no cost%s",
            config->free_bits > 0 ? 2 * config->free_bits : 0.5,
            config->kl_warmup > 0
                ? "."
                : ", and `--kl-warmup 10` lets the decoder learn to use the codes first.");
}

static void start_collapse(const pith_config *config, double kl, pith_finding *f)
{
    *f = (pith_finding){.id = "posterior_collapse",
                        .title = "Posterior collapse: the decoder ignores the code",
                        .severity = PITH_SEVERITY_PROBLEM};
    SAY(f->evidence, "The KL is %.3f nats per row", fmax(kl, 0));
    advise_on_collapse(config, f);
}

bool pith_check_collapse(const pith_model *model, const pith_epoch *epoch, pith_finding *finding)
{
    const pith_config *config = pith_get_config(model);
    pith_info info;
    pith_get_info(model, &info);
    /* The test figure is from the epoch's end; the other is a mean over all of it. */
    double kl = isnan(epoch->test_kl) ? epoch->kl : epoch->test_kl;
    bool settled = info.steps >= SETTLING_STEPS || epoch->epoch >= config->epochs;
    /* Without the data, a low KL may only mean that there is nothing to encode. */
    if (!has_posterior(config) || learns_its_noise(config) || epoch->epoch < config->kl_warmup ||
        !settled || !(kl < COLLAPSED_KL))
        return false;
    start_collapse(config, kl, finding);
    SAY(finding->evidence, " in epoch %u, so the codes say next to nothing about the data.",
        epoch->epoch);
    return true;
}

/* Active units, and those that only look idle: in a VAE because these rows are few or alike, in a
 * plain auto-encoder because all its codes are small. */
static uint32_t units_in_use(const pith_config *config, const pith_evaluation *evaluation)
{
    const double *variance = evaluation->variance_per_unit;
    double largest = 0;
    for (size_t i = 0; i < config->latent; i++)
        largest = fmax(largest, variance[i]);
    uint32_t used = 0;
    for (size_t i = 0; i < config->latent; i++)
        used += variance[i] > PITH_ACTIVE_VARIANCE ||
                (!has_posterior(config)
                     ? variance[i] > PITH_ACTIVE_VARIANCE * largest || evaluation->rows < LEAST_ROWS
                     : evaluation->kl_per_unit[i] > INFORMATIVE_KL + 2 * config->free_bits);
    return used;
}

static bool code_is_empty(const pith_config *config, const pith_evaluation *evaluation,
                          uint32_t used)
{
    return has_posterior(config) &&
           (evaluation->kl < COLLAPSED_KL || (evaluation->rows >= LEAST_ROWS && used == 0));
}

static void find_nothing_to_encode(const pith_evaluation *evaluation, pith_diagnosis *diagnosis)
{
    pith_finding *f = add(diagnosis, PITH_SEVERITY_NOTE, "unrelated_features",
                          "There is next to nothing to encode");
    SAY(f->evidence,
        "The KL is %.3f nats per row, and no two features of these rows are plainly correlated, so "
        "the model treats each as noise around its mean.",
        fmax(evaluation->kl, 0));
    SAY(f->remedy, "Anomaly scores still work. If the features are related in another way, "
                   "`--free-bits 0.5` keeps the code in use.");
}

/* Returns whether the posterior has collapsed, fully or partly. */
static bool find_collapse(const pith_config *config, const pith_evaluation *evaluation,
                          uint32_t used, pith_diagnosis *diagnosis)
{
    if (!has_posterior(config))
        return false;
    bool enough = evaluation->rows >= LEAST_ROWS;
    bool sparse_code = 2 * used <= config->latent || evaluation->kl < FAINT_KL * config->latent;
    if (code_is_empty(config, evaluation, used)) {
        pith_finding *f = &diagnosis->findings[diagnosis->count++];
        start_collapse(config, evaluation->kl, f);
        SAY(f->evidence,
            " and %u of %u latent units are active, so every %s decodes to about the "
            "same output.",
            evaluation->active_units, config->latent, config->classes ? "row of a class" : "row");
    } else if (enough && sparse_code && diagnosis->explained < POOR_EXPLAINED &&
               !learns_its_noise(config)) {
        pith_finding *f = add(diagnosis, PITH_SEVERITY_PROBLEM, "partial_collapse",
                              "Partial collapse: the codes carry too little");
        SAY(f->evidence,
            "The KL is only %.1f nats per row, in %u active units of %u, and "
            "reconstructions keep just %.0f%% of the data's variance.",
            evaluation->kl, evaluation->active_units, config->latent, 100 * diagnosis->explained);
        advise_on_collapse(config, f);
    }
    return diagnosis->count > 0;
}

static void find_overfitting(const pith_config *config, trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f = add(diagnosis, PITH_SEVERITY_PROBLEM, "overfitting",
                          "Overfitting: the model is much worse on new rows");
    SAY(f->evidence, "The loss is %.1f on %s rows but %.1f on the training rows.", t.held_out_loss,
        t.verdict == TREND_DATA_GAP ? "these" : "held-out", t.train_loss);
    if (t.verdict == TREND_OVERTRAINED)
        SAY(f->evidence, " The held-out loss was at its best, %.1f, in epoch %u of %u.",
            t.earlier_loss, t.earlier_epoch, t.epoch);
    if (t.verdict == TREND_DATA_GAP)
        SAY(f->evidence, " Rows of another kind than the training rows would show the same gap.");
    SAY(f->remedy, "More training rows help most. ");
    if (!config->patience)
        SAY(f->remedy,
            "`--validation 0.1 --patience 10` stops in time and keeps the best weights. ");
    SAY(f->remedy, "A smaller `--hidden`, or `--weight-decay %g`, leaves less room to memorise.",
        fmax(0.1, 3 * config->weight_decay));
}

static void find_few_rows(trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f =
        add(diagnosis, PITH_SEVERITY_NOTE, "few_rows", "More rows would give a better model");
    SAY(f->evidence,
        "The loss is %.1f on held-out rows and %.1f on the training rows, though stopping sooner "
        "would not have helped.",
        t.held_out_loss, t.train_loss);
    SAY(f->remedy, "Train on more rows if you can. A smaller `--hidden` may narrow the gap too.");
}

static void find_unfinished(const pith_config *config, trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f =
        add(diagnosis, PITH_SEVERITY_NOTE, "still_improving", "The loss is still falling");
    if (t.verdict == TREND_ONE_EPOCH)
        SAY(f->evidence, "The loss averaged %.1f over the only epoch, and is %.1f after it.",
            t.train_loss, t.held_out_loss);
    else
        SAY(f->evidence, "The training loss fell from %.1f in epoch %u to %.1f in epoch %u.",
            t.earlier_loss, t.earlier_epoch, t.train_loss, t.epoch);
    SAY(f->remedy, "Train longer: `pith train` with `--resume --epochs %.0f` goes on from here.",
        fmax(fmax(2.0 * t.epoch, 10), config->epochs));
}

static trend trend_of(const pith_model *model, const pith_evaluation *evaluation)
{
    const pith_config *config = pith_get_config(model);
    pith_info info;
    pith_get_info(model, &info);
    size_t count;
    const pith_epoch *history = pith_history(model, &count);
    while (info.best_epoch && count > 0 && history[count - 1].epoch > info.best_epoch)
        count--;
    /* A standardised feature costs about a nat. */
    double least_scale = has_density(config) ? config->features : 1;
    return pith_read_trend(history, count, evaluation->loss, least_scale);
}

static void check_history(const pith_model *model, trend t, bool collapsed,
                          pith_diagnosis *diagnosis)
{
    const pith_config *config = pith_get_config(model);
    pith_info info;
    pith_get_info(model, &info);
    bool passed_its_best = info.best_epoch && info.best_epoch < info.epochs;
    if (t.verdict >= TREND_OVERTRAINED)
        find_overfitting(config, t, diagnosis);
    else if (t.verdict == TREND_WIDE_GAP)
        find_few_rows(t, diagnosis);
    else if (t.verdict != TREND_SETTLED && !passed_its_best && !collapsed)
        find_unfinished(config, t, diagnosis);
}

static void find_unused(const pith_config *config, uint32_t used, pith_diagnosis *diagnosis)
{
    pith_finding *f =
        add(diagnosis, PITH_SEVERITY_NOTE, "unused_capacity", "Part of the latent space is unused");
    SAY(f->evidence, "%u of %u latent units carry no information.", config->latent - used,
        config->latent);
    if (used == 0) {
        SAY(f->remedy, "The encoder gives every row the same code. Try a lower `--lr`, and less of "
                       "any penalty.");
        return;
    }
    SAY(f->remedy, "That does no harm: `--latent %u` gives a smaller code that is about as good.",
        used + (used + 1 < config->latent));
    if (has_posterior(config) && !config->iwae)
        SAY(f->remedy, " To put the idle units to work instead, try `--free-bits %g`.",
            config->free_bits > 0 ? 2 * config->free_bits : 0.5);
}

static void find_holes(const pith_config *config, pith_diagnosis *diagnosis)
{
    pith_finding *f =
        add(diagnosis, PITH_SEVERITY_NOTE, "latent_holes", "The latent space has holes");
    SAY(f->evidence,
        "%.0f%% of draws from the prior fall where these rows have next to no codes, "
        "so they may decode to things unlike the data. A perfect match gives 1%%.",
        100 * diagnosis->hole_share);
    SAY(f->remedy, "`pith sample --mixture DATA` draws from where the codes are. ");
    if (config->beta < 1 || config->free_bits > 0)
        SAY(f->remedy, "Training with %s pulls the codes towards the prior.",
            config->beta < 1 ? "`--beta 1`" : "fewer `--free-bits`");
    else
        SAY(f->remedy, "A smaller `--latent` or a higher `--beta` leaves fewer holes.");
}

static void find_blur(const pith_config *config, uint32_t used, pith_diagnosis *diagnosis)
{
    pith_finding *f = add(diagnosis, PITH_SEVERITY_NOTE, "blurry_output", "The output is blurry");
    SAY(f->evidence, "Edges in the reconstructions are %.0f%% as strong as in the data.",
        100 * diagnosis->sharpness);
    if (used == config->latent && config->beta <= 1)
        SAY(f->remedy, "Every latent unit is in use, so `--latent %u` would keep more detail. ",
            config->latent < 10 ? 20 : 2 * config->latent);
    else if (has_posterior(config) && config->beta > 0)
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
    PITH_TRY(pith_measure_holes(model, data, evaluation, &chosen, diagnosis, error));

    uint32_t used = units_in_use(config, evaluation);
    bool correlated = true;
    if (code_is_empty(config, evaluation, used) && learns_its_noise(config))
        PITH_TRY(pith_find_correlation(model, data, &chosen, &correlated, error));
    bool collapsed = !correlated || find_collapse(config, evaluation, used, diagnosis);
    trend t = trend_of(model, evaluation);
    bool outlier_made_gap = false;
    if (t.verdict == TREND_DATA_GAP)
        PITH_TRY(pith_find_gross_outlier(model, data, &chosen, &outlier_made_gap, error));
    if (!outlier_made_gap)
        check_history(model, t, collapsed, diagnosis);
    if (!correlated)
        find_nothing_to_encode(evaluation, diagnosis);
    if (collapsed)
        return PITH_OK; /* the rest would follow from it */
    if (evaluation->rows >= LEAST_ROWS && 4 * (config->latent - used) >= config->latent)
        find_unused(config, used, diagnosis);
    if (diagnosis->hole_share > MANY_HOLES)
        find_holes(config, diagnosis);
    if (diagnosis->sharpness < BLURRY_SHARPNESS)
        find_blur(config, used, diagnosis);
    return PITH_OK;
}
