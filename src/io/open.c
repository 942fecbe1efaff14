/* Takes what a path holds through its reader to a finished dataset. */
#include "io/open.h"

#include "io/array/array.h"
#include "io/dataset/labels.h"
#include "io/image/picture.h"
#include "io/label_file.h"
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>

static pith_status refuse_column_options(const pith_read_options *options, pith_error *error)
{
    const char *option = options->columns        ? "--columns"
                         : options->ignore       ? "--ignore"
                         : options->types        ? "--types"
                         : options->label_column ? "--label-column"
                         : options->skip_lines   ? "--skip-lines"
                         : options->header_line  ? "--header-line"
                                                 : NULL;
    return option ? PITH_FAIL(error, PITH_INVALID, "%s is for CSV files", option) : PITH_OK;
}

/* The schema of an array or of images, as they stand. Before resizing, they need not fit a model.
 */
static pith_status describe(const read_request *request, bool resized, dataset *set,
                            pith_error *error)
{
    pith_source found = pith_request_source(request);
    found.width = set->width;
    if (resized || !found.shape.width)
        found.shape = set->shape;
    if (found.resized && !resized && found.shape.width)
        found.known = NULL;
    pith_schema_destroy(set->schema);
    set->schema = NULL;
    PITH_TRY(pith_schema_create(&found, &set->schema, error));
    set->shape = set->schema->shape;
    return PITH_OK;
}

static pith_status resize(const read_request *request, dataset *set, pith_error *error)
{
    pith_shape size = request->options.size;
    if (!set->shape.width)
        return PITH_FAIL(error, PITH_INVALID,
                         "--size resizes images, but this is a table; give its --shape too");
    size.channels = size.channels ? size.channels : set->shape.channels;
    PITH_TRY(pith_convert_rows(set, size, set->type, error));
    if (set->schema->column_count)
        return pith_schema_resize(set->schema, size, request->model, error);
    return describe(request, true, set, error);
}

static pith_status finish(const read_request *request, dataset *set, pith_error *error)
{
    if (!set->rows)
        return PITH_FAIL(error, PITH_BAD_FILE, "it holds no rows");
    if (!set->schema)
        PITH_TRY(describe(request, false, set, error));
    if (request->options.size.width)
        PITH_TRY(resize(request, set, error));
    uint32_t window = set->schema->window;
    if (set->rows < window)
        return PITH_FAIL(error, PITH_BAD_DATA, "it has %zu rows, too few for a window of %u",
                         set->rows, window);
    if (request->options.labels)
        PITH_TRY(pith_labels_from_file(set, request, request->options.labels, error));
    else
        PITH_TRY(pith_number_labels(set, request, error));
    set->lead = window - 1;
    return pith_dataset_publish(set, error);
}

pith_status pith_read_source(source *in, file_format format, const read_request *request,
                             dataset *set, pith_error *error)
{
    if (format != FORMAT_TEXT)
        PITH_TRY(refuse_column_options(&request->options, error));
    PITH_TRY((format == FORMAT_IDX       ? pith_read_idx
              : format == FORMAT_NPY     ? pith_read_npy
              : format == FORMAT_NPZ     ? pith_read_npz
              : format == FORMAT_PICTURE ? pith_read_picture
                                         : pith_read_csv)(in, request, set, error));
    return finish(request, set, error);
}

/* Closes the source, whose opening gave `status`. */
static pith_status read_opened(source *in, pith_status status, const read_request *request,
                               dataset *set, pith_error *error)
{
    file_format format = FORMAT_TEXT;
    if (status == PITH_OK)
        status = pith_recognise(in, &format, error);
    if (status == PITH_OK)
        status = pith_read_source(in, format, request, set, error);
    pith_source_close(in);
    return status;
}

const char *pith_display_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static pith_status read_file(const char *path, const read_request *request, dataset *set,
                             pith_error *error)
{
    source in;
    pith_status status = read_opened(&in, pith_source_open(&in, path, error), request, set, error);
    return pith_prefix_error(status, pith_display_name(path), error);
}

static pith_status read_pictures(const char *path, const read_request *request, dataset *set,
                                 pith_error *error)
{
    PITH_TRY(refuse_column_options(&request->options, error));
    PITH_TRY(pith_read_picture_folder(path, request, set, error));
    return finish(request, set, error);
}

pith_status pith_read_folder(const char *path, const read_request *request, dataset *set,
                             pith_error *error)
{
    bool test = request->options.split == PITH_SPLIT_TEST;
    mnist_files files = {0};
    pith_status status = pith_find_mnist(path, request->options.split, &files, error);
    if (status == PITH_OK && !files.images) {
        status = pith_find_mnist(path, test ? PITH_SPLIT_TRAIN : PITH_SPLIT_TEST, &files, error);
        if (files.images)
            pith_name_format(&set->notices, "there are no %s images, so %s was read",
                             test ? "test" : "training", files.images);
    }
    if (status == PITH_OK && files.images) {
        read_request labelled = *request;
        if (!labelled.options.labels)
            labelled.options.labels = files.labels;
        status = read_file(files.images, &labelled, set, error);
    } else if (status == PITH_OK) {
        status = pith_prefix_error(read_pictures(path, request, set, error), path, error);
    }
    pith_mnist_free(&files);
    return status;
}

bool pith_has_test_split(const char *path)
{
    mnist_files train = {0}, test = {0};
    pith_find_mnist(path, PITH_SPLIT_TRAIN, &train, NULL);
    pith_find_mnist(path, PITH_SPLIT_TEST, &test, NULL);
    bool both = (train.images && test.images) || pith_folder_has_split(path, PITH_SPLIT_TEST) ||
                pith_npz_has_test_split(path);
    pith_mnist_free(&train);
    pith_mnist_free(&test);
    return both;
}

/* Reads `path`, or else the bytes. */
static pith_status open_dataset(const char *path, const void *bytes, size_t size,
                                const pith_read_options *options, pith_dataset **view,
                                pith_error *error)
{
    read_request request;
    source in;
    dataset *set = calloc(1, sizeof *set);
    pith_status status = pith_request_init(&request, options, error);
    if (status == PITH_OK && !set)
        status = OUT_OF_MEMORY(error);
    else if (status == PITH_OK && path)
        status = (pith_is_folder(path) ? pith_read_folder : read_file)(path, &request, set, error);
    else if (status == PITH_OK)
        status = read_opened(&in, pith_source_open_memory(&in, bytes, size, error), &request, set,
                             error);
    pith_request_free(&request);
    return pith_dataset_deliver(status, set, view);
}

pith_status pith_dataset_open(const char *path, const pith_read_options *options,
                              pith_dataset **view, pith_error *error)
{
    return open_dataset(path, NULL, 0, options, view, error);
}

pith_status pith_dataset_open_memory(const void *bytes, size_t size,
                                     const pith_read_options *options, pith_dataset **view,
                                     pith_error *error)
{
    return open_dataset(NULL, bytes, size, options, view, error);
}
