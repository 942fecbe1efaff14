/* What can be known of a call's files before any work is done. */
#ifndef PITH_CLI_PATHS_H
#define PITH_CLI_PATHS_H

#include "cli/job.h"

/* Refuses an output that cannot be written or that is one of the inputs, and two inputs that both
 * want standard input. */
pith_status check_paths(cli_job *job);

/* "-": standard input or output. */
bool is_standard_stream(const char *path);

/* Whether `path` leads where standard output does, so that results must not be printed. */
bool is_standard_output(const char *path);

/* Whatever the case of its letters. */
bool has_ending(const char *path, const char *ending);

#endif
