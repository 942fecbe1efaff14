/* The anomaly threshold that `train` stores in a model, for `score`. */
#ifndef PITH_CLI_THRESHOLD_H
#define PITH_CLI_THRESHOLD_H

#include "cli/job.h"

typedef struct threshold_plan {
    pith_data rows;
    double false_alarms;
} threshold_plan;

/* Picks the rows: the held-out ones, else the test data, else training rows. Notes in the model
 * which they are and the rate asked for, so that a resumed run and `score` know. */
pith_status plan_threshold(cli_job *job, threshold_plan *plan);

/* --false-alarms, else the rate that the model was trained with, else the default. */
double false_alarms_asked(const cli_job *job);

/* Says what the model's threshold rests on, and when its rows are too few for the rate asked. */
void explain_threshold(const cli_job *job);

#endif
