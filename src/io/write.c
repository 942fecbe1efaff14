/* Chooses a writer by the ending of a file's name; writes NumPy arrays. */
#include "io/write.h"

#include "base/reserved.h"
#include "io/image/picture.h"
#include "os/files.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static bool write_npy(FILE *file, const pith_output *output)
{
    enum { HEADER_BYTES = 128, PREFIX_BYTES = 10 };
    pith_shape shape = output->shape;
    const size_t bytes = output->exact ? sizeof(double) : sizeof(float);
    const void *values = output->exact ? (const void *)output->exact : output->values;
    char row[48], dictionary[HEADER_BYTES];
    if (!shape.width)
        snprintf(row, sizeof row, "%zu", output->features);
    else
        snprintf(row, sizeof row, shape.channels == 1 ? "%u, %u" : "%u, %u, %u", shape.height,
                 shape.width, shape.channels);
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '<f%zu', 'fortran_order': False, 'shape': (%zu, %s), }", bytes,
             output->rows, row);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES - PREFIX_BYTES, 0,
            HEADER_BYTES - PREFIX_BYTES - 1, dictionary);
    return !output->rows ||
           fwrite(values, output->features * bytes, output->rows, file) == output->rows;
}

typedef struct job {
    bool (*write)(FILE *file, const pith_output *output);
    const pith_output *output;
} job;

static bool run_job(FILE *file, void *user)
{
    const job *j = user;
    return j->write(file, j->output);
}

static pith_status check_drawable(pith_shape shape, pith_error *error)
{
    if (!shape_values(shape) || shape.channels > MAX_CHANNELS)
        return PITH_FAIL(error, PITH_INVALID,
                         "a PNG needs images, and these rows are not; write .csv or .npy");
    return PITH_OK;
}

static pith_status choose_writer(const char *path, pith_shape shape, job *j, pith_error *error)
{
    const char *ending = strcmp(path, "-") == 0 ? ".csv" : strrchr(path, '.');
    j->write = !ending                           ? NULL
               : strcasecmp(ending, ".csv") == 0 ? pith_write_csv
               : strcasecmp(ending, ".npy") == 0 ? write_npy
               : strcasecmp(ending, ".png") == 0 ? pith_write_png
                                                 : NULL;
    if (!j->write)
        return PITH_FAIL(error, PITH_INVALID, "%s: the name must end in .csv, .npy or .png", path);
    return j->write == pith_write_png ? pith_prefix_error(check_drawable(shape, error), path, error)
                                      : PITH_OK;
}

pith_status pith_write_check(const char *path, pith_shape shape, pith_error *error)
{
    job j;
    return choose_writer(path, shape, &j, error);
}

static pith_status check_output(const job *j, pith_error *error)
{
    const pith_output *output = j->output;
    PITH_TRY(PITH_CHECK_RESERVED(pith_output, output, error));
    if (!output->features ||
        (output->rows && !output->values && (!output->exact || j->write == pith_write_png)))
        return PITH_FAIL(error, PITH_INVALID, "the output has no values");
    if (output->schema && output->schema->categories && output->schema->width != output->features)
        return PITH_FAIL(error, PITH_INVALID, "the output has %zu features, and its schema %zu",
                         output->features, output->schema->width);
    const pith_data *filled = output->fills ? &output->fills->data : NULL;
    if (filled && (!output->exact || output->features != filled->features || !output->rows ||
                   !filled->rows || output->rows % filled->rows))
        return PITH_FAIL(error, PITH_INVALID,
                         "the output's exact values are no fillings of that table");
    if (output->shape.width && shape_values(output->shape) != output->features)
        return PITH_FAIL(error, PITH_INVALID, "the output has %zu features, and its shape %zu",
                         output->features, shape_values(output->shape));
    if (output->names.count && output->features % output->names.count)
        return PITH_FAIL(error, PITH_INVALID, "the output has %zu features, and %zu names",
                         output->features, output->names.count);
    if (output->source && output->source->data.rows != output->rows)
        return PITH_FAIL(error, PITH_INVALID, "the output has %zu rows, and its source %zu",
                         output->rows, output->source->data.rows);
    return j->write == pith_write_png ? pith_check_grid(output, error) : PITH_OK;
}

pith_status pith_write(const char *path, const pith_output *output, pith_error *error)
{
    job j = {.output = output};
    PITH_TRY(choose_writer(path, output->shape, &j, error));
    PITH_TRY(check_output(&j, error));
    if (strcmp(path, "-") != 0)
        return pith_replace_file(path, run_job, &j, error);
    if (run_job(stdout, &j) && fflush(stdout) == 0)
        return PITH_OK;
    return PITH_FAIL(error, PITH_IO, "cannot write to standard output: %s", strerror(errno));
}

pith_status pith_write_png_memory(const pith_output *output, void **bytes, size_t *size,
                                  pith_error *error)
{
    job j = {pith_write_png, output};
    PITH_TRY(check_drawable(output->shape, error));
    PITH_TRY(check_output(&j, error));
    *bytes = pith_write_to_memory(run_job, &j, size);
    return *bytes ? PITH_OK : OUT_OF_MEMORY(error);
}
