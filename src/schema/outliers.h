/* Tells gross outliers from a heavy tail. */
#ifndef PITH_SCHEMA_OUTLIERS_H
#define PITH_SCHEMA_OUTLIERS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    PITH_FEWEST_SCREENED = 10, /* fewer values have no outliers */
    PITH_FEW_LEVELS = 20,      /* a column with no more holds states or small counts */
    PITH_OUTLIER_SAMPLE = 2048 /* more are judged from a sample, which fits on the stack */
};

/* The largest share of a column that is taken for outliers. More are another state of the data. */
#define PITH_OUTLIER_SHARE 0.025

/* What it takes to be an outlier, at the least. */
typedef struct pith_outlier_rule {
    double most_share;
    double least_gap; /* its distance from the median, over that of the furthest other value */
} pith_outlier_rule;

#define PITH_CELL_RULE ((pith_outlier_rule){PITH_OUTLIER_SHARE, 2.5})

/* Values outside low .. high are gross outliers. */
typedef struct pith_fences {
    double low, high;
} pith_fences;

static inline bool pith_within(pith_fences fences, double value)
{
    return value >= fences.low && value <= fences.high;
}

/* The fences of the finite, ascending sample[count], which is overwritten. They are infinite where
 * the sample is too small or too uniform to judge from. `outside`, unless NULL, gets the number of
 * outliers. */
pith_fences pith_find_fences(double *sample, size_t count, pith_outlier_rule rule, size_t *outside);

/* Whether loggers write this for "no reading": -999, 9999.9, 65535 and the like. */
bool pith_looks_like_code(double value);

/* Ascending. Unlike qsort, it never allocates. */
void pith_sort(double *values, size_t count);

#endif
