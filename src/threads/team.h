/* Parallel loops on pthreadpool's threads.
 *
 * A pool call ends only when every worker has checked in, which takes a whole time slice when cores
 * are short. So the pool is called once for a long job, and within it each loop's tasks go to
 * whichever threads are running: nobody waits for a thread that holds no task. */
#ifndef PITH_THREADS_TEAM_H
#define PITH_THREADS_TEAM_H

#include "pith/base.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <sys/types.h>

#define PITH_MAX_THREADS 64

/* `worker` is below the team's size and differs between tasks that run at once: an index for
 * scratch memory. Results must not depend on it. */
typedef void (*pith_task_fn)(void *context, size_t task, unsigned worker);

typedef struct pith_team {
    struct pthreadpool *pool; /* NULL for a team of one */
    pid_t process;            /* that owns the pool; a forked child has none of its threads */
    unsigned size;
    unsigned present; /* threads in the current job: `size` or 1 */
    void (*job)(void *context);
    void *job_context;

    alignas(64) pith_task_fn task;
    void *task_context;
    atomic_bool open; /* the job is still running */
    alignas(64) atomic_size_t unfinished;
    alignas(64) atomic_uint checked_out;
    /* Each worker's tasks: the next in the low half, the end in the high half. */
    struct {
        alignas(64) _Atomic uint64_t range;
    } queues[PITH_MAX_THREADS];
} pith_team;

/* The size of team for `threads`: 0 means every usable core, and no team is larger than that. */
unsigned pith_team_size(unsigned threads);

/* A team needs 64-byte alignment, and must not move until it is stopped. */
pith_status pith_team_start(pith_team *team, unsigned size, pith_error *error);
void pith_team_stop(pith_team *team);

/* Runs `job` on this thread with denormals flushed. If `together`, the others stand by, spinning,
 * for its loops; waking them costs some microseconds. */
void pith_team_run(pith_team *team, bool together, void (*job)(void *context), void *context);

/* From within a job: runs tasks 0 .. count - 1 (below 2^32) and returns when all are done. Each
 * thread starts on the same slice of every loop, so that it finds its data in its own cache. */
void pith_team_for(pith_team *team, size_t count, pith_task_fn task, void *context);

#endif
