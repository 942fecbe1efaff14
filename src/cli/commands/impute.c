#include "base/sizes.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/output.h"

static pith_status impute(cli_job *job)
{
    PITH_TRY(job_load_model(job));
    pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
    options.keep_text = true;
    PITH_TRY(job_read(job, job->data_path, &options, &job->data));
    const pith_data *rows = &job->data->data;
    const size_t draws = (size_t)job->flags[FLAG_FILLINGS].whole;

    pith_output output = output_like_data(job, mul_sizes(rows->rows, max_size(draws, 1)));
    if (output.shape.width)
        return WRONG_CALL(job, "impute is for tables; reconstruct fills in images");
    output.fills = job->data;
    double *values;
    PITH_TRY(output_reserve_exact(job, &output, &values));
    if (!draws)
        PITH_TRY(pith_impute(job->model, rows, values, job->error));
    for (size_t draw = 0; draw < draws; draw++)
        PITH_TRY(pith_draw_missing(job->model, rows, job->asked.seed + draw,
                                   values + draw * rows->rows * rows->features, job->error));
    return output_write(job, &output);
}

const cli_command impute_command = {
    .name = "impute",
    .bit = IMPUTE,
    .operands = "MODEL DATA",
    .flags = " -o OUT",
    .summary = "fill in a table's missing cells",
    .details =
        "Writes DATA again with the best guess in each missing cell, and everything else as it was "
        "written. With --draws N it writes N plausible fillings, one after another; for more than "
        "one, a first column counts them.",
    .example = "pith impute model.safetensors people.csv -o filled.csv",
    .run = impute,
};
