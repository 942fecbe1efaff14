/* The anomaly threshold that `train` stores in a model, for `score`. */
#ifndef PITH_CLI_THRESHOLD_H
#define PITH_CLI_THRESHOLD_H

#include "cli/job.h"

/* --false-alarms, else the rate that the model was trained with, else the default. */
double false_alarms_asked(const cli_job *job);

/* Says what the model's threshold rests on, and when its rows are too few for the rate asked. */
void explain_threshold(const pith_model *model);

#endif
