/* Recognises what a path holds, and takes it through its reader to a finished dataset. */
#include "io/open.h"

#include "io/array/array.h"
#include "io/dataset/labels.h"
#include "io/image/picture.h"
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *magic, *what;
} foreign[] = {
    {"<!doctype", "a web page, not data; did the download fail?"},
    {"<html", "a web page, not data; did the download fail?"},
    {"<head", "a web page, not data; did the download fail?"},
    {"<!--", "a web page, not data; did the download fail?"},
    {"<?xml", "an XML page, not data; did the download fail?"},
    {"version https://", "a Git LFS pointer; fetch the data with 'git lfs pull'"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {"PAR1\x15", "a Parquet file; save it as CSV or .npy"},
    {"\x89HDF", "an HDF5 file; save it as CSV or .npy"},
    {"BZh91AY", "packed with bzip2; unpack it first"},
    {"\xfd\x37zXZ", "packed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"},
    {"\x1f\x8b", "gzipped twice; unpack it once"},
    {"%PDF", "a PDF document"},
    {"{\"", "JSON; save it as CSV"},
    {"[{", "JSON; save it as CSV"},
    {"[[", "JSON; save it as CSV"},
};

static pith_status recognise_text(source *in, pith_error *error)
{
    PITH_TRY(pith_source_begin_text(in, error));
    if (!source_left(in) && in->ended)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is empty");
    const char *text = source_text(in), *start = text + strspn(text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        if (strncasecmp(start, foreign[i].magic, strlen(foreign[i].magic)) == 0)
            return PITH_FAIL(error, PITH_BAD_FILE, "it is %s", foreign[i].what);
    size_t first_line = strcspn(text, "\r\n");
    if (first_line < source_left(in) && !text[first_line])
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "it is not CSV (in UTF-8), NumPy, IDX, PNG or JPEG data");
    return PITH_OK;
}

pith_status pith_recognise(source *in, file_format *format, pith_error *error)
{
    *format = SOURCE_STARTS(in, "\0\0") ? FORMAT_IDX
              : pith_is_npy(in)         ? FORMAT_NPY
              : pith_is_zip(in)         ? FORMAT_NPZ
              : pith_is_picture(in)     ? FORMAT_PICTURE
                                        : FORMAT_TEXT;
    return *format == FORMAT_TEXT ? recognise_text(in, error) : PITH_OK;
}

static pith_status refuse_column_options(const pith_read_options *options, pith_error *error)
{
    const char *option = options->columns        ? "--columns"
                         : options->ignore       ? "--ignore"
                         : options->label_column ? "--label-column"
                                                 : NULL;
    return option ? PITH_FAIL(error, PITH_INVALID, "%s is for CSV files", option) : PITH_OK;
}

static pith_status finish(const read_request *request, dataset *set, pith_error *error)
{
    uint32_t window = request->options.window;
    if (!set->rows)
        return PITH_FAIL(error, PITH_BAD_FILE, "it holds no rows");
    if (set->rows < window)
        return PITH_FAIL(error, PITH_BAD_DATA, "it has %zu rows, too few for a window of %u",
                         set->rows, window);
    PITH_TRY(pith_request_apply(request, set, error));
    if (request->options.labels)
        PITH_TRY(pith_labels_from_file(set, request, request->options.labels, error));
    set->lead = window - 1;
    PITH_TRY(pith_dataset_publish(set, window, error));
    if (set->shape.width || request->wants_pixels) {
        double judged = pith_data_full_scale(&set->view.data);
        set->view.data.full_scale = set->full_scale && judged != 1 ? set->full_scale : judged;
    }
    return PITH_OK;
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
            pith_list_format(&set->notices, "there are no %s images, so %s was read",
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
