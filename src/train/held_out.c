/* The rows that training leaves out, and the anomaly threshold that rests on them. */
#include "base/error.h"
#include "train/train.h"

#include <math.h>
#include <stdlib.h>

size_t pith_validation_rows(const pith_model *model, size_t rows, size_t *indices)
{
    const pith_row_split split = pith_split_positions(&model->weights->config, rows);
    for (size_t i = 0; indices && i < split.held_out; i++)
        indices[i] = pith_permute(&split.order, split.training + i);
    return split.held_out;
}

pith_status pith_list_fitted_rows(pith_model *model, const pith_data *data, size_t *rows,
                                  size_t *training, size_t *held_out, pith_error *error)
{
    pith_reader reader;
    pith_row_split split;
    *training = *held_out = 0;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    if (pith_fingerprint(data, model->context.target.values) != model->trainer->state.fingerprint)
        return PITH_OK;
    PITH_TRY(pith_split_rows(&model->weights->config, &reader.data, &split, error));
    *training = split.training;
    *held_out = split.held_out;
    for (size_t i = 0; i < split.training + split.held_out; i++)
        rows[i] = pith_stored_row(&split.data, pith_permute(&split.order, i));
    pith_split_free(&split);
    return PITH_OK;
}

/* Sets *source, and lists its stored rows in rows[*count]. */
static pith_status list_candidates(const pith_config *config, const pith_row_split *split,
                                   const pith_data *test, pith_calibration_source *source,
                                   size_t *rows, size_t *count, pith_error *error)
{
    *source = PITH_FROM_VALIDATION;
    for (*count = 0; *count < split->held_out; ++*count)
        rows[*count] =
            pith_stored_row(&split->data, pith_permute(&split->order, split->training + *count));
    if (*count == 0 && test) {
        *source = PITH_FROM_TEST;
        PITH_TRY(pith_list_normal_rows(config, test, &split->data, rows, count, error));
    }
    if (*count > 0)
        return PITH_OK;
    *source = PITH_FROM_TRAINING;
    return pith_list_normal_rows(config, &split->data, NULL, rows, count, error);
}

/* Keeps as many of rows[count] as the rate needs, evenly spaced, and returns their number. */
static size_t thin_out(const pith_config *config, double false_alarms, size_t *rows, size_t count)
{
    double usual = config->shape.width ? PITH_THRESHOLD_IMAGES : PITH_THRESHOLD_TABLE_ROWS;
    double enough = ceil(usual * (false_alarms > 0 ? fmax(0.01 / false_alarms, 1) : 1));
    size_t kept = (size_t)fmin((double)count, enough);
    for (size_t i = 0; i < kept; i++)
        rows[i] = rows[(uint64_t)i * count / kept];
    return kept;
}

/* `rows` has room for those of the split, and for those of `test`. */
static pith_status calibrate_split(pith_model *model, const pith_row_split *split,
                                   const pith_data *test, size_t *rows, double false_alarms,
                                   pith_error *error)
{
    pith_calibration_source source;
    size_t count;
    PITH_TRY(list_candidates(&model->weights->config, split, test, &source, rows, &count, error));
    pith_data chosen = test && source == PITH_FROM_TEST ? *test : split->data;
    chosen.select = rows;
    chosen.rows = thin_out(&model->weights->config, false_alarms, rows, count);
    /* In the middle of a run, too, the threshold is for the weights that a saved file would use. */
    const bool was_best = pith_use_best(model, true);
    pith_status status = pith_calibrate_on(model, &chosen, source, false_alarms, error);
    pith_use_best(model, was_best);
    return status;
}

pith_status pith_calibrate_fitted(pith_model *model, const pith_data *train, const pith_data *test,
                                  double false_alarms, pith_error *error)
{
    pith_reader train_reader, test_reader;
    PITH_TRY(pith_open_data(model, train, &train_reader, error));
    if (test)
        PITH_TRY(pith_open_data(model, test, &test_reader, error));
    pith_row_split split;
    PITH_TRY(pith_split_rows(&model->weights->config, &train_reader.data, &split, error));
    size_t *rows = calloc(max_size(train->rows, test ? test->rows : 0) + 1, sizeof *rows);
    pith_status status =
        rows ? calibrate_split(model, &split, test ? &test_reader.data : NULL, rows, false_alarms,
                               error)
             : PITH_FAIL(error, PITH_NO_MEMORY, "no memory to choose among %zu rows", train->rows);
    free(rows);
    pith_split_free(&split);
    return status;
}
