/* Writes a table's own text again, with values in the cells that had none. */
#include "io/text/records.h"
#include "io/write.h"

#include <stdlib.h>

typedef struct rewriting {
    const dataset *set;
    const double *values;
    size_t draws;
    const char *const **truths; /* [width]: the words for 0 and 1, in a column that has them */
    records line;
} rewriting;

static const span *row_spans(const dataset *set) { return set->file.rows.bytes; }

static const cell *split_row(rewriting *w, size_t row)
{
    const span place = row_spans(w->set)[row];
    w->line.text = (const char *)w->set->file.text.bytes + place.first;
    w->line.size = place.count;
    w->line.split = false;
    return pith_split_record(&w->line, NULL) == PITH_OK ? record_cells(&w->line) : NULL;
}

static double read_value(const dataset *set, size_t row, size_t feature)
{
    return load_value(set->values, set->type, row * set->width + feature);
}

/* A row of a series is the last of its window, except for those before the first window ends. */
static double filled_value(const rewriting *w, size_t draw, size_t row, size_t feature)
{
    const pith_data *data = &w->set->view.data;
    const size_t step = min_size(row, w->set->lead);
    return w->values[(draw * data->rows + row - step) * data->features + step * w->set->width +
                     feature];
}

/* Each column's first value shows whether it is written as true and false, and in which case. */
static bool find_truths(rewriting *w)
{
    static const char *const spellings[][2] = {
        {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"}};
    const pith_schema *schema = w->set->schema;
    for (size_t i = 0; i < schema->column_count; i++) {
        const pith_column *c = &schema->columns[i];
        size_t row = 0;
        if (c->role != PITH_ROLE_FEATURE || c->type == PITH_COLUMN_CATEGORY)
            continue;
        while (row < w->set->rows && isnan(read_value(w->set, row, c->feature)))
            row++;
        if (row == w->set->rows)
            continue;
        const cell *cells = split_row(w, row);
        if (!cells)
            return false;
        if (pith_is_among(cells[i].text, cells[i].size, "true false"))
            w->truths[c->feature] = spellings[(cells[i].text[0] < 'a') + (cells[i].text[1] < 'a')];
    }
    return true;
}

/* In the file's own manner. */
static void write_value(FILE *file, const rewriting *w, const pith_column *c, double value,
                        bool in_quotes)
{
    const dataset *set = w->set;
    const char delimiter = set->file.delimiter, *after = c->unit.after;
    if (c->type == PITH_COLUMN_CATEGORY) {
        pith_write_category(file, set->schema->categories[c->feature], value, delimiter, in_quotes);
    } else if (w->truths[c->feature] && (value == 0 || value == 1)) {
        fputs(w->truths[c->feature][value == 1], file);
    } else {
        char digits[LONGEST_EXACT], *point = strchr(pith_format_exactly(value, digits), '.');
        if (point && set->schema->decimal)
            *point = set->schema->decimal;
        const bool spaced = is_letter(*after) && !(*after & 0x80);
        const char *quote =
            !in_quotes && (strchr(digits, delimiter) || (spaced && delimiter == ' ')) ? "\"" : "";
        fprintf(file, "%s%s%s%s%s%s", quote, c->unit.before, digits, spaced ? " " : "", after,
                quote);
    }
}

/* Copies the text from *at up to `end`. */
static void copy_text(FILE *file, const char **at, const char *end)
{
    fwrite(*at, 1, (size_t)(end - *at), file);
    *at = end;
}

/* Copies from *at as far as the row's last changed cell. */
static bool write_row(FILE *file, rewriting *w, size_t draw, size_t row, const char **at)
{
    const pith_schema *schema = w->set->schema;
    const cell *cells = NULL;
    for (size_t i = 0; i < schema->column_count; i++) {
        const pith_column *c = &schema->columns[i];
        const double value =
            c->role == PITH_ROLE_FEATURE ? filled_value(w, draw, row, c->feature) : NAN;
        if (isnan(value) || value == read_value(w->set, row, c->feature))
            continue;
        if (!cells && !(cells = split_row(w, row)))
            return false;
        copy_text(file, at, cells[i].text);
        write_value(file, w, c, value, cells[i].quoted);
        *at += cells[i].size;
    }
    return true;
}

static bool write_once(FILE *file, rewriting *w)
{
    const dataset *set = w->set;
    const char *text = set->file.text.bytes, *at = text;
    for (size_t row = 0; row < set->rows; row++) {
        if (!write_row(file, w, 0, row, &at))
            return false;
    }
    const span last = row_spans(set)[set->rows - 1];
    const size_t end = last.first + last.count;
    copy_text(file, &at,
              text + (set->cut ? end + strspn(text + end, "\r\n") : set->file.text.size));
    return true;
}

/* The header and the rows alone, under a first column that counts the draws. */
static bool write_draws(FILE *file, rewriting *w)
{
    const dataset *set = w->set;
    const char delimiter = set->file.delimiter == '\n' ? ';' : set->file.delimiter;
    if (set->file.header.size) {
        fprintf(file, "draw%c", delimiter);
        fwrite(set->file.header.bytes, 1, set->file.header.size, file);
        putc('\n', file);
    }
    for (size_t i = 0; i < w->draws * set->rows && !ferror(file); i++) {
        const span place = row_spans(set)[i % set->rows];
        const char *start = (const char *)set->file.text.bytes + place.first, *at = start;
        fprintf(file, "%zu%c", i / set->rows, delimiter);
        if (!write_row(file, w, i / set->rows, i % set->rows, &at))
            return false;
        copy_text(file, &at, start + place.count);
        putc('\n', file);
    }
    return true;
}

bool pith_write_filled(FILE *file, const pith_output *output)
{
    const dataset *set = dataset_of(output->fills);
    rewriting w = {set,
                   output->exact,
                   output->rows / set->view.data.rows,
                   calloc(set->width, sizeof *w.truths),
                   {.delimiter = set->file.delimiter, .keep_marks = true}};
    const bool written =
        w.truths && find_truths(&w) && (w.draws > 1 ? write_draws : write_once)(file, &w);
    free(w.truths);
    pith_buffer_free(&w.line.cells);
    return written && !ferror(file);
}
