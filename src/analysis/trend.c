#include "analysis/trend.h"

#include <math.h>

/* As shares of the loss. */
#define FALL 0.015 /* over the last quarter of the run */
#define RISE 0.02
#define STEEP_RISE 0.1
#define GAP 0.05
#define WIDE_GAP 0.25

#define LONG_AGO 0.6 /* as a share of the run */

/* Validation rows come first: they are sure to be like the training rows. */
static double held_out_loss(const pith_epoch *epoch)
{
    return isnan(epoch->validation_loss) ? epoch->test_loss : epoch->validation_loss;
}

static trend looking_back(trend t, trend_verdict verdict, const pith_epoch *epoch, double loss)
{
    t.verdict = verdict;
    t.earlier_epoch = epoch->epoch;
    t.earlier_loss = loss;
    return t;
}

trend pith_read_trend(const pith_epoch *history, size_t count, double data_loss, double least_scale)
{
    if (count == 0)
        return (trend){0};
    const pith_epoch *last = &history[count - 1], *best = last, *before = history;
    for (const pith_epoch *epoch = history; epoch < last; epoch++) {
        best = held_out_loss(epoch) < held_out_loss(best) ? epoch : best;
        before = epoch->epoch <= 0.75 * last->epoch ? epoch : before;
    }
    bool held_out = !isnan(held_out_loss(last));
    trend t = {.epoch = last->epoch,
               .train_loss = last->loss,
               .held_out_loss = held_out ? held_out_loss(last) : data_loss};
    double scale = fmax(fabs(t.train_loss), least_scale), gap = t.held_out_loss - t.train_loss;

    /* A gap alone does no harm while the held-out loss is at its best. */
    double rise = held_out_loss(last) - held_out_loss(best);
    bool past_its_best = rise > RISE * scale || best->epoch <= LONG_AGO * last->epoch;
    if (last->loss < best->loss && ((gap > WIDE_GAP * scale && past_its_best) ||
                                    (gap > GAP * scale && rise > STEEP_RISE * scale)))
        return looking_back(t, TREND_OVERTRAINED, best, held_out_loss(best));
    if (gap > WIDE_GAP * scale)
        t.verdict = held_out ? TREND_WIDE_GAP : TREND_DATA_GAP;
    else if (count == 1 && -gap > GAP * scale)
        t.verdict = TREND_ONE_EPOCH;
    else if (before->loss - last->loss > FALL * scale &&
             !(held_out_loss(before) - held_out_loss(last) < FALL * scale))
        return looking_back(t, TREND_FALLING, before, before->loss);
    return t;
}
