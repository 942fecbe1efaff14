/* Ctrl-C, SIGTERM and SIGHUP. */
#ifndef PITH_CLI_SIGNALS_H
#define PITH_CLI_SIGNALS_H

enum { EXIT_AFTER_SIGNAL = 128 }; /* plus the signal's number, as shells report it */

/* From now on these signals end the process at once. */
void signals_install(void);

/* From now on they, and a closed pipe, only set stop_signal, and interrupt a wait for input: there
 * is work to save or a file to finish. */
void signals_defer(void);

/* The first deferred signal, or 0. */
int stop_signal(void);

#endif
