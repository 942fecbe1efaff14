/* Findings on how training went. */
#include "analysis/findings.h"

#include <math.h>

/* Decay of lr * weight_decay a step forgets a row within about this many steps. */
#define REMEMBERED_STEPS 200

static void advise_smaller_model(const pith_config *config, pith_finding *f)
{
    const double decay = fmax(1 / (REMEMBERED_STEPS * config->lr), 3 * config->weight_decay);
    if (decay * config->lr < 1)
        SAY(f->remedy, "`--weight-decay %.2g` leaves less room to memorise. ", decay);
    SAY(f->remedy, "So does a smaller model");
    for (uint32_t i = 0; i < config->hidden.count && config->hidden.count <= 8; i++)
        SAY(f->remedy, i ? ",%u" : ", such as `--hidden %u", (config->hidden.width[i] + 3) / 4);
    SAY(f->remedy, config->hidden.count && config->hidden.count <= 8 ? "`." : ".");
}

static void find_overfitting(const pith_config *config, trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_PROBLEM, "overfitting",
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
    advise_smaller_model(config, f);
}

static void find_few_rows(const pith_config *config, trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "few_rows",
                                       "More rows would give a better model");
    SAY(f->evidence,
        "The loss is %.1f on held-out rows and %.1f on the training rows, though stopping sooner "
        "would not have helped.",
        t.held_out_loss, t.train_loss);
    SAY(f->remedy, "Train on more rows if you can. ");
    advise_smaller_model(config, f);
}

static void find_unfinished(const pith_config *config, trend t, pith_diagnosis *diagnosis)
{
    pith_finding *f = pith_add_finding(diagnosis, PITH_SEVERITY_NOTE, "still_improving",
                                       "The loss is still falling");
    if (t.verdict == TREND_ONE_EPOCH)
        SAY(f->evidence, "The loss averaged %.1f over the only epoch, and is %.1f after it.",
            t.train_loss, t.held_out_loss);
    else
        SAY(f->evidence, "The training loss fell from %.1f in epoch %u to %.1f in epoch %u.",
            t.earlier_loss, t.earlier_epoch, t.train_loss, t.epoch);
    SAY(f->remedy, "Train longer: `pith train` with `--resume --epochs %.0f` goes on from here.",
        fmax(fmax(2.0 * t.epoch, 10), config->epochs));
}

trend pith_trend_of(const pith_model *model, const pith_evaluation *evaluation)
{
    const pith_config *config = pith_get_config(model);
    pith_info info;
    pith_get_info(model, &info);
    size_t count;
    const pith_epoch *history = pith_history(model, &count);
    while (info.best_epoch && count > 0 && history[count - 1].epoch > info.best_epoch)
        count--;
    /* A standardised feature costs about a nat. */
    double least_scale = has(config, PITH_HAS_DENSITY) ? config->features : 1;
    return pith_read_trend(history, count, evaluation->loss, least_scale);
}

void pith_check_history(const pith_model *model, trend t, bool collapsed, pith_diagnosis *diagnosis)
{
    const pith_config *config = pith_get_config(model);
    pith_info info;
    pith_get_info(model, &info);
    bool passed_its_best = info.best_epoch && info.best_epoch < info.epochs;
    if (t.verdict >= TREND_OVERTRAINED)
        find_overfitting(config, t, diagnosis);
    else if (t.verdict == TREND_WIDE_GAP)
        find_few_rows(config, t, diagnosis);
    else if (t.verdict != TREND_SETTLED && !passed_its_best && !collapsed)
        find_unfinished(config, t, diagnosis);
}
