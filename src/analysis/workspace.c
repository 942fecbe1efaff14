#include "analysis/workspace.h"
#include "base/reserved.h"

enum { ROWS_PER_THREAD = 256 }; /* with fewer, another thread costs more than it saves */

typedef struct workspace_call {
    analysis_workspace workspace;
    analysis_job job;
    void *context;
    pith_status status;
} workspace_call;

static void run_call(void *context)
{
    workspace_call *call = context;
    call->status = call->job(&call->workspace, call->context);
}

pith_status pith_workspace_run(const pith_analysis_options *options, size_t rows, analysis_job job,
                               void *context, pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_analysis_options, options, error));
    workspace_call call = {.workspace.error = error, .job = job, .context = context};
    analysis_workspace *workspace = &call.workspace;
    if (options)
        workspace->options = *options;
    PITH_TRY(pith_kernels_select(workspace->options.isa, &workspace->kernels, error));
    size_t threads =
        min_size(pith_team_size(workspace->options.threads), 1 + rows / ROWS_PER_THREAD);
    pith_team_start(&workspace->team, (unsigned)threads);
    pith_team_run(&workspace->team, true, run_call, &call);
    pith_team_stop(&workspace->team);
    pool_release(&workspace->pool);
    return call.status;
}

/* A stretch of a loop, whose tasks are numbered from `first`. */
typedef struct loop_part {
    pith_task_fn task;
    void *context;
    size_t first;
} loop_part;

static void run_part(void *context, size_t task, unsigned worker)
{
    const loop_part *part = context;
    part->task(part->context, part->first + task, worker);
}

pith_status pith_workspace_for(analysis_workspace *workspace, size_t count, size_t work,
                               pith_task_fn task, void *context)
{
    size_t stretch = items_between_polls(work) * workspace->team.size;
    for (loop_part part = {task, context, 0}; part.first < count; part.first += stretch) {
        pith_team_for(&workspace->team, min_size(stretch, count - part.first), run_part, &part);
        PITH_TRY(workspace_check(workspace));
    }
    return PITH_OK;
}
