/* Rows as they arrive. The dataset holds one window of values, and the last row's text. */
#include "io/dataset/labels.h"
#include "io/open.h"
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>

typedef enum stream_state { STREAM_NEW, STREAM_ROWS, STREAM_ENDED } stream_state;

struct pith_stream {
    stream_state state;
    const char *path;
    char *copies[7]; /* of the path and the options' text */
    read_request request;
    source in;
    table table;
    dataset set;
    size_t rows_read;
};

pith_status pith_stream_open(const char *path, const pith_read_options *options,
                             pith_stream **stream, pith_error *error)
{
    *stream = NULL;
    if (!options || !options->model)
        return PITH_FAIL(error, PITH_INVALID, "a stream needs a model");
    pith_stream *s = calloc(1, sizeof *s);
    if (!s)
        return OUT_OF_MEMORY(error);
    pith_status status = pith_request_init(&s->request, options, error);
    pith_read_options *own = &s->request.options;
    const char **texts[] = {&path,        &own->labels,         &own->label_column, &own->columns,
                            &own->ignore, &own->missing_values, &own->types};
    own->keep_text = false;
    for (size_t i = 0; i < COUNT_OF(s->copies); i++) {
        s->copies[i] = *texts[i] ? strdup(*texts[i]) : NULL;
        if (*texts[i] && !s->copies[i])
            status = OUT_OF_MEMORY(error);
        *texts[i] = s->copies[i];
    }
    s->path = path;
    if (status == PITH_OK)
        *stream = s;
    else
        pith_stream_close(s);
    return status;
}

void pith_stream_close(pith_stream *s)
{
    if (!s)
        return;
    pith_table_close(&s->table);
    pith_source_close(&s->in);
    pith_dataset_clear(&s->set);
    pith_request_free(&s->request);
    for (size_t i = 0; i < COUNT_OF(s->copies); i++)
        free(s->copies[i]);
    free(s);
}

/* Either readies the table, or reads all there is. */
static pith_status begin_file(pith_stream *s, pith_error *error)
{
    file_format format;
    PITH_TRY(pith_source_open(&s->in, s->path, error));
    PITH_TRY(pith_recognise(&s->in, &format, error));
    if (format != FORMAT_TEXT || s->request.options.labels || s->request.options.size.width)
        return pith_read_source(&s->in, format, &s->request, &s->set, error);
    s->table =
        (table){.records = {.in = &s->in}, .request = &s->request, .set = &s->set, .live = true};
    PITH_TRY(pith_table_open(&s->table, error));
    s->state = STREAM_ROWS;
    return PITH_OK;
}

static pith_status begin(pith_stream *s, pith_error *error)
{
    s->state = STREAM_ENDED;
    pith_status status =
        pith_is_folder(s->path)
            ? pith_read_folder(s->path, &s->request, &s->set, error)
            : pith_prefix_error(begin_file(s, error), pith_display_name(s->path), error);
    return status == PITH_BAD_DATA ? PITH_BAD_FILE : status;
}

/* Forgets what the caller has seen, and makes room for a row in a full window. */
static void advance(pith_stream *s)
{
    dataset *set = &s->set;
    if (set->view.notices.count)
        pith_name_free(&set->notices);
    set->view.notices.count = 0;
    set->labels.size = set->lines.size = set->text.size = set->text_starts.size = 0;
    if (set->rows == set->schema->window) {
        size_t row_bytes = set->width * type_bytes(set->type);
        set->rows--;
        set->storage.size -= row_bytes;
        memmove(set->storage.bytes, (char *)set->storage.bytes + row_bytes, set->storage.size);
    }
}

static pith_status number_label(pith_stream *s, pith_error *error)
{
    dataset *set = &s->set;
    char line[32];
    pith_status status = pith_labels_from_column(set, &s->request, (size_t)s->table.label, error);
    if (status == PITH_OK)
        status = pith_number_labels(set, &s->request, error);
    if (status == PITH_OK)
        return PITH_OK;
    set->rows--;
    set->storage.size -= set->width * type_bytes(set->type);
    snprintf(line, sizeof line, "line %" PRIu64, s->table.records.line);
    return pith_prefix_error(status, line, error);
}

/* Leaves *rows NULL at the end. */
static pith_status next_line(pith_stream *s, const pith_dataset **rows, pith_error *error)
{
    dataset *set = &s->set;
    advance(s);
    size_t before = set->rows;
    while (set->rows == before && !s->table.empty.count && !s->table.skipped.count) {
        line_kind kind;
        if (s->rows_read == s->request.limit)
            return PITH_OK;
        PITH_TRY(pith_table_read(&s->table, &kind, error));
        if (kind == LINE_NONE)
            return PITH_OK;
    }
    pith_table_report(&s->table);
    if (set->rows > before)
        PITH_TRY(pith_number_categories(set, error));
    if (set->rows > before && s->table.label >= 0)
        PITH_TRY(number_label(s, error));
    s->rows_read += set->rows - before;
    PITH_TRY(pith_dataset_publish(set, error));
    *rows = &set->view;
    return PITH_OK;
}

pith_status pith_stream_next(pith_stream *s, const pith_dataset **rows, pith_error *error)
{
    *rows = NULL;
    if (s->state == STREAM_NEW) {
        PITH_TRY(begin(s, error));
        if (s->state == STREAM_ENDED)
            *rows = &s->set.view;
    }
    if (s->state == STREAM_ENDED)
        return PITH_OK;
    pith_status status = next_line(s, rows, error);
    if (!*rows && status != PITH_BAD_DATA)
        s->state = STREAM_ENDED;
    return pith_prefix_error(status, pith_display_name(s->path), error);
}
