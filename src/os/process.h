/* What only a whole program may do with signals and its terminal. For the command. */
#ifndef PITH_OS_PROCESS_H
#define PITH_OS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* `handler` gets the signal's number, on any thread, at Ctrl-C, SIGTERM, a closed pipe or, unless
 * under nohup, a hang-up. A wait for input is interrupted. Passing a limit on file size makes the
 * write fail, where it would have killed the process. */
void pith_catch_stop_signals(void (*handler)(int number));

/* False if standard error is no terminal. One that does not know its width says 0. */
bool pith_terminal_columns(size_t *columns);

bool pith_is_terminal(const char *path);

/* Where stdout or stderr is a terminal, replaces it with a stream that passes everything through
 * pith_escape_text. Returns the former stderr, for the program's own control codes, or NULL if
 * memory runs out. */
FILE *pith_guard_terminals(void);

/* Copies UTF-8 text to `to`, with each byte that is not UTF-8 written as \xE9 and, if `controls`,
 * each control character but tab and newline as \u001b, which also keeps JSON valid. Returns the
 * bytes used: all, unless `more` is to come and they end inside a character. */
size_t pith_escape_text(FILE *to, const char *text, size_t size, bool controls, bool more);

/* The processor's or the board's name. */
void pith_cpu_name(char *name, size_t size);

#endif
