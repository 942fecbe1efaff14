#include "threads/team.h"

#include "base/error.h"
#include "base/sizes.h"
#include "cpu.h"

#include <pthreadpool.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { SPINS_BEFORE_YIELD = 256 };

unsigned pith_team_size(unsigned threads)
{
    if (threads == 1)
        return 1;
    size_t most = min_size(pith_usable_cores(), PITH_MAX_THREADS);
    return (unsigned)(threads ? min_size(threads, most) : most);
}

static void do_nothing(void *context) { (void)context; }

pith_status pith_team_start(pith_team *team, unsigned size, pith_error *error)
{
    memset(team, 0, sizeof *team);
    team->size = size;
    team->present = 1;
    if (size > 1) {
        team->process = getpid();
        team->pool = pthreadpool_create(size);
        if (!team->pool)
            return PITH_FAIL(error, PITH_NO_MEMORY, "cannot start %u threads", size);
        pith_team_run(team, true, do_nothing, NULL); /* new workers spin until their first job */
    }
    return PITH_OK;
}

static bool has_threads(const pith_team *team) { return team->pool && team->process == getpid(); }

void pith_team_stop(pith_team *team)
{
    if (has_threads(team))
        pthreadpool_destroy(team->pool);
    team->pool = NULL;
}

/* Spins, but soon offers the core to whoever needs it, such as the thread being waited for. */
static void wait_a_moment(unsigned *spins)
{
    if (++*spins < SPINS_BEFORE_YIELD)
        pith_cpu_relax();
    else
        sched_yield();
}

/* A worker takes its own tasks from the front, and another's from the back. */
static bool claim(_Atomic uint64_t *queue, bool own, size_t *task)
{
    uint64_t range = atomic_load_explicit(queue, memory_order_relaxed);
    for (;;) {
        uint32_t next = (uint32_t)range, end = (uint32_t)(range >> 32);
        if (next >= end)
            return false;
        *task = own ? next : end - 1;
        if (atomic_compare_exchange_weak(queue, &range,
                                         own ? range + 1 : range - (UINT64_C(1) << 32)))
            return true;
    }
}

/* Runs tasks until none is left to claim; false if there were none. A claimed task keeps its loop
 * from ending, so the loop's function may be read after the claim, and only then. */
static bool work(pith_team *team, unsigned worker)
{
    size_t done = 0, task;
    for (unsigned i = 0; i < team->size; i++) {
        _Atomic uint64_t *queue = &team->queues[(worker + i) % team->size].range;
        for (; claim(queue, i == 0, &task); done++)
            team->task(team->task_context, task, worker);
    }
    if (done)
        atomic_fetch_sub_explicit(&team->unfinished, done, memory_order_release);
    return done > 0;
}

void pith_team_for(pith_team *team, size_t count, pith_task_fn task, void *context)
{
    if (team->present == 1 || count <= 1) {
        for (size_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    team->task = task;
    team->task_context = context;
    atomic_store_explicit(&team->unfinished, count, memory_order_relaxed);
    for (unsigned worker = team->size; worker-- > 0;) {
        span part = even_part(count, team->size, worker);
        uint64_t range = (uint64_t)(part.first + part.count) << 32 | part.first;
        atomic_store_explicit(&team->queues[worker].range, range, memory_order_release);
    }
    work(team, 0);
    for (unsigned spins = 0; atomic_load_explicit(&team->unfinished, memory_order_acquire);)
        wait_a_moment(&spins);
}

/* The pool gives item 0 to the calling thread. No other can take it, since none finishes its own
 * item before the job ends. */
static void take_part(void *context, size_t worker)
{
    pith_team *team = context;
    uint64_t mode = pith_cpu_enter_fast_mode();
    if (worker == 0) {
        team->job(team->job_context);
        atomic_store(&team->open, false);
    } else {
        for (unsigned spins = 0; atomic_load(&team->open);) {
            if (work(team, (unsigned)worker))
                spins = 0;
            else
                wait_a_moment(&spins);
        }
        atomic_fetch_add(&team->checked_out, 1);
    }
    pith_cpu_restore_mode(mode);
    /* Wait here, where waiting yields the core, rather than in the pool, where it does not. */
    for (unsigned spins = 0; worker == 0 && atomic_load(&team->checked_out) + 1 < team->present;)
        wait_a_moment(&spins);
}

void pith_team_run(pith_team *team, bool together, void (*job)(void *context), void *context)
{
    team->job = job;
    team->job_context = context;
    if (!together || !has_threads(team)) {
        take_part(team, 0);
        return;
    }
    team->present = team->size;
    atomic_store(&team->checked_out, 0);
    atomic_store(&team->open, true);
    pthreadpool_parallelize_1d(team->pool, take_part, team, team->size,
                               PTHREADPOOL_FLAG_YIELD_WORKERS);
    team->present = 1;
}
