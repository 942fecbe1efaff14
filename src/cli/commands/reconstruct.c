#include "cli/command.h"
#include "cli/output.h"

static pith_status reconstruct(cli_job *job)
{
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));
    const pith_data *rows = &job->data->data;
    pith_output output = output_like_data(job, rows->rows);
    output.source = job->data;
    double full_scale = pith_get_full_scale(job->model, rows);
    output.zero_level *= full_scale / output.full_scale;
    output.full_scale = full_scale;
    float *values;
    PITH_TRY(output_reserve(job, &output, &values));
    const uint32_t steps = (uint32_t)job->flags[FLAG_MCMC].whole;
    PITH_TRY(steps ? pith_refine(job->model, rows, steps, job->asked.seed, NULL, values, job->error)
                   : pith_reconstruct(job->model, rows, values, job->error));
    return output_write(job, &output);
}

const cli_command reconstruct_command = {
    .name = "reconstruct",
    .bit = RECONSTRUCT,
    .operands = "MODEL DATA",
    .flags = " -o OUT",
    .summary = "encode and decode each row",
    .details = "Decodes the mean of each row's posterior, in the units of DATA. Every cell "
               "changes; impute changes only a table's missing ones. With --mcmc, the NaN pixels "
               "of an image are filled in.",
    .example = "pith reconstruct model.safetensors mnist --limit 64 -o again.png",
    .run = reconstruct,
};
