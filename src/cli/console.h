/* Text for people. Progress and messages go to standard error, results to standard output. */
#ifndef PITH_CLI_CONSOLE_H
#define PITH_CLI_CONSOLE_H

#include <stdbool.h>
#include <stddef.h>

#define PRINTS(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Comes before any output. From then on, whatever stdout or stderr sends to a terminal stays text;
 * a file or a pipe gets it byte for byte. False if memory runs out. */
bool console_open(void);

void console_set_quiet(bool quiet);

/* Each writes one line to standard error, with control characters from users' files made harmless.
 * --quiet drops notices. */
PRINTS(1) void notice(const char *format, ...);
PRINTS(1) void say(const char *format, ...);

/* The columns of the terminal that shows progress; 0 if there is none. */
size_t status_width(void);

/* A line on that terminal that the next one, or any message, replaces. */
void show_status(const char *line);
void clear_status(void);

/* A line of results: a name, then its value in a column. */
PRINTS(2) void print_field(const char *name, const char *format, ...);

/* A field that lists names; a long list ends in how many more there are. */
void print_names(const char *name, const char *const *names, size_t count);

/* Prints `text` from column `at`, broken between words into lines that start at `indent`. */
void print_wrapped(const char *text, size_t at, size_t indent);

static inline const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static inline double mebibytes(size_t bytes) { return (double)bytes / (1 << 20); }

#endif
