/* The passes over the data that several sections need. */
#include "report/page.h"

#include <math.h>

enum { CHUNK_ROWS = 256, MIXTURE_ROWS = 5000, MIXTURE_VALUES = 200000 };

static int larger_first(const void *a, const void *b)
{
    const ranked *left = a, *right = b;
    double x = isnan(left->value) ? -INFINITY : left->value;
    double y = isnan(right->value) ? -INFINITY : right->value;
    if (x != y)
        return x < y ? 1 : -1;
    return (left->index > right->index) - (left->index < right->index);
}

void pith_page_rank(ranked *items, size_t count)
{
    qsort(items, count, sizeof *items, larger_first);
}

/* `cells` counts each column's values that are not missing. */
static void add_errors(report_page *page, size_t row, const float *original, const float *rebuilt,
                       double *cells)
{
    double sum = 0, present = 0;
    for (size_t i = 0, column = 0; i < page->sample.features; i++, column++) {
        column = column == page->columns ? 0 : column;
        double miss = (double)original[i] - rebuilt[i];
        if (isnan(miss))
            continue;
        page->column_errors[column].value += miss * miss;
        cells[column]++;
        sum += miss * miss;
        present++;
    }
    page->row_errors[row] = (ranked){sum / present, row};
}

static pith_status measure_errors(report_page *page)
{
    size_t rows = page->sample.rows, features = page->sample.features;
    page->row_errors = pool_take(&page->pool, rows, sizeof *page->row_errors);
    page->column_errors = pool_take(&page->pool, page->columns, sizeof *page->column_errors);
    double *cells = pool_take(&page->pool, page->columns, sizeof *cells);
    float *original =
        pool_take(&page->pool, features, min_size(rows, CHUNK_ROWS) * sizeof *original);
    float *rebuilt = pool_take(&page->pool, features, min_size(rows, CHUNK_ROWS) * sizeof *rebuilt);
    PITH_TRY(page_check(page));
    for (size_t first = 0; first < rows; first += CHUNK_ROWS) {
        pith_data chunk = page_rows(page, first, min_size(CHUNK_ROWS, rows - first));
        PITH_TRY(page_check(page));
        PITH_TRY(pith_reconstruct_scaled(page->model, &chunk, original, rebuilt, page->error));
        for (size_t row = 0; row < chunk.rows; row++)
            add_errors(page, first + row, original + row * features, rebuilt + row * features,
                       cells);
    }
    for (size_t i = 0; i < page->columns; i++)
        page->column_errors[i] = (ranked){page->column_errors[i].value / cells[i], i};
    pith_page_rank(page->row_errors, rows);
    pith_page_rank(page->column_errors, page->columns);
    return PITH_OK;
}

pith_status pith_page_survey(report_page *page, const pith_data *data)
{
    const pith_evaluation *evaluation = &page->evaluation;
    PITH_TRY(
        pith_evaluate(page->model, data, 0, page->options.seed, &page->evaluation, page->error));
    PITH_TRY(pith_diagnose(page->model, data, evaluation, &page->input.shape, &page->options,
                           &page->diagnosis, page->error));

    size_t rows = min_size(data->rows, PAGE_SAMPLE_ROWS), latent = page->config->latent;
    size_t *indices = pool_take(&page->pool, rows, sizeof *indices);
    page->codes = pool_take(&page->pool, rows, latent * sizeof *page->codes);
    page->units = pool_take(&page->pool, latent, sizeof *page->units);
    PITH_TRY(page_check(page));
    const double *worth = page_has(page, PITH_HAS_POSTERIOR) ? evaluation->kl_per_unit
                                                             : evaluation->variance_per_unit;
    for (size_t i = 0; i < latent; i++)
        page->units[i] = (ranked){worth[i], i};
    pith_page_rank(page->units, latent);

    page->sample = pith_subsample(data, rows, page->options.seed, indices);
    PITH_TRY(pith_encode(page->model, &page->sample, page->codes, NULL, page->error));
    return measure_errors(page);
}

double pith_page_cell(const pith_data *data, size_t row, size_t feature)
{
    size_t at = data->select[row] * (data->stride ? data->stride : data->features) + feature;
    return data->type == PITH_U8    ? ((const uint8_t *)data->values)[at]
           : data->type == PITH_U16 ? ((const uint16_t *)data->values)[at]
           : data->type == PITH_F32 ? ((const float *)data->values)[at]
                                    : ((const double *)data->values)[at];
}

const int32_t *pith_page_labels(report_page *page, size_t rows)
{
    int32_t *labels = page->config->classes ? pool_take(&page->pool, rows, sizeof *labels) : NULL;
    for (size_t row = 0; labels && row < rows; row++)
        labels[row] = page_label(page, page_spread(page, row, rows));
    return labels;
}

pith_status pith_page_generate(report_page *page, bool mixture, size_t rows, float *out)
{
    size_t most = min_size(MIXTURE_ROWS, MIXTURE_VALUES / page->config->latent + 1);
    size_t *indices = pool_take(&page->pool, most, sizeof *indices);
    const int32_t *labels = pith_page_labels(page, rows);
    PITH_TRY(page_check(page));
    if (!mixture)
        return pith_sample(page->model, rows, labels, page->options.seed, out, page->error);
    /* Thinning the sample could lose a class. */
    pith_data fitted =
        labels ? page->sample : pith_subsample(&page->sample, most, page->options.seed, indices);
    return pith_sample_mixture(page->model, &fitted, 0, rows, labels, &page->options, out,
                               page->error);
}
