/* A table's columns on the command line: their types, and values for them. */
#ifndef PITH_CLI_COLUMNS_H
#define PITH_CLI_COLUMNS_H

#include "cli/job.h"

/* One notice that lists the columns by type, if the model tells types apart. */
void announce_types(const pith_model *model);

/* From --given: *given is [features], with NaN for the rest; or NULL without that flag. */
pith_status read_given(cli_job *job, const double **given);

#endif
