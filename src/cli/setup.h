/* What `train` and `plan` share: from DATA and the flags to a model's settings. */
#ifndef PITH_CLI_SETUP_H
#define PITH_CLI_SETUP_H

#include "cli/checkpoint.h"

/* Reads DATA. If the run resumes, loads it and takes its settings, refusing a flag that contradicts
 * them; otherwise takes those of the model in --from, which it loads, or the defaults that suit the
 * data, then the flags. Says the result in a line. */
pith_status set_up_training(cli_job *job, const checkpoint *run, pith_config *config);

/* For a run that does not resume: makes job->model, which replaces any model from --from. */
pith_status create_model(cli_job *job, const pith_config *config);

#endif
