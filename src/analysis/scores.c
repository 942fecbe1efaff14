/* Judging anomaly scores against labels, and explaining one. */
#include "base/pool.h"
#include "pith/analysis.h"

#include <math.h>

typedef struct scored_row {
    float score;
    bool anomaly;
} scored_row;

static int higher_first(const void *a, const void *b)
{
    float left = ((const scored_row *)a)->score, right = ((const scored_row *)b)->score;
    return (left < right) - (left > right);
}

/* Lowers a threshold through the sorted rows, one distinct score at a time. */
static void sweep(const scored_row *sorted, pith_ranking *ranking)
{
    double area = 0, precision = 0, found = 0;
    for (size_t first = 0, end = 0; first < ranking->rows; first = end) {
        double hits = 0;
        for (; end < ranking->rows && sorted[end].score == sorted[first].score; end++)
            hits += sorted[end].anomaly;
        area += ((double)(end - first) - hits) * (found + hits / 2);
        found += hits;
        precision += hits * found / (double)end;
    }
    ranking->roc_auc = area / (found * ((double)ranking->rows - found));
    ranking->average_precision = precision / found;
}

pith_status pith_rank_scores(const float *scores, const int32_t *labels, size_t rows,
                             pith_ranking *ranking, pith_error *error)
{
    *ranking = (pith_ranking){.roc_auc = NAN, .average_precision = NAN};
    if (rows == 0)
        return PITH_OK;
    if (!scores || !labels)
        return PITH_FAIL(error, PITH_INVALID, "ranking needs a score and a label for each row");
    scored_row *sorted = calloc(rows, sizeof *sorted);
    if (!sorted)
        return PITH_OUT_OF_MEMORY(error);
    for (size_t row = 0; row < rows; row++)
        if (labels[row] >= 0 && !isnan(scores[row])) {
            sorted[ranking->rows++] = (scored_row){scores[row], labels[row] > 0};
            ranking->anomalies += labels[row] > 0;
        }
    if (ranking->anomalies > 0 && ranking->anomalies < ranking->rows) {
        qsort(sorted, ranking->rows, sizeof *sorted, higher_first);
        sweep(sorted, ranking);
    }
    free(sorted);
    return PITH_OK;
}

size_t pith_top_features(const float *excess, size_t columns, size_t window, size_t most,
                         pith_contribution *top)
{
    size_t count = 0;
    for (size_t column = 0; column < columns && most > 0; column++) {
        float sum = 0;
        for (size_t step = 0; step < max_size(window, 1); step++)
            if (!isnan(excess[step * columns + column]))
                sum += excess[step * columns + column];
        if (!(sum > (count == most ? top[most - 1].excess : 0)))
            continue;
        count += count < most;
        size_t place = count - 1;
        for (; place > 0 && top[place - 1].excess < sum; place--)
            top[place] = top[place - 1];
        top[place] = (pith_contribution){column, sum};
    }
    return count;
}
