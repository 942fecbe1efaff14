/* Where `train` keeps a run until it is finished.
 *
 * That is MODEL itself, unless the run is to replace an existing MODEL. Then it is
 * MODEL.unfinished, which is empty until the run's first save and is removed once MODEL is
 * replaced. */
#ifndef PITH_CLI_CHECKPOINT_H
#define PITH_CLI_CHECKPOINT_H

#include "cli/job.h"

typedef struct checkpoint {
    const char *path;  /* where the unfinished run is saved */
    const char *aside; /* MODEL.unfinished, in use or not; NULL if MODEL is a stream */
    bool resumes;      /* the run goes on from `path` */
} checkpoint;

/* Decides from --resume, --force and the files that exist, and changes none of them. */
pith_status find_checkpoint(cli_job *job, checkpoint *found);

/* Before the first step: drops an earlier run that this one does not continue. */
pith_status begin_checkpoint(cli_job *job, const checkpoint *c);

/* After the last save: removes MODEL.unfinished, unless it holds a run that is still unfinished. */
void end_checkpoint(const checkpoint *c, bool finished);

/* Whether the model has had all its epochs, or stopped early. */
bool is_finished(const pith_model *model);

#endif
