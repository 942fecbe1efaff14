/* A build without threads: the caller's thread does all the work. */
#include "os/threads.h"

#include <stddef.h>

unsigned pith_allowed_cores(void) { return 1; }
unsigned pith_default_thread_limit(void) { return 1; }

pith_workers *pith_workers_start(unsigned wanted, pith_worker_fn run, void *context,
                                 unsigned *started)
{
    (void)wanted, (void)run, (void)context;
    *started = 0;
    return NULL;
}

bool pith_workers_wake(pith_workers *workers)
{
    (void)workers;
    return false;
}

void pith_workers_stop(pith_workers *workers) { (void)workers; }
void pith_yield(void) {}
