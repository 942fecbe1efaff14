#include "cli/command.h"
#include "cli/console.h"
#include "cli/output.h"

#include <string.h>

static pith_status map_codes(cli_job *job, const float *codes, size_t rows, size_t latent,
                             float *xy)
{
    if (!strcmp(job->flags[FLAG_METHOD].text, "tsne")) {
        pith_analysis_options options = job_analysis_options(job);
        return pith_tsne(codes, rows, latent, job->flags[FLAG_PERPLEXITY].real, &options, xy,
                         job->error);
    }
    double explained[2];
    PITH_TRY(pith_pca(codes, rows, latent, xy, explained, job->error));
    notice("x holds %.1f%% of the codes' variance, and y %.1f%%", 100 * explained[0],
           100 * explained[1]);
    return PITH_OK;
}

static pith_status project(cli_job *job)
{
    static const char *const axes[] = {"x", "y"};
    if (job->flags[FLAG_PERPLEXITY].given && strcmp(job->flags[FLAG_METHOD].text, "tsne") != 0)
        return WRONG_CALL(job, "--perplexity belongs to --method tsne");
    PITH_TRY(pith_write_check(job->output, (pith_shape){0}, job->error));
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));

    size_t rows = job->data->data.rows, latent = pith_get_config(job->model)->latent;
    pith_output output = {.rows = rows, .features = 2, .names = {2, axes}, .source = job->data};
    float *xy, *codes = job_allocate(job, rows, latent, sizeof *codes);
    if (!codes)
        return PITH_NO_MEMORY;
    PITH_TRY(output_reserve(job, &output, &xy));
    PITH_TRY(pith_encode(job->model, &job->data->data, codes, NULL, job->error));
    PITH_TRY(map_codes(job, codes, rows, latent, xy));
    return output_write(job, &output);
}

const cli_command project_command = {
    .name = "project",
    .bit = PROJECT,
    .operands = "MODEL DATA",
    .flags = " --method tsne|pca -o OUT",
    .summary = "map the codes to two dimensions",
    .details = "Writes x and y for each row's code. A CSV also carries the label and the columns "
               "that are not features.",
    .example = "pith project model.safetensors mnist --method tsne -o map.csv",
    .run = project,
};
