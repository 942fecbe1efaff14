/* The record of epochs, in fixed memory. */
#include "train/train.h"

/* The history holds epoch 1 and every this-many-th after it, and the last. */
static uint32_t spacing(uint32_t epochs)
{
    uint32_t step = 1;
    while (div_up(epochs - 1, step) + 1 > PITH_MAX_HISTORY)
        step *= 2;
    return step;
}

void pith_record_epoch(pith_model *model, const pith_epoch *epoch)
{
    const uint32_t step = spacing(epoch->epoch);
    size_t kept = model->trainer->history_count;
    if (step > 1 || kept == PITH_MAX_HISTORY) {
        kept = 0;
        for (size_t i = 0; i < model->trainer->history_count && kept + 1 < PITH_MAX_HISTORY; i++) {
            if (((model->trainer->history[i].epoch - 1) & (step - 1)) == 0)
                model->trainer->history[kept++] = model->trainer->history[i];
        }
    }
    model->trainer->history[kept] = *epoch;
    model->trainer->history_count = kept + 1;
}

const pith_epoch *pith_history(const pith_model *model, size_t *count)
{
    *count = model->trainer->history_count;
    return model->trainer->history;
}

bool pith_epoch_at(const pith_model *model, size_t index, pith_epoch_info *info)
{
    const pith_trainer *trainer = model->trainer;
    if (index >= trainer->history_count)
        return false;
    const pith_epoch *epoch = &trainer->history[index];
    *info = (pith_epoch_info){.epoch = *epoch, .best = epoch->epoch == trainer->state.best_epoch};
    return true;
}
