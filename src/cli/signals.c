#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

/* Atomic, because a handler may run on any thread. */
static atomic_int deferred, received;

static void on_signal(int number)
{
    if (!deferred)
        _exit(EXIT_AFTER_SIGNAL + number);
    int none = 0;
    atomic_compare_exchange_strong(&received, &none, number);
}

static void handle(int number)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

void signals_install(void)
{
    handle(SIGINT);
    handle(SIGTERM);
    handle(SIGPIPE);
    struct sigaction hangup;
    bool under_nohup = sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler == SIG_IGN;
    if (!under_nohup)
        handle(SIGHUP);
    /* Past a limit on file size, a write then fails with a message instead of killing us. */
    signal(SIGXFSZ, SIG_IGN);
}

void signals_defer(void) { deferred = true; }

int stop_signal(void) { return received; }
