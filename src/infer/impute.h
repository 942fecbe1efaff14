/* Running the imputer on rows. */
#ifndef PITH_INFER_IMPUTE_H
#define PITH_INFER_IMPUTE_H

#include "infer/batches.h"

typedef struct pith_filling {
    bool draws; /* with this seed; else each cell gets the best guess */
    uint64_t seed;
    /* Where the selection has no reader; either may be NULL: */
    const double *given;   /* [features], NaN for those to draw */
    const int32_t *labels; /* [rows] */
    double *out;           /* [rows][features]; or NULL, and then */
    float *floats;
} pith_filling;

pith_status pith_fill_rows(pith_model *model, const pith_selection *rows, pith_filling filling,
                           pith_error *error);

#endif
