#include "analysis/workspace.h"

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
