#include "cli/command.h"
#include "cli/output.h"

static pith_status decode(cli_job *job)
{
    PITH_TRY(job_load_model(job));
    pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
    options.codes = true;
    options.shape = (pith_shape){0}; /* --shape speaks of the output */
    PITH_TRY(job_read(job, job->data_path, &options, &job->data));
    const pith_data *codes = &job->data->data;

    const int32_t *labels;
    PITH_TRY(job_class_labels(job, codes->rows, &labels));
    if (!labels)
        labels = codes->labels;
    if (!labels && pith_get_config(job->model)->classes)
        return WRONG_CALL(job,
                          "the model is conditional and %s has no labels; give --class or --labels",
                          job->data_path);

    pith_output output = output_like_data(job, codes->rows);
    output.source = job->flags[FLAG_CLASS].given ? NULL : job->data;
    float *values;
    PITH_TRY(output_reserve(job, &output, &values));
    PITH_TRY(pith_decode(job->model, codes->values, labels, codes->rows, values, job->error));
    return output_write(job, &output);
}

const cli_command decode_command = {
    .name = "decode",
    .bit = DECODE,
    .operands = "MODEL CODES",
    .flags = " -o OUT",
    .summary = "turn codes into rows or images",
    .details =
        "Writes the decoder's mean for each row of CODES, a NumPy or CSV file such as encode "
        "writes, in the units of the training data. A conditional model takes the labels in "
        "CODES, --labels or --class.",
    .example = "pith decode model.safetensors codes.npy -o images.png",
    .run = decode,
};
