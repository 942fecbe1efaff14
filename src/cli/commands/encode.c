#include "cli/command.h"
#include "cli/output.h"

static pith_status encode(cli_job *job)
{
    PITH_TRY(pith_write_check(job->output, (pith_shape){0}, job->error));
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));
    pith_output output = {.rows = job->data->data.rows,
                          .features = pith_get_config(job->model)->latent,
                          .prefix = PITH_CODE_PREFIX,
                          .source = job->data};
    float *codes;
    PITH_TRY(output_reserve(job, &output, &codes));
    PITH_TRY(pith_encode(job->model, &job->data->data, codes, NULL, job->error));
    return output_write(job, &output);
}

const cli_command encode_command = {
    .name = "encode",
    .bit = ENCODE,
    .operands = "MODEL DATA",
    .flags = " -o OUT",
    .summary = "write each row's code",
    .details = "Writes the mean of each row's posterior. A CSV also carries the label and the "
               "columns that are not features.",
    .example = "pith encode model.safetensors mnist -o codes.npy",
    .run = encode,
};
