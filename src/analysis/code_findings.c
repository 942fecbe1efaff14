/* Findings on how much of the code a model uses. */
#include "analysis/findings.h"

#include <math.h>

#define COLLAPSED_KL 0.1       /* nats per row */
#define FAINT_KL 0.2           /* nats per unit, on average */
#define INFORMATIVE_KL 0.5     /* nats per unit, beyond what free bits give away */
#define POOR_EXPLAINED 0.7     /* of the data's variance */
enum { SETTLING_STEPS = 200 }; /* a fresh model's KL is low too */

static void advise_free_bits(const pith_config *config, pith_finding *f)
{
    SAY(f->remedy, "`--free-bits %g`%s lets every unit keep some information at no cost.",
        config->free_bits > 0 ? 2 * config->free_bits : 0.5,
        config->iwae ? ", in place of --iwae," : "");
}

/* A warm-up only delays a collapse that the objective itself asks for. */
static void advise_on_collapse(const pith_config *config, pith_finding *f)
{
    if (config->beta > 1) {
        SAY(f->remedy,
            "The KL term has weight %g, and outweighs what the code could gain. "
            "`--beta 1` is the true bound.",
            config->beta);
        return;
    }
    if (!has(config, PITH_HAS_DENSITY) && !config->binarize) {
        SAY(f->remedy,
            "A Bernoulli likelihood takes small changes of grey for noise, which "
            "`--likelihood mse%s` does not.",
            config->scaling == PITH_SCALE_IMAGE ? " --normalize" : " --scaling standard");
        return;
    }
    if (config->fixed_scale > 0)
        SAY(f->remedy,
            "The likelihood's fixed scale of %g may pass real detail off as noise, and "
            "`--fixed-scale 0` learns it. ",
            config->fixed_scale);
    advise_free_bits(config, f);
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
    if (!has(config, PITH_HAS_POSTERIOR) || has(config, PITH_HAS_AUTOREGRESSION) ||
        learns_its_noise(config) || epoch->epoch < config->kl_warmup || !settled ||
        !(kl < COLLAPSED_KL))
        return false;
    start_collapse(config, kl, finding);
    SAY(finding->evidence, " in epoch %u, so the codes say next to nothing about the data.",
        epoch->epoch);
    return true;
}

uint32_t pith_units_in_use(const pith_config *config, const pith_evaluation *evaluation)
{
    const double *variance = evaluation->variance_per_unit;
    double largest = 0;
    for (size_t i = 0; i < config->latent; i++)
        largest = fmax(largest, variance[i]);
    uint32_t used = 0;
    for (size_t i = 0; i < config->latent; i++)
        used += variance[i] > PITH_ACTIVE_VARIANCE ||
                (!has(config, PITH_HAS_POSTERIOR)
                     ? variance[i] > PITH_ACTIVE_VARIANCE * largest || evaluation->rows < LEAST_ROWS
                     : evaluation->kl_per_unit[i] > INFORMATIVE_KL + 2 * config->free_bits);
    return used;
}

bool pith_code_is_empty(const pith_config *config, const pith_evaluation *evaluation, uint32_t used)
{
    return has(config, PITH_HAS_POSTERIOR) &&
           (evaluation->kl < COLLAPSED_KL || (evaluation->rows >= LEAST_ROWS && used == 0));
}

void pith_find_needless_code(const pith_config *config, const pith_evaluation *evaluation,
                             pith_diagnosis *diagnosis)
{
    if (has(config, PITH_HAS_AUTOREGRESSION)) {
        pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "unused_code",
                                           "The decoder does without the code");
        SAY(f->evidence,
            "The KL is %.3f nats per row: each value is predicted from those before it alone.",
            fmax(evaluation->kl, 0));
        SAY(f->remedy, "Likelihoods, samples and anomaly scores still hold, but codes and "
                       "reconstructions say nothing. ");
        advise_free_bits(config, f);
        return;
    }
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "unrelated_features",
                                       "There is next to nothing to encode");
    SAY(f->evidence,
        "The KL is %.3f nats per row, and no two features of these rows are plainly correlated, so "
        "the model treats each as noise around its mean.",
        fmax(evaluation->kl, 0));
    SAY(f->remedy, "Anomaly scores still work. If the features are related in another way, "
                   "`--free-bits 0.5` keeps the code in use.");
}

bool pith_find_collapse(const pith_config *config, const pith_evaluation *evaluation, uint32_t used,
                        pith_diagnosis *diagnosis)
{
    if (!has(config, PITH_HAS_POSTERIOR))
        return false;
    bool enough = evaluation->rows >= LEAST_ROWS;
    bool sparse_code = 2 * used <= config->latent || evaluation->kl < FAINT_KL * config->latent;
    if (pith_code_is_empty(config, evaluation, used)) {
        pith_finding *f = &diagnosis->findings[diagnosis->count++];
        start_collapse(config, evaluation->kl, f);
        SAY(f->evidence,
            " and %u of %u latent units are active, so every %s decodes to about the "
            "same output.",
            evaluation->active_units, config->latent, config->classes ? "row of a class" : "row");
    } else if (enough && sparse_code && diagnosis->explained < POOR_EXPLAINED &&
               !learns_its_noise(config) && !has(config, PITH_HAS_AUTOREGRESSION)) {
        pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_PROBLEM, "partial_collapse",
                                           "Partial collapse: the codes carry too little");
        SAY(f->evidence,
            "The KL is only %.1f nats per row, in %u active units of %u, and "
            "reconstructions keep just %.0f%% of the data's variance.",
            evaluation->kl, evaluation->active_units, config->latent, 100 * diagnosis->explained);
        advise_on_collapse(config, f);
    }
    return diagnosis->count > 0;
}

void pith_find_unused_units(const pith_config *config, uint32_t used, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "unused_capacity",
                                       "Part of the latent space is unused");
    SAY(f->evidence, "%u of %u latent units carry no information.", config->latent - used,
        config->latent);
    if (used == 0) {
        SAY(f->remedy, "The encoder gives every row the same code. Try a lower `--lr`, and less of "
                       "any penalty.");
        return;
    }
    SAY(f->remedy, "That does no harm: `--latent %u` gives a smaller code that is about as good.",
        used);
    if (has(config, PITH_HAS_POSTERIOR) && !config->iwae)
        SAY(f->remedy, " To put the idle units to work instead, try `--free-bits %g`.",
            config->free_bits > 0 ? 2 * config->free_bits : 0.5);
}
