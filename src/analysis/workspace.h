/* What one analysis call works with: kernels, threads and memory. */
#ifndef PITH_ANALYSIS_WORKSPACE_H
#define PITH_ANALYSIS_WORKSPACE_H

#include "analysis/cancel.h"
#include "base/pool.h"
#include "kernels/table.h"
#include "pith/analysis.h"
#include "threads/team.h"

typedef struct analysis_workspace {
    pith_team team;
    const pith_kernels *kernels;
    pith_analysis_options options;
    memory_pool pool; /* released when the job ends */
    pith_error *error;
} analysis_workspace;

typedef pith_status (*analysis_job)(analysis_workspace *workspace, void *context);

/* Runs `job` on this thread with the team standing by. The job must not call a model, whose threads
 * would compete with them. `rows` keeps small jobs on one thread. */
pith_status pith_workspace_run(const pith_analysis_options *options, size_t rows, analysis_job job,
                               void *context, pith_error *error);

/* Fails if memory ran out or the caller cancelled. */
static inline pith_status workspace_check(analysis_workspace *workspace)
{
    if (workspace->pool.failed)
        return PITH_OUT_OF_MEMORY(workspace->error);
    return check_cancelled(&workspace->options, workspace->error);
}

/* pith_team_for over tasks of about `work` multiply-adds each, with polls for cancellation. */
pith_status pith_workspace_for(analysis_workspace *workspace, size_t count, size_t work,
                               pith_task_fn task, void *context);

/* Threaded loops hand out rows this many at a time. */
enum { TASK_ROWS = 64 };

static inline span task_rows(size_t task, size_t rows)
{
    return (span){task * TASK_ROWS, min_size(TASK_ROWS, rows - task * TASK_ROWS)};
}

#endif
