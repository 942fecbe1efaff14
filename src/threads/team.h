/* Parallel loops.
 *
 * Waiting for a sleeping thread takes a whole time slice when cores are short. So the workers are
 * woken once for a long job, and within it each loop's tasks go to whichever threads are running:
 * nobody waits for a thread that holds no task. */
#ifndef PITH_THREADS_TEAM_H
#define PITH_THREADS_TEAM_H

#include "pith/base.h"

#include <stdalign.h>
#include <stdatomic.h>

#define PITH_MAX_THREADS 64

/* `worker` is below the team's size and differs between tasks that run at once: an index for
 * scratch memory. Results must not depend on it. */
typedef void (*pith_task_fn)(void *context, size_t task, unsigned worker);

typedef struct pith_team {
    struct pith_workers *workers; /* NULL for a team of one */
    unsigned size;
    unsigned present; /* threads in the current job: `size` or 1 */

    alignas(64) pith_task_fn task;
    void *task_context;
    size_t first_task; /* to which the queues' numbers are added */
    atomic_bool open;  /* the job is still running */
    alignas(64) atomic_size_t unfinished;
    /* Each worker's tasks: the next in the low half, the end in the high half. ARMv6 and Cortex-M
     * have no wider atomics. */
    struct {
        alignas(64) _Atomic uint32_t range;
    } queues[PITH_MAX_THREADS];
} pith_team;

/* The size of team for `threads`. No team is larger than the usable cores, and 0 means all of them
 * or OMP_NUM_THREADS, whichever is less. */
unsigned pith_team_size(unsigned threads);

/* team->size is less than `size` if the system refuses a thread. A team needs 64-byte alignment,
 * and must not move until it is stopped. */
void pith_team_start(pith_team *team, unsigned size);
void pith_team_stop(pith_team *team);

/* For loops within a task. Nothing writes to it, so all threads may use it at once. */
pith_team *pith_team_of_one(void);

/* Runs `job` on this thread with denormals flushed. If `together`, the others stand by, spinning,
 * for its loops; waking them costs some microseconds. */
void pith_team_run(pith_team *team, bool together, void (*job)(void *context), void *context);

/* From within a job: runs tasks 0 .. count - 1 and returns when all are done. Each thread starts
 * on the same slice of every loop, so that it finds its data in its own cache. */
void pith_team_for(pith_team *team, size_t count, pith_task_fn task, void *context);

#endif
