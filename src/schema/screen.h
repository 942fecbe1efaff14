/* What a sample of one column says about which of its values are ordinary. */
#ifndef PITH_SCHEMA_SCREEN_H
#define PITH_SCHEMA_SCREEN_H

#include "schema/data.h"
#include "schema/outliers.h"

typedef struct pith_screening {
    pith_fences fences; /* gross outliers lie outside */
    pith_fences tails;  /* and so do the column's tails */
    /* Some values are as far off as outliers but too many for that, like the zeros of a machine at
     * rest. `main_state` then encloses the others; else it equals `fences`. */
    bool has_far_state;
    pith_fences main_state;
    float missing_code; /* outside the fences, and too frequent to be a stray; or 0 */
} pith_screening;

pith_screening pith_screen_column(const pith_data *data, size_t feature);

/* Sets the column's median, and returns the median distance from it of the other values; or 0. */
double pith_usual_distance(const pith_data *data, size_t feature, double *median);

/* NaN for a cell that is missing or infinite. */
double pith_finite_cell(const pith_data *data, size_t stored_row, size_t feature);

#endif
