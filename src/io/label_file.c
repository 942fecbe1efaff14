/* Reads a file of labels: an array, or one column of text. */
#include "io/label_file.h"

#include "io/array/array.h"
#include "io/dataset/labels.h"
#include "io/format.h"
#include "io/text/records.h"

static pith_status read_array(source *in, file_format format, size_t limit, dataset *set,
                              pith_error *error)
{
    read_request plain = {.limit = limit};
    dataset array = {0};
    pith_status status = (format == FORMAT_IDX   ? pith_read_idx
                          : format == FORMAT_NPY ? pith_read_npy
                                                 : pith_read_npz)(in, &plain, &array, error);
    if (status == PITH_OK)
        status = pith_labels_from_array(set, &array, error);
    pith_dataset_clear(&array);
    return status;
}

/* Carries the last cell of each line. Only an unnamed index, as pandas writes, may precede it. */
static pith_status read_lines(records *lines, dataset *texts, pith_error *error)
{
    for (size_t width = 1;;) {
        PITH_TRY(pith_next_cells(lines, error));
        if (!lines->text)
            return texts->text.failed || texts->text_starts.failed ? OUT_OF_MEMORY(error) : PITH_OK;
        if (lines->blank)
            continue;
        const cell *cells = record_cells(lines);
        if (!texts->rows && lines->count == 2 && !cells[0].size)
            width = 2;
        if (lines->count != width)
            return PITH_FAIL(error, PITH_BAD_FILE, "line %" PRIu64 " has %zu cells, not one label",
                             lines->line, lines->count);
        cell last = cells[width - 1];
        pith_dataset_carry(texts, last.text, last.size, last.quoted);
        texts->rows++;
    }
}

static bool is_number(const char *text)
{
    return pith_read_cell((cell){text, strlen(text), false}, '.').kind == CELL_NUMBER;
}

/* A first line is a header if it says so or stands above numbers; another spare line is an error.
 */
static bool is_heading(const char *first, const char *second)
{
    return pith_is_among(first, strlen(first), "label labels class target category y") ||
           (!is_number(first) && is_number(second));
}

static pith_status read_text(source *in, size_t limit, dataset *set, pith_error *error)
{
    records lines = {.in = in, .delimiter = ','};
    dataset texts = {0};
    pith_status status = read_lines(&lines, &texts, error);
    const char *text = texts.text.bytes;
    const size_t *starts = texts.text_starts.bytes;
    size_t first = status == PITH_OK && texts.rows > 1 && is_heading(text, text + starts[1]);
    size_t count = min_size(texts.rows - first, limit);
    if (status == PITH_OK && count != set->rows)
        status =
            PITH_FAIL(error, PITH_BAD_FILE, "it has %zu labels for %zu rows", count, set->rows);
    for (size_t row = first; status == PITH_OK && row < first + count; row++)
        pith_buffer_add(&set->label_text, text + starts[row], strlen(text + starts[row]) + 1);
    pith_buffer_free(&lines.cells);
    pith_dataset_clear(&texts);
    return status;
}

static pith_status read_labels(source *in, dataset *set, const read_request *request,
                               pith_error *error)
{
    file_format format;
    size_t limit = set->cut ? set->rows : SIZE_MAX;
    PITH_TRY(pith_recognise(in, &format, error));
    if (format == FORMAT_PICTURE)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is an image");
    PITH_TRY(format == FORMAT_TEXT ? read_text(in, limit, set, error)
                                   : read_array(in, format, limit, set, error));
    return pith_number_labels(set, request, error);
}

pith_status pith_labels_from_file(dataset *set, const read_request *request, const char *path,
                                  pith_error *error)
{
    source in;
    pith_status status = pith_source_open(&in, path, error);
    if (status == PITH_OK)
        status = read_labels(&in, set, request, error);
    pith_source_close(&in);
    return pith_prefix_error(pith_prefix_error(status, path, error), "its labels", error);
}
