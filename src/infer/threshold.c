/* The score above which a row is an anomaly. */
#include "base/error.h"
#include "infer/batches.h"
#include "infer/score.h"
#include "schema/outliers.h"
#include "schema/split.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Normal rows' scores have a ragged tail, and each one dropped adds to the false alarms, so the gap
 * has to be wide. */
#define OUTLYING_SCORES ((pith_outlier_rule){PITH_OUTLIER_SHARE, 15})

/* Removes from the stored rows[count] those with a gross outlier in them, unless that is most of
 * them; the reader then hides those cells. Returns how many remain. */
static size_t drop_spoiled_rows(pith_model *model, const pith_data *data, size_t *rows,
                                size_t count)
{
    float *values = model->context.target.values;
    size_t sound = 0;
    for (size_t i = 0; model->weights->scales.robust && i < count; i++) {
        const size_t row = rows[i];
        pith_scale_row(&model->weights->scales, data, row, values);
        size_t j = 0;
        while (j < data->features && !pith_is_outlier(&model->weights->scales, j, values[j]))
            j++;
        if (j == data->features) {
            rows[i] = rows[sound];
            rows[sound++] = row;
        }
    }
    return 2 * sound > count ? sound : count;
}

/* Sorts the scores up to `most` into sorted[count], and returns their number. */
static size_t sort_scores(const float *scores, size_t count, double most, double *sorted)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (scores[i] <= most)
            sorted[kept++] = scores[i];
    pith_sort(sorted, kept);
    return kept;
}

/* The same for all but the gross outliers among them. */
static size_t sort_sound_scores(const float *scores, size_t count, double *sorted)
{
    const double fence =
        pith_find_fences(sorted, sort_scores(scores, count, FLT_MAX, sorted), OUTLYING_SCORES, NULL)
            .high;
    return sort_scores(scores, count, fence, sorted);
}

/* A fresh normal row passes the k-th of n sorted scores with probability 1 - k / (n + 1). */
static pith_calibration find_threshold(const double *scores, size_t n, double false_alarms)
{
    double rate = fmax(false_alarms, 1 / (double)(n + 1));
    double place = fmin(fmax((double)(n + 1) * (1 - rate), 1), (double)n) - 1;
    size_t below = (size_t)place, above = min_size(below + 1, n - 1);
    double threshold = scores[below] + (place - (double)below) * (scores[above] - scores[below]);
    return (pith_calibration){
        .threshold = threshold, .false_alarms = rate, .rows = n, .asked = false_alarms};
}

typedef struct workspace {
    size_t *rows;       /* [rows] */
    float *scores;      /* [rows] */
    double *sorted;     /* [rows] */
    float *batch_costs; /* [most_rows][features] */
} workspace;

static pith_status calibrate(pith_model *model, pith_reader reader, workspace w,
                             pith_calibration_source source, double false_alarms, pith_error *error)
{
    size_t count = reader.data.rows;
    if (source == PITH_FROM_GIVEN) {
        PITH_TRY(pith_list_normal_rows(&model->weights->config, &reader.data, NULL, w.rows, &count,
                                       error));
    } else {
        for (size_t i = 0; i < count; i++)
            w.rows[i] = pith_stored_row(&reader.data, i);
    }
    reader.data.rows = drop_spoiled_rows(model, &reader.data, w.rows, count);
    reader.data.select = w.rows;
    /* Rows that a user calls normal may all lie past the fences, and are then taken as they are. */
    reader.hides_outliers = source != PITH_FROM_GIVEN;
    if (reader.data.rows) {
        PITH_TRY(pith_set_usual_costs(model, &reader, w.batch_costs, error));
        PITH_TRY(pith_score_rows(model, &reader, w.scores, NULL, error));
    }
    count = sort_sound_scores(w.scores, reader.data.rows, w.sorted);
    if (count == 0)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no normal rows to set a threshold on");
    model->weights->calibration = find_threshold(w.sorted, count, false_alarms);
    model->weights->calibration.source = source;
    return PITH_OK;
}

pith_status pith_calibrate_on(pith_model *model, const pith_data *data,
                              pith_calibration_source source, double false_alarms,
                              pith_error *error)
{
    if (!(false_alarms > 0 && false_alarms < 1))
        return PITH_FAIL(error, PITH_INVALID, "false-alarms is %g; it must lie between 0 and 1",
                         false_alarms);
    pith_reader reader;
    PITH_TRY(pith_open_checked_data(model, data, &reader, error));
    const size_t rows = max_size(data->rows, 1);
    workspace w = {calloc(rows, sizeof *w.rows), calloc(rows, sizeof *w.scores),
                   calloc(rows, sizeof *w.sorted),
                   calloc(pith_round_rows(model) * data->features, sizeof *w.batch_costs)};
    pith_status status = w.rows && w.scores && w.sorted && w.batch_costs
                             ? calibrate(model, reader, w, source, false_alarms, error)
                             : PITH_FAIL(error, PITH_NO_MEMORY, "no memory for %zu scores", rows);
    free(w.rows);
    free(w.scores);
    free(w.sorted);
    free(w.batch_costs);
    return status;
}

pith_status pith_calibrate(pith_model *model, const pith_data *held_out, double false_alarms,
                           pith_error *error)
{
    return pith_calibrate_on(model, held_out, PITH_FROM_GIVEN, false_alarms, error);
}

pith_calibration pith_get_calibration(const pith_model *model)
{
    return model->weights->calibration;
}

void pith_get_calibration_info(const pith_model *model, pith_calibration_info *info)
{
    *info = (pith_calibration_info){.calibration = model->weights->calibration,
                                    .usual_cost = model->weights->usual_cost};
}
