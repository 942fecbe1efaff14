/* The rows that a command writes to OUT. */
#ifndef PITH_CLI_OUTPUT_H
#define PITH_CLI_OUTPUT_H

#include "cli/job.h"

/* Rows like the model's training data: its columns or its images, in its units. */
pith_output output_like_data(const cli_job *job, size_t rows);

/* Refuses an OUT that cannot hold these rows; else gives room for them, which the caller fills. */
pith_status output_reserve(cli_job *job, pith_output *output, float **values);

/* The same for a table's rows, with all their digits. */
pith_status output_reserve_exact(cli_job *job, pith_output *output, double **values);

/* Writes OUT, and says so. */
pith_status output_write(cli_job *job, const pith_output *output);

#endif
