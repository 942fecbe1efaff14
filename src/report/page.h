/* A report in the making: what its sections share. Each section prints itself to `out`. */
#ifndef PITH_REPORT_PAGE_H
#define PITH_REPORT_PAGE_H

#include "analysis/cancel.h"
#include "base/pool.h"
#include "pith/report.h"

#include <stdio.h>

enum { PAGE_SAMPLE_ROWS = 10000 };

typedef struct ranked {
    double value;
    size_t index;
} ranked;

typedef struct report_page {
    FILE *out;
    pith_model *model;
    const pith_config *config;
    pith_info info;
    pith_report_input input; /* its shape is all 0 for a table */
    pith_analysis_options options;
    pith_evaluation evaluation; /* of all the data */
    pith_diagnosis diagnosis;
    memory_pool pool;
    pith_error *error;

    size_t columns;        /* features, with a window's positions folded together */
    pith_data sample;      /* at most PAGE_SAMPLE_ROWS rows; its `select` is never NULL */
    float *codes;          /* [sample.rows][latent] */
    ranked *units;         /* [latent], most informative first: by KL, or a plain one's variance */
    ranked *row_errors;    /* [sample.rows], worst first: mean squares in the model's units */
    ranked *column_errors; /* [columns], likewise */
    /* Of images: the values to draw as black and white, in the sample's units, and the factor from
     * those units to the training data's. */
    double black, white, to_training_units;
} report_page;

/* Fills in the page's evaluation, diagnosis and all that it knows of the sample. */
pith_status pith_page_survey(report_page *page, const pith_data *data);

/* Largest first, NaN last, and equal values by index. */
void pith_page_rank(ranked *items, size_t count);

/* out[rows][features] from the prior or from a mixture over the sample's codes. A conditional model
 * takes the labels of rows spread over the sample. */
pith_status pith_page_generate(report_page *page, bool mixture, size_t rows, float *out);

/* Those labels, [rows]; NULL unless the model is conditional. */
const int32_t *pith_page_labels(report_page *page, size_t rows);

/* A cell of a view with a `select`, with all its digits. */
double pith_page_cell(const pith_data *data, size_t row, size_t feature);

void pith_page_style(FILE *out);
void pith_page_summary(const report_page *page);
void pith_page_training(const report_page *page);
void pith_page_units(const report_page *page);
pith_status pith_page_map(report_page *page);
pith_status pith_page_pictures(report_page *page);
pith_status pith_page_glance(report_page *page); /* one card of reconstructions and samples */
pith_status pith_page_comparison(report_page *page, report_page *other);
pith_status pith_page_table(report_page *page, const pith_data *data); /* all the report's rows */
pith_status pith_page_samples(report_page *page, const pith_data *data);
pith_status pith_page_worst_rows(report_page *page);
pith_status pith_page_profiles(report_page *page);

/* Fails if memory ran out or the caller cancelled. */
static inline pith_status page_check(const report_page *page)
{
    return page->pool.failed ? PITH_OUT_OF_MEMORY(page->error)
                             : check_cancelled(&page->options, page->error);
}

static inline bool page_has(const report_page *page, pith_capability capability)
{
    return page->info.capabilities & capability;
}

static inline bool page_holds_words(const report_page *page, size_t column)
{
    const pith_names *categories = pith_get_schema(page->model)->categories;
    return categories && categories[column].count;
}

/* A view of `count` rows of the sample, from `first`. */
static inline pith_data page_rows(const report_page *page, size_t first, size_t count)
{
    pith_data view = page->sample;
    view.select += first;
    view.rows = count;
    return view;
}

/* The row at the middle of stretch `index` of `count` equal stretches of the sample. */
static inline size_t page_spread(const report_page *page, size_t index, size_t count)
{
    return (2 * index + 1) * page->sample.rows / (2 * count);
}

static inline int32_t page_label(const report_page *page, size_t row)
{
    return page->sample.labels ? page->sample.labels[page->sample.select[row]] : -1;
}

/* NULL if it has none. */
static inline const char *page_label_name(const report_page *page, int32_t label)
{
    const pith_report_input *input = &page->input;
    return input->label_names && (size_t)label < input->label_count ? input->label_names[label]
                                                                    : NULL;
}

#endif
