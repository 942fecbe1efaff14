#include "analysis/session.h"

enum { ROWS_PER_THREAD = 256 }; /* with fewer, another thread costs more than it saves */

typedef struct session_call {
    analysis_session session;
    analysis_job job;
    void *context;
    pith_status status;
} session_call;

static void run_call(void *context)
{
    session_call *call = context;
    call->status = call->job(&call->session, call->context);
}

pith_status pith_session_run(const pith_analysis_options *options, size_t rows, analysis_job job,
                             void *context, pith_error *error)
{
    session_call call = {.session.error = error, .job = job, .context = context};
    analysis_session *session = &call.session;
    if (options)
        session->options = *options;
    PITH_TRY(pith_kernels_select(session->options.isa, &session->kernels, error));
    size_t threads = min_size(pith_team_size(session->options.threads), 1 + rows / ROWS_PER_THREAD);
    PITH_TRY(pith_team_start(&session->team, (unsigned)threads, error));
    pith_team_run(&session->team, true, run_call, &call);
    pith_team_stop(&session->team);
    pool_release(&session->pool);
    return call.status;
}
