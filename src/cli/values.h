/* Turning a flag's text into its value. */
#ifndef PITH_CLI_VALUES_H
#define PITH_CLI_VALUES_H

#include "cli/job.h"

/* Fills job->flags[id], and job->asked for a setting. A refusal names the flag and the text. */
pith_status set_flag(cli_job *job, size_t id, const flag *f, const char *text);

#endif
