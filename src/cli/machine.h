/* The machine and the build, as `info` and `bench` describe them. */
#ifndef PITH_CLI_MACHINE_H
#define PITH_CLI_MACHINE_H

#include "cli/job.h"
#include "cli/json.h"

void print_machine(const cli_job *job);
json_t *machine_as_json(const cli_job *job);

#endif
