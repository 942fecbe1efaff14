/* The rows that training leaves out, for validation and for the anomaly threshold. */
#include "base/error.h"
#include "train/train.h"

#include <math.h>
#include <stdlib.h>

/* Scoring a row costs as much as training on several, so a threshold takes only as many rows as put
 * this many above it. Its rate is then within about 10% of the one asked for; for images, whose
 * rows cost far more, 30%. */
enum { TABLE_ROWS_ABOVE = 100, IMAGES_ABOVE = 10 };

pith_selection pith_held_out(const pith_config *config, size_t rows)
{
    pith_selection s = {.rows = {rows, 0}};
    if (config->validation > 0 && rows > 1) {
        size_t count = (size_t)llround(config->validation * (double)rows);
        count = min_size(max_size(count, 1), rows - 1);
        s.rows = (span){rows - count, count};
        if (config->window == 1)
            s.order = pith_new_permutation(rows, (pith_noise){config->seed, 0, PITH_STREAM_SPLIT});
    }
    return s;
}

size_t pith_validation_rows(const pith_model *model, size_t rows, size_t *indices)
{
    pith_selection s = pith_held_out(&model->config, rows);
    for (size_t i = 0; indices && i < s.rows.count; i++)
        indices[i] = pith_permute(&s.order, s.rows.first + i);
    return s.rows.count;
}

pith_status pith_calibrate_fitted(pith_model *model, const pith_data *train, const pith_data *test,
                                  double false_alarms, pith_error *error)
{
    pith_selection chosen = pith_held_out(&model->config, train->rows);
    pith_calibration_source source = chosen.rows.count    ? PITH_FROM_VALIDATION
                                     : test && test->rows ? PITH_FROM_TEST
                                                          : PITH_FROM_TRAINING;
    pith_data data = source == PITH_FROM_TEST ? *test : *train;
    if (source != PITH_FROM_VALIDATION)
        chosen.rows = (span){0, data.rows};

    double above = model->config.shape.width ? IMAGES_ABOVE : TABLE_ROWS_ABOVE;
    double enough = ceil(above / (false_alarms > 0 ? fmin(false_alarms, 0.01) : 1));
    size_t kept = (size_t)fmin((double)chosen.rows.count, enough);
    size_t *select = calloc(max_size(kept, 1), sizeof *select);
    if (!select)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to choose %zu rows", kept);
    for (size_t i = 0; i < kept; i++) {
        size_t position = chosen.rows.first + (size_t)((uint64_t)i * chosen.rows.count / kept);
        select[i] = pith_stored_row(&data, pith_permute(&chosen.order, position));
    }
    data.select = select;
    data.rows = kept;
    /* In the middle of a run, too, the threshold is for the weights that a saved file would use. */
    const bool best_was_in_use = model->best_in_use;
    pith_use_best(model, true);
    pith_status status = pith_calibrate(model, &data, false_alarms, error);
    pith_use_best(model, best_was_in_use);
    if (status == PITH_OK)
        model->state.calibration.source = source;
    free(select);
    return status;
}
