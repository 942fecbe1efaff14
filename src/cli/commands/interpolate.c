#include "cli/command.h"
#include "cli/output.h"

static pith_status check_row(cli_job *job, const char *name, size_t row)
{
    if (row < job->data->data.rows)
        return PITH_OK;
    return WRONG_CALL(job, "%s is %zu, but the rows of %s run from 0 to %zu", name, row,
                      job->data_path, job->data->data.rows - 1);
}

static pith_status interpolate(cli_job *job)
{
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));
    size_t from = (size_t)job->flags[FLAG_FROM].whole, to = (size_t)job->flags[FLAG_TO].whole;
    PITH_TRY(check_row(job, "--from", from));
    PITH_TRY(check_row(job, "--to", to));

    size_t steps = (size_t)job->flags[FLAG_STEPS].whole;
    pith_path path = job->flags[FLAG_PATH].whole ? PITH_PATH_SPHERICAL : PITH_PATH_LINEAR;
    pith_output output = output_like_data(job, steps);
    output.grid_columns = steps;
    float *values;
    PITH_TRY(output_reserve(job, &output, &values));
    PITH_TRY(
        pith_interpolate(job->model, &job->data->data, from, to, steps, path, values, job->error));
    return output_write(job, &output);
}

const cli_command interpolate_command = {
    .name = "interpolate",
    .bit = INTERPOLATE,
    .operands = "MODEL DATA",
    .flags = " --from I --to J -o OUT",
    .summary = "decode the path between two rows",
    .details = "Decodes evenly spaced points on the path between the codes of rows I and J.",
    .example = "pith interpolate model.safetensors mnist --from 0 --to 1 -o path.png",
    .run = interpolate,
};
