#include "os/threads.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct worker {
    pith_workers *all;
    pthread_t thread;
} worker;

struct pith_workers {
    pith_worker_fn run;
    void *context;
    pid_t process; /* that has the threads */

    pthread_mutex_t lock; /* guards the next three */
    unsigned running;
    unsigned long wakes;
    bool stopping;
    pthread_cond_t changed;

    unsigned count;
    worker each[];
};

static void *serve(void *argument)
{
    worker *self = argument;
    pith_workers *all = self->all;
    pthread_mutex_lock(&all->lock);
    all->running++;
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->lock);
    for (unsigned long answered = 0;;) {
        pthread_mutex_lock(&all->lock);
        while (all->wakes == answered)
            pthread_cond_wait(&all->changed, &all->lock);
        answered = all->wakes;
        bool stopping = all->stopping;
        pthread_mutex_unlock(&all->lock);
        if (stopping)
            return NULL;
        all->run(all->context, (unsigned)(self - all->each) + 1);
    }
}

pith_workers *pith_workers_start(unsigned wanted, pith_worker_fn run, void *context,
                                 unsigned *started)
{
    *started = 0;
    pith_workers *all = wanted ? malloc(sizeof *all + wanted * sizeof(worker)) : NULL;
    if (!all)
        return NULL;
    *all = (pith_workers){.run = run,
                          .context = context,
                          .process = getpid(),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .changed = PTHREAD_COND_INITIALIZER};
    for (; all->count < wanted; all->count++) {
        worker *next = &all->each[all->count];
        next->all = all;
        if (pthread_create(&next->thread, NULL, serve, next) != 0)
            break;
    }
    /* A thread's own start-up may allocate, which has to be over before the first step. */
    pthread_mutex_lock(&all->lock);
    while (all->running < all->count)
        pthread_cond_wait(&all->changed, &all->lock);
    pthread_mutex_unlock(&all->lock);
    *started = all->count;
    if (all->count)
        return all;
    pith_workers_stop(all);
    return NULL;
}

static bool signal_workers(pith_workers *all, bool stopping)
{
    if (!all || all->process != getpid())
        return false;
    pthread_mutex_lock(&all->lock);
    all->wakes++;
    all->stopping = stopping;
    pthread_mutex_unlock(&all->lock);
    pthread_cond_broadcast(&all->changed);
    return true;
}

bool pith_workers_wake(pith_workers *workers) { return signal_workers(workers, false); }

void pith_workers_stop(pith_workers *workers)
{
    if (signal_workers(workers, true)) {
        for (unsigned i = 0; i < workers->count; i++)
            pthread_join(workers->each[i].thread, NULL);
        pthread_cond_destroy(&workers->changed);
        pthread_mutex_destroy(&workers->lock);
    }
    free(workers);
}

void pith_yield(void) { sched_yield(); }
