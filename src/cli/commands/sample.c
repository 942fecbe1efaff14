#include "cli/columns.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/paths.h"

static pith_status sample_mixture(cli_job *job, size_t rows, const int32_t *labels, float *values)
{
    pith_analysis_options options = job_analysis_options(job);
    return pith_sample_mixture(job->model, &job->data->data,
                               (size_t)job->flags[FLAG_COMPONENTS].whole, rows, labels, &options,
                               values, job->error);
}

static pith_status sample_by_rejection(cli_job *job, size_t rows, const int32_t *labels,
                                       float *values)
{
    pith_analysis_options options = job_analysis_options(job);
    PITH_TRY(pith_sample_rejection(job->model, &job->data->data, rows, labels, &options, values,
                                   &job->acceptance, job->error));
    if (!job->flags[FLAG_JSON].given || is_standard_stream(job->output))
        notice("accepted %.1f%% of the prior's draws", 100 * job->acceptance);
    return PITH_OK;
}

static pith_status sample_table(cli_job *job, pith_output *output, const int32_t *labels)
{
    const double *given;
    double *values;
    PITH_TRY(read_given(job, &given));
    PITH_TRY(output_reserve_exact(job, output, &values));
    PITH_TRY(pith_sample_rows(job->model, output->rows, given, labels, job->asked.seed, values,
                              job->error));
    return output_write(job, output);
}

static pith_status sample(cli_job *job)
{
    const char *mixture = job->flags[FLAG_MIXTURE].text,
               *rejection = job->flags[FLAG_REJECTION].text;
    job->data_path = mixture ? mixture : rejection;
    if (mixture && rejection)
        return WRONG_CALL(
            job,
            "--mixture replaces the prior, whose draws --rejection would sift; give one of them");
    if (job->flags[FLAG_COMPONENTS].given && !mixture)
        return WRONG_CALL(job, "--components needs --mixture DATA");
    if (job->flags[FLAG_GIVEN].given && job->data_path)
        return WRONG_CALL(
            job,
            "--given draws cells, while --mixture and --rejection decode codes; give one of them");
    PITH_TRY(job_load_model(job));
    const uint64_t can = pith_capabilities(pith_get_config(job->model));
    if (job->data_path)
        PITH_TRY(job_read_data(job));
    else if (!(can & (PITH_HAS_PRIOR | PITH_HAS_IMPUTER)))
        return WRONG_CALL(job,
                          "a plain auto-encoder has no prior to draw from; add --mixture DATA");

    size_t rows = (size_t)job->flags[FLAG_NUMBER].whole;
    pith_output output = output_like_data(job, rows);
    float *values;
    const int32_t *labels;
    PITH_TRY(job_class_labels(job, rows, &labels));
    if (job->flags[FLAG_GIVEN].given ||
        (can & PITH_HAS_IMPUTER && !job->data_path && !output.shape.width))
        return sample_table(job, &output, labels);
    PITH_TRY(output_reserve(job, &output, &values));
    if (job->data_path)
        PITH_TRY((mixture ? sample_mixture : sample_by_rejection)(job, rows, labels, values));
    else
        PITH_TRY(pith_sample(job->model, rows, labels, job->asked.seed, values, job->error));
    return output_write(job, &output);
}

const cli_command sample_command = {
    .name = "sample",
    .bit = SAMPLE,
    .operands = "MODEL",
    .flags = " -n N -o OUT",
    .summary = "generate new rows or images",
    .details = "Draws a table's rows cell by cell, and otherwise decodes draws from the prior. "
               "With --mixture the codes come from where DATA's codes lie, "
               "which avoids the holes in the latent space and lets a plain auto-encoder generate. "
               "--rejection keeps to the prior, and drops its draws in the holes. "
               "Without --class, a conditional model takes its classes in turn.",
    .example = "pith sample model.safetensors -n 64 -o digits.png",
    .run = sample,
};
