#include "threads/team.h"

#include "base/sizes.h"
#include "cpu.h"
#include "os/threads.h"

#include <string.h>

enum { SPINS_BEFORE_YIELD = 256, HALF_BITS = 16, MOST_QUEUED = (1 << HALF_BITS) - 1 };

unsigned pith_usable_cores(void) { return pith_allowed_cores(); }

unsigned pith_team_size(unsigned threads)
{
    size_t wanted = threads ? threads : pith_default_thread_limit();
    if (wanted == 1)
        return 1;
    return (unsigned)min_size(wanted, min_size(pith_allowed_cores(), PITH_MAX_THREADS));
}

/* Spins, but soon offers the core to whoever needs it, such as the thread being waited for. */
static void wait_a_moment(unsigned *spins)
{
    if (++*spins < SPINS_BEFORE_YIELD)
        pith_cpu_relax();
    else
        pith_yield();
}

/* A worker takes its own tasks from the front, and another's from the back. */
static bool claim(_Atomic uint32_t *queue, bool own, size_t *task)
{
    uint32_t range = atomic_load_explicit(queue, memory_order_relaxed);
    for (;;) {
        uint32_t next = range & MOST_QUEUED, end = range >> HALF_BITS;
        if (next >= end)
            return false;
        *task = own ? next : end - 1;
        if (atomic_compare_exchange_weak(queue, &range, own ? range + 1 : range - (1 << HALF_BITS)))
            return true;
    }
}

/* Runs tasks until none is left to claim; false if there were none. A claimed task keeps its loop
 * from ending, so the loop's function may be read after the claim, and only then. */
static bool work(pith_team *team, unsigned worker)
{
    size_t done = 0, task;
    for (unsigned i = 0; i < team->size; i++) {
        _Atomic uint32_t *queue = &team->queues[(worker + i) % team->size].range;
        for (; claim(queue, i == 0, &task); done++)
            team->task(team->task_context, team->first_task + task, worker);
    }
    if (done)
        atomic_fetch_sub_explicit(&team->unfinished, done, memory_order_release);
    return done > 0;
}

/* What a worker does between two sleeps. If it wakes too late for a job, it finds no task. */
static void stand_by(void *context, unsigned worker)
{
    pith_team *team = context;
    uint64_t mode = pith_cpu_enter_fast_mode();
    for (unsigned spins = 0; atomic_load(&team->open);) {
        if (work(team, worker))
            spins = 0;
        else
            wait_a_moment(&spins);
    }
    pith_cpu_restore_mode(mode);
}

void pith_team_start(pith_team *team, unsigned size)
{
    memset(team, 0, sizeof *team);
    unsigned started;
    team->workers = pith_workers_start(size - 1, stand_by, team, &started);
    team->size = 1 + started;
    team->present = 1;
}

void pith_team_stop(pith_team *team)
{
    pith_workers_stop(team->workers);
    team->workers = NULL;
}

pith_team *pith_team_of_one(void)
{
    static pith_team alone = {.size = 1, .present = 1};
    return &alone;
}

/* Runs `count` tasks from team->first_task on; at most MOST_QUEUED. */
static void share_out(pith_team *team, size_t count)
{
    atomic_store_explicit(&team->unfinished, count, memory_order_relaxed);
    for (unsigned worker = team->size; worker-- > 0;) {
        span part = even_part(count, team->size, worker);
        uint32_t range = (uint32_t)((part.first + part.count) << HALF_BITS | part.first);
        atomic_store_explicit(&team->queues[worker].range, range, memory_order_release);
    }
    work(team, 0);
    for (unsigned spins = 0; atomic_load_explicit(&team->unfinished, memory_order_acquire);)
        wait_a_moment(&spins);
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
    for (size_t first = 0; first < count; first += MOST_QUEUED) {
        team->first_task = first;
        share_out(team, min_size(count - first, MOST_QUEUED));
    }
}

void pith_team_run(pith_team *team, bool together, void (*job)(void *context), void *context)
{
    if (together) {
        atomic_store(&team->open, true);
        team->present = pith_workers_wake(team->workers) ? team->size : 1;
    }
    uint64_t mode = pith_cpu_enter_fast_mode();
    job(context);
    pith_cpu_restore_mode(mode);
    if (together)
        atomic_store(&team->open, false);
    team->present = 1;
}
