#include "cli/signals.h"

#include "os/process.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Atomic, because a handler may run on any thread. */
static atomic_int deferred, received;

static void on_signal(int number)
{
    if (!deferred)
        _Exit(EXIT_AFTER_SIGNAL + number);
    int none = 0;
    atomic_compare_exchange_strong(&received, &none, number);
}

void signals_install(void) { pith_catch_stop_signals(on_signal); }

void signals_defer(void) { deferred = true; }

int stop_signal(void) { return received; }
