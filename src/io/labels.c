/* Turns labels, from a column or from a file, into class numbers. */
#include "io/array/array.h"
#include "io/open.h"
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { NUMBER_BYTES = 32, MOST_COMPARED = 256, SMALL_LABELS = 256 };

/* Labels are numbered twice: as they are met, then, once all are known, as classes. */
typedef struct census {
    name_list seen;
    buffer *ids;    /* int32_t per row: its place in `seen` */
    bool not_small; /* some label is not a whole number below SMALL_LABELS */
} census;

static void count_label(census *c, const char *text)
{
    char plain[NUMBER_BYTES];
    double value = -1;
    cell whole_text = {text, strlen(text), false};
    cell_kind kind = pith_read_cell(whole_text, '.', &value);
    int32_t id = PITH_NO_LABEL;
    if (kind == CELL_WORD && strchr(text, ','))
        kind = pith_read_cell(whole_text, ',', &value);
    bool whole = kind == CELL_NUMBER && value == floor(value) && fabs(value) < 1e15;
    if (whole) {
        snprintf(plain, sizeof plain, "%lld", (long long)value); /* 1.0 and 01 are class 1 */
        text = plain;
    }
    if (*text && strcasecmp(text, "nan") != 0 && c->seen.count <= PITH_MAX_CLASSES) {
        c->not_small |= !whole || value < 0 || value >= SMALL_LABELS;
        id = (int32_t)pith_list_find(&c->seen, text);
        if (id < 0) {
            pith_list_add(&c->seen, text);
            id = c->seen.failed ? PITH_NO_LABEL : (int32_t)c->seen.count - 1;
        }
    }
    pith_buffer_add(c->ids, &id, sizeof id);
}

static int by_name(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

/* Adds the labels that are not classes yet. */
static void add_classes(const census *c, name_list *classes)
{
    buffer fresh = {0};
    for (size_t i = 0; i < c->seen.count; i++) {
        const char *name = list_at(&c->seen, i);
        if (pith_list_find(classes, name) < 0)
            pith_buffer_add(&fresh, &name, sizeof name);
    }
    const char **names = fresh.bytes;
    size_t count = fresh.size / sizeof *names;
    if (count)
        qsort(names, count, sizeof *names, by_name);
    bool keep_values = count && !c->not_small && pith_list_counts_up(classes, 0);
    for (size_t i = 0; i < count && classes->count < PITH_MAX_CLASSES; i++) {
        if (keep_values)
            pith_list_count_up(classes, "", 0, strtoul(names[i], NULL, 10) + 1);
        else
            pith_list_add(classes, names[i]);
    }
    classes->failed |= fresh.failed;
    pith_buffer_free(&fresh);
}

/* Labels are compared exactly, so a slip of the hand makes a class of its own. */
static void report_near_twins(dataset *set, size_t first_new)
{
    const name_list *classes = &set->classes;
    for (size_t i = first_new; i < min_size(classes->count, MOST_COMPARED); i++) {
        for (size_t j = 0; j < i; j++) {
            if (strcasecmp(list_at(classes, i), list_at(classes, j)) == 0) {
                pith_list_format(&set->notices, "the labels '%s' and '%s' are different classes",
                                 list_at(classes, j), list_at(classes, i));
                return;
            }
        }
    }
}

static pith_status number_classes(const census *c, dataset *set, const read_request *request,
                                  pith_error *error)
{
    if (c->seen.failed || c->ids->failed)
        return OUT_OF_MEMORY(error);
    if (c->seen.count > PITH_MAX_CLASSES) {
        pith_list_format(&set->notices, "the labels were not used: more than %u differ",
                         PITH_MAX_CLASSES);
        c->ids->size = 0;
        return PITH_OK;
    }
    if (request->model && !set->classes.count)
        pith_list_add_all(&set->classes, &request->model->classes);
    size_t known = set->classes.count;
    if (!request->classes)
        add_classes(c, &set->classes);
    report_near_twins(set, known);
    int32_t *ids = c->ids->bytes;
    for (size_t row = 0; c->seen.count && row < c->ids->size / sizeof *ids; row++) {
        if (ids[row] == PITH_NO_LABEL)
            continue;
        const char *name = list_at(&c->seen, (size_t)ids[row]);
        ids[row] = (int32_t)pith_list_find(&set->classes, name);
        if (request->classes && (ids[row] < 0 || (uint32_t)ids[row] >= request->classes))
            return PITH_FAIL(error, PITH_BAD_DATA, "the label '%.60s' is not a class of the model",
                             name);
    }
    return PITH_OK;
}

pith_status pith_labels_from_column(dataset *set, const read_request *request, size_t column,
                                    pith_error *error)
{
    if (set->text.failed || set->text_starts.failed || set->carried.failed)
        return OUT_OF_MEMORY(error);
    if (!set->label_column.count)
        pith_list_add(&set->label_column, list_at(&set->carried, column));
    census c = {.ids = &set->labels};
    const size_t *starts = set->text_starts.bytes;
    for (size_t i = column; i < set->text_starts.size / sizeof *starts; i += set->carried.count)
        count_label(&c, (const char *)set->text.bytes + starts[i]);
    pith_status status = number_classes(&c, set, request, error);
    pith_list_free(&c.seen);
    return status;
}

static pith_status count_array(census *c, source *in, file_format format, size_t limit,
                               pith_error *error)
{
    read_request plain = {.limit = limit};
    dataset array = {0};
    pith_status status = (format == FORMAT_IDX   ? pith_read_idx
                          : format == FORMAT_NPZ ? pith_read_npz
                                                 : pith_read_npy)(in, &plain, &array, error);
    if (status == PITH_OK && array.width != 1)
        status = PITH_FAIL(error, PITH_BAD_FILE, "it has %zu values in a row, not one label",
                           array.width);
    pith_data data = {
        .values = array.values, .type = array.type, .rows = array.rows, .features = 1};
    for (size_t row = 0; status == PITH_OK && row < array.rows; row++) {
        char text[NUMBER_BYTES];
        float value;
        pith_data_row(&data, row, &value);
        text[pith_format_number(value, text)] = '\0';
        count_label(c, text);
    }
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
    double value;
    return pith_read_cell((cell){text, strlen(text), false}, '.', &value) == CELL_NUMBER;
}

/* A first line is a header if it says so or stands above numbers; another spare line is an error.
 */
static bool is_heading(const char *first, const char *second)
{
    return pith_word_among(first, strlen(first), "label labels class target category y") ||
           (!is_number(first) && is_number(second));
}

static pith_status count_lines(census *c, source *in, size_t limit, pith_error *error)
{
    records lines = {.in = in, .delimiter = ','};
    dataset texts = {0};
    pith_status status = read_lines(&lines, &texts, error);
    const char *text = texts.text.bytes;
    const size_t *starts = texts.text_starts.bytes;
    size_t first = status == PITH_OK && texts.rows > 1 && is_heading(text, text + starts[1]);
    for (size_t row = first; status == PITH_OK && row < texts.rows && row - first < limit; row++)
        count_label(c, text + starts[row]);
    pith_buffer_free(&lines.cells);
    pith_dataset_clear(&texts);
    return status;
}

static pith_status read_labels(census *c, source *in, dataset *set, const read_request *request,
                               pith_error *error)
{
    file_format format;
    size_t limit = set->cut ? set->rows : SIZE_MAX;
    PITH_TRY(pith_recognise(in, &format, error));
    if (format == FORMAT_PICTURE)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is an image");
    PITH_TRY(format == FORMAT_TEXT ? count_lines(c, in, limit, error)
                                   : count_array(c, in, format, limit, error));
    size_t count = c->ids->size / sizeof(int32_t);
    if (count != set->rows && !c->ids->failed)
        return PITH_FAIL(error, PITH_BAD_FILE, "it has %zu labels for %zu rows", count, set->rows);
    return number_classes(c, set, request, error);
}

pith_status pith_labels_from_file(dataset *set, const read_request *request, const char *path,
                                  pith_error *error)
{
    census c = {.ids = &set->labels};
    source in;
    pith_status status = pith_source_open(&in, path, error);
    if (status == PITH_OK)
        status = read_labels(&c, &in, set, request, error);
    pith_source_close(&in);
    pith_list_free(&c.seen);
    return pith_prefix_error(pith_prefix_error(status, path, error), "its labels", error);
}

pith_status pith_labels_from_array(dataset *set, const read_request *request, const dataset *array,
                                   pith_error *error)
{
    census c = {.ids = &set->labels};
    pith_data data = {
        .values = array->values, .type = array->type, .rows = array->rows, .features = 1};
    if (array->width != 1 || array->rows < set->rows || (array->rows > set->rows && !set->cut))
        return PITH_FAIL(error, PITH_BAD_FILE, "it has %zu labels for %zu rows",
                         array->rows * array->width, set->rows);
    for (size_t row = 0; row < set->rows; row++) {
        char text[NUMBER_BYTES];
        float value;
        pith_data_row(&data, row, &value);
        text[pith_format_number(value, text)] = '\0';
        count_label(&c, text);
    }
    pith_status status = number_classes(&c, set, request, error);
    pith_list_free(&c.seen);
    return status;
}
