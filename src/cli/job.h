/* One run of a command: what was asked, and all that it holds. main releases it, so a command may
 * return at its first failure. */
#ifndef PITH_CLI_JOB_H
#define PITH_CLI_JOB_H

#include "base/error.h"
#include "cli/flags.h"
#include "pith/analysis.h"
#include "pith/io.h"

/* A flag's value, or its default. */
typedef struct flag_value {
    bool given;
    const char *text; /* NULL without either */
    uint64_t whole;   /* a whole number, or a choice's place in its list */
    double real;
    pith_shape shape; /* channels 0 where only WxH was given */
} flag_value;

typedef struct block block;

typedef struct cli_job {
    const struct cli_command *command;
    const char *model_path, *data_path; /* the operands, or NULL */
    const char *output;                 /* -o, or NULL */
    flag_value flags[MAX_FLAGS];
    pith_config asked; /* the reference job, with the settings that flags gave */

    pith_model *model;
    pith_dataset *stored; /* the column and class names in the model's file */
    pith_dataset *data;
    pith_dataset *other; /* --test or --calibrate; or DATA as `against` reads it */
    pith_dataset *trained_on;
    pith_model *against;
    double acceptance; /* of --rejection */
    block *blocks;
    pith_error *error;
} cli_job;

#define WRONG_CALL(job, ...) PITH_FAIL((job)->error, PITH_INVALID, __VA_ARGS__)

/* The flag that sets the library's setting of this name. */
const flag_value *job_setting(const cli_job *job, const char *name);

pith_options job_options(const cli_job *job);
pith_analysis_options job_analysis_options(const cli_job *job);
pith_read_options job_read_options(const cli_job *job, pith_split split);

/* The first loads any model for inference. The second loads MODEL, and the names stored in it. */
pith_status job_load(cli_job *job, const char *path, pith_model **model);
pith_status job_load_model(cli_job *job);

/* Reads `path`, as the model's training data was read if there is a model by now, and passes on the
 * reader's notices. */
pith_status job_read(cli_job *job, const char *path, const pith_read_options *options,
                     pith_dataset **set);

/* Reads the DATA operand for a loaded model. */
pith_status job_read_data(cli_job *job);

/* Room for rows * columns items of `size` bytes, until the job ends. NULL, with the error set, if
 * there is none. */
void *job_allocate(cli_job *job, size_t rows, size_t columns, size_t size);

/* labels[rows], all the class that --class names; NULL without that flag. */
pith_status job_class_labels(cli_job *job, size_t rows, const int32_t **labels);

void job_release(cli_job *job);

#endif
