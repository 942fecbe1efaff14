/* A simulated machine's log, and detectors with the default settings for it. */
#ifndef PITH_TESTS_CORE_PLANT_H
#define PITH_TESTS_CORE_PLANT_H

#include "support.h"

/* Speed, flow and temperature follow one load; `SPARE` is unrelated noise, for a test to replace.
 */
enum { SPEED, FLOW, TEMPERATURE, SPARE, SENSORS };

/* Normal rows, as doubles. */
pith_data plant_rows(size_t rows);
/* The same, but flow reads 3 too high: within its range, and 15 of its own deviations off. */
pith_data faulty_rows(size_t rows);
pith_data copy_of(pith_data data);
double *cell_of(pith_data data, size_t row, size_t column);

typedef struct detector {
    pith_model *model;
    char notices[2048];
} detector;

/* Trained and calibrated with the defaults for `train`, in a narrower network for speed. */
detector train_detector(const pith_data *train);

/* flags[rows], until release_scratch. */
bool *flags_of(pith_model *model, pith_data data);
double share_flagged(pith_model *model, pith_data data);

#endif
