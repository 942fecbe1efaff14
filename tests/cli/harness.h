/* Runs the command as a user would, in a scratch folder. What these calls return lives until the
 * test ends. */
#ifndef PITH_TESTS_CLI_HARNESS_H
#define PITH_TESTS_CLI_HARNESS_H

#include <criterion/criterion.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

void enter_scratch(void);
void leave_scratch(void);
#define CLI_SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

#define FORMATS __attribute__((format(printf, 1, 2)))

typedef struct outcome {
    int status; /* as a shell reports it */
    const char *out, *err;
} outcome;

/* The text is what follows `pith` on a shell's command line. */
FORMATS outcome pith(const char *format, ...);
/* The same, and it must succeed. */
FORMATS outcome pith_ok(const char *format, ...);
/* A whole line for bash, in which $PITH is the command. */
FORMATS outcome shell(const char *format, ...);
/* What a terminal receives from this line of bash. With TERM=dumb pith draws no bar, so it has no
 * control codes of its own. The text lasts until the next call. */
const char *on_terminal(const char *term, const char *line);

/* The call must end with this status, print no result, and say `message`. */
void expect_refusal(const char *call, int status, const char *message);

/* A running command, with pipes to its standard input and from its standard output. */
typedef struct child {
    pid_t id;
    FILE *in, *out;
} child;

child start_pith(const char *call);
const char *next_line(child *running);
/* Closes its input, reads the rest of its output and waits. */
outcome finish(child *running);

const char *read_text(const char *path);
void write_text(const char *path, const char *text);
bool exists(const char *path);
bool same_bytes(const char *path, const char *other);

bool has(const char *text, const char *part);
size_t count_lines(const char *text);
double number_after(const char *text, const char *words);

/* Line `index` of the text, from 0, parsed; the number under a key; whether a finding is listed. */
json_t *json_line(const char *text, size_t index);
double number_at(const json_t *object, const char *key);
bool has_finding(const json_t *object, const char *id);

/* A cell of CSV without quotes, by its row (from 0, below the header) and its column's name. */
const char *cell(const char *csv, size_t row, const char *column);
double cell_number(const char *csv, size_t row, const char *column);

#endif
