#include "cli/command.h"
#include "cli/console.h"
#include "cli/paths.h"
#include "cli/signals.h"
#include "cli/suggest.h"
#include "pith/kernels.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_WRONG_CALL = 2 };

static pith_status find_command(cli_job *job, const char *name)
{
    suggestion guess = {.typed = name};
    for (const cli_command *const *each = commands; *each; each++) {
        if (!strcmp((*each)->name, name)) {
            job->command = *each;
            return PITH_OK;
        }
        suggest(&guess, (*each)->name, strlen((*each)->name));
    }
    if (name[0] == '-')
        return WRONG_CALL(job, "the command comes first, before %s", name);
    return WRONG_CALL(job, "unknown command '%s'%s", name, did_you_mean(&guess, ""));
}

static pith_status run_command(cli_job *job, int count, char **words)
{
    PITH_TRY(find_command(job, words[0]));
    PITH_TRY(parse_arguments(job, count, words));
    if (job->flags[FLAG_HELP].given) {
        print_help(job->command);
        return PITH_OK;
    }
    console_set_quiet(job->flags[FLAG_QUIET].given);
    const pith_kernels *kernels;
    PITH_TRY(pith_kernels_select(job_options(job).isa, &kernels, job->error));
    PITH_TRY(check_paths(job));
    return job->command->run(job);
}

static pith_status run(cli_job *job, int count, char **words)
{
    if (count < 1)
        return WRONG_CALL(job, "a command is missing, as in: %s", train_command.example);
    bool help = !strcmp(words[0], "help") || !strcmp(words[0], "--help") || !strcmp(words[0], "-h");
    if (help && count > 1) {
        PITH_TRY(find_command(job, words[1]));
        print_help(job->command);
    } else if (help) {
        print_overview();
    } else if (!strcmp(words[0], "--version")) {
        printf("pith %s\n", pith_version());
    } else {
        return run_command(job, count, words);
    }
    return PITH_OK;
}

static int exit_status(const cli_job *job, pith_status status)
{
    if (status != PITH_OK && status != PITH_STOPPED) {
        say("pith: %s", job->error->message);
        if (status != PITH_INVALID)
            return EXIT_FAILURE;
        say("Try `pith %s%s--help`.", job->command ? job->command->name : "",
            job->command ? " " : "");
        return EXIT_WRONG_CALL;
    }
    bool written = fflush(stdout) == 0 && !ferror(stdout);
    if (stop_signal())
        return EXIT_AFTER_SIGNAL + stop_signal();
    if (!written)
        say("pith: cannot write to standard output: %s", strerror(errno));
    return written && status == PITH_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (!console_open()) {
        perror("pith");
        return EXIT_FAILURE;
    }
    signals_install();
    pith_error error = {{0}};
    cli_job job = {.error = &error};
    int code = exit_status(&job, run(&job, argc - 1, argv + 1));
    job_release(&job);
    return code;
}
