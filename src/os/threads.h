/* Cores, and threads that sleep until they are needed. */
#ifndef PITH_OS_THREADS_H
#define PITH_OS_THREADS_H

#include <stdbool.h>

/* Cores that this process may use, after its affinity mask and CPU quota; at least 1. */
unsigned pith_allowed_cores(void);

/* The limit that the environment sets on a library's default number of threads, or UINT_MAX. */
unsigned pith_default_thread_limit(void);

typedef struct pith_workers pith_workers;

/* `worker` counts from 1; 0 is left for the thread that owns the workers. */
typedef void (*pith_worker_fn)(void *context, unsigned worker);

/* Starts up to `wanted` sleeping threads, as many as the system allows, and sets `started`. NULL if
 * there are none. */
pith_workers *pith_workers_start(unsigned wanted, pith_worker_fn run, void *context,
                                 unsigned *started);

/* Makes each worker call `run` once more, and does not wait for it. A worker that is slow to wake
 * answers several of these with one call. False if `workers` is NULL or this is a forked child,
 * which has none of the threads. */
bool pith_workers_wake(pith_workers *workers);

/* Waits for the calls under way and ends the threads. Accepts NULL. */
void pith_workers_stop(pith_workers *workers);

/* Offers this core to another thread. */
void pith_yield(void);

#endif
