#include "cli/output.h"

#include "base/sizes.h"
#include "cli/console.h"
#include "cli/json.h"
#include "cli/paths.h"
#include "cli/signals.h"

/* A PyTorch state_dict may have no shape; the data or --shape gives it one. */
static pith_shape image_shape(const cli_job *job, size_t features)
{
    if (job->data && job->data->shape.width)
        return job->data->shape;
    pith_shape shape = job_setting(job, "shape")->shape;
    if (!shape.width)
        return job->stored->shape;
    if (!shape.channels)
        shape.channels = (uint32_t)(features / shape.width / shape.height);
    return shape;
}

pith_output output_like_data(const cli_job *job, size_t rows)
{
    pith_info info;
    pith_get_info(job->model, &info);
    size_t features = pith_get_config(job->model)->features;
    return (pith_output){.rows = rows,
                         .features = features,
                         .shape = image_shape(job, features),
                         .full_scale = info.full_scale,
                         .zero_level = info.zero_level,
                         .names = job->stored->columns,
                         .schema = job->stored->data.schema};
}

pith_status output_reserve(cli_job *job, pith_output *output, float **values)
{
    pith_shape shape = output->shape;
    size_t pixels = mul_sizes(shape.width, shape.height);
    if (pixels && mul_sizes(pixels, shape.channels) != output->features)
        return WRONG_CALL(job, "--shape %ux%u does not fit the model's rows of %zu values",
                          shape.width, shape.height, output->features);
    PITH_TRY(pith_write_check(job->output, shape, job->error));
    if (has_ending(job->output, ".png") && mul_sizes(pixels, output->rows) > PITH_MAX_PIXELS)
        return WRONG_CALL(job,
                          "%zu images pass a PNG's limit of %zu pixels; take fewer, or write .npy",
                          output->rows, PITH_MAX_PIXELS);
    output->values = *values = job_allocate(job, output->rows, output->features, sizeof **values);
    return *values ? PITH_OK : PITH_NO_MEMORY;
}

pith_status output_reserve_exact(cli_job *job, pith_output *output, double **values)
{
    PITH_TRY(pith_write_check(job->output, (pith_shape){0}, job->error));
    output->exact = *values = job_allocate(job, output->rows, output->features, sizeof **values);
    return *values ? PITH_OK : PITH_NO_MEMORY;
}

pith_status output_write(cli_job *job, const pith_output *output)
{
    if (is_standard_stream(job->output))
        return pith_write(job->output, output, job->error);
    signals_defer(); /* leave no half-written file behind */
    PITH_TRY(pith_write(job->output, output, job->error));
    if (job->flags[FLAG_JSON].given) {
        json_t *line = json_object();
        put_text(line, "output", job->output);
        put_count(line, "rows", output->rows);
        put_count(line, "columns", output->features);
        if (job->acceptance > 0)
            put_number(line, "acceptance", job->acceptance);
        print_json(line);
    } else if (output->shape.width) {
        notice("wrote %zu image%s to %s", output->rows, plural(output->rows), job->output);
    } else {
        notice("wrote %zu row%s of %zu to %s", output->rows, plural(output->rows), output->features,
               job->output);
    }
    return PITH_OK;
}
