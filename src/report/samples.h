/* A table's real rows beside generated ones. */
#ifndef PITH_REPORT_SAMPLES_H
#define PITH_REPORT_SAMPLES_H

#include "report/chart.h"
#include "report/page.h"

enum { REAL_ROWS, MADE_ROWS, BOTH_KINDS };
enum { SHOWN_COLUMNS = 36 };

typedef struct shown_column {
    size_t column, feature; /* of a window, its last position */
    pith_names categories;  /* none for numbers */
    chart_axis range; /* which holds all but the far values; a category's number starts its bin */
} shown_column;

typedef struct page_samples {
    report_page *page;
    double *values[BOTH_KINDS]; /* [rows][features] */
    size_t rows[BOTH_KINDS];
    size_t count;
    shown_column shown[SHOWN_COLUMNS];
} page_samples;

/* A column with fewer categories, counting the rare ones as one, has a bin for each. */
static inline size_t bins_of(const shown_column *c, size_t most)
{
    return c->categories.count ? min_size(c->categories.count + 1, most) : most;
}

/* From 0 to bins - 1; `bins` for a value out of range, and SIZE_MAX for a missing one. */
size_t pith_bin_of(const page_samples *s, const shown_column *c, size_t bins, size_t kind,
                   size_t row);

/* Each is one card. The second takes all the rows of the report. */
void pith_page_pairs(const page_samples *s);
pith_status pith_page_nearness(const page_samples *s, const pith_data *data);

#endif
