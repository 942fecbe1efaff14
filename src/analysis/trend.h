/* What a model's history says about its training. */
#ifndef PITH_ANALYSIS_TREND_H
#define PITH_ANALYSIS_TREND_H

#include "pith/pith.h"

typedef enum trend_verdict {
    TREND_SETTLED = 0,
    TREND_FALLING,     /* from `earlier_loss` to `train_loss` */
    TREND_ONE_EPOCH,   /* `held_out_loss` is already far below the only epoch's `train_loss` */
    TREND_WIDE_GAP,    /* between training and held-out rows, whose loss is about at its best */
    TREND_OVERTRAINED, /* the held-out loss rose from `earlier_loss` */
    TREND_DATA_GAP     /* between training and the evaluated rows, for lack of held-out ones */
} trend_verdict;

typedef struct trend {
    trend_verdict verdict;
    uint32_t epoch, earlier_epoch;
    double train_loss, held_out_loss, earlier_loss;
} trend;

/* `history` ends with the epoch whose weights are in use, and `data_loss` is theirs on the
 * evaluated rows. Changes are measured against the size of the loss, but no less than
 * `least_scale`, because a continuous likelihood's loss may lie anywhere, zero included. */
trend pith_read_trend(const pith_epoch *history, size_t count, double data_loss,
                      double least_scale);

#endif
