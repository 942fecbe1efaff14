/* The commands. Each is one file in commands/. */
#ifndef PITH_CLI_COMMAND_H
#define PITH_CLI_COMMAND_H

#include "cli/job.h"

typedef struct cli_command {
    const char *name;
    unsigned bit;         /* TRAIN, EVAL, ... */
    const char *operands; /* "MODEL DATA"; a last one in brackets may be left out */
    const char *flags;    /* those that the usage line shows */
    const char *summary;
    const char *details;
    const char *example;
    pith_status (*run)(cli_job *job);
} cli_command;

/* Ends with NULL. */
extern const cli_command *const commands[];

extern const cli_command train_command, eval_command, encode_command, decode_command,
    reconstruct_command, sample_command, impute_command, interpolate_command, project_command,
    report_command, score_command, plan_command, info_command, bench_command;

/* Sentences that the help and the man page share. */
extern const char program_summary[], about_data[], about_output[];

/* Fills the job from the words after the command's name, which is words[0]. */
pith_status parse_arguments(cli_job *job, int count, char **words);

void print_overview(void);
void print_help(const cli_command *command);

#endif
