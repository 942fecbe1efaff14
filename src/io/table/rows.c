/* Reads the lines of a table whose columns are known. */
#include "io/table/table.h"

#include <string.h>

/* Nearly every row is plain numbers and bare text, and is read here in one pass. Anything else
 * returns false, and read_carefully decides. */
static bool read_plainly(table *t)
{
    const char *text = t->records.text, *end = text + t->records.size;
    char delimiter = t->records.delimiter;
    int point = t->point && t->point != delimiter ? t->point : NO_POINT;
    cell *carried = t->carried;
    double *row = t->row;
    size_t gaps = 0;
    if (*text == '#' || *text == '%' || !t->records.size)
        return false;
    const pith_column *c = t->set->schema->columns;
    for (const pith_column *last =
             c + min_size(t->layout.width, max_size(t->block.width, t->fewest_cells)) - 1;
         ; c++) {
        const char *stop = text;
        if (c->role == PITH_ROLE_FEATURE && c->type != PITH_COLUMN_CATEGORY) {
            double value = NAN;
            stop = scan_number(text + (*text == ' '), point, &value);
            /* A row with nothing in it is counted elsewhere. */
            if (stop ? isinf(value) : delimiter == ' ' || ++gaps == t->set->width)
                return false;
            stop = stop ? stop : text;
            row[c->feature] = value;
        } else if (c->role != PITH_ROLE_PADDING) {
            while (*stop != delimiter && (unsigned char)*stop >= ' ')
                stop++;
            if (stop > text ? (signed char)*text <= ' ' || (signed char)stop[-1] <= ' '
                            : delimiter == ' ')
                return false;
            if (c->role == PITH_ROLE_FEATURE && stop == text && ++gaps == t->set->width)
                return false;
            *carried++ = (cell){text, (size_t)(stop - text), false};
        }
        if (c == last || stop == end || *stop != delimiter) {
            while (carried < t->carried + t->set->carried.count)
                *carried++ = (cell){"", 0, false};
            return c == last && stop == end;
        }
        text = stop + 1;
    }
}

static pith_status bad_cell(const table *t, size_t i, const char *fault, pith_error *error)
{
    cell c = record_cells(&t->records)[i];
    char shown[48];
    pith_copy_text(shown, c.text, min_size(c.size, sizeof shown - 1), c.quoted);
    for (char *next = shown; *next; next++)
        *next = (unsigned char)*next < ' ' ? '?' : *next;
    const char *quote = t->layout.names.count ? "'" : "";
    return PITH_FAIL(error, PITH_BAD_DATA, "line %" PRIu64 ", column %s%.100s%s: '%s' %s",
                     t->records.line, quote, t->set->schema->columns[i].name, quote, shown, fault);
}

reading pith_table_cell(const table *t, cell c)
{
    if (pith_is_declared_missing(t->request, c.text, c.size))
        return (reading){.kind = CELL_MISSING, .value = NAN};
    const pith_schema *model = t->request->model;
    char point = t->point, delimiter = t->records.delimiter;
    if (!point && model && (delimiter != ',' || c.quoted))
        point = model->decimal;
    return pith_read_cell(c, point ? point : delimiter == ';' ? ',' : '.');
}

/* Whether it is in doubt that 1.234 means 1234, where nothing in the file has shown the mark. A
 * model's mark settles it, unless only 1.234 would be ordinary to the model. */
static bool is_doubtful(const table *t, size_t feature, double value)
{
    enum { ORDINARY = 10, FAR_OUT = 100 }; /* deviations */
    const pith_model *model = t->request->options.model;
    bool known = t->request->model && t->request->model->decimal;
    if (!known || !model || t->request->options.codes)
        return !known;
    pith_info info;
    const float *offset, *factor;
    pith_get_info(model, &info);
    pith_get_scaling(model, &offset, &factor);
    return info.steps && fabs((value / 1000 - offset[feature]) * factor[feature]) < ORDINARY &&
           fabs((value - offset[feature]) * factor[feature]) > FAR_OUT;
}

static pith_status read_feature(table *t, size_t i, pith_error *error)
{
    const records *r = &t->records;
    const pith_column *column = &t->set->schema->columns[i];
    const pith_unit *unit = &column->unit;
    cell c = record_cells(r)[i];
    reading got = pith_table_cell(t, c);
    t->row[column->feature] = got.value;
    /* Excel's accounting format writes 0 as a dash with a space before it and three after, or one.
     * A table that is padded with spaces may have the latter for a missing cell. */
    if (c.size == 1 && *c.text == '-' && c.text > r->text && c.text[-1] == ' ' &&
        !strchr(" |", r->delimiter) && !pith_is_declared_missing(t->request, "-", 1)) {
        size_t after = strspn(c.text + 1, " ");
        t->row[column->feature] = after == 3 ? 0 : NAN;
        if (after == 1)
            return bad_cell(t, i,
                            "between spaces could be an accountant's zero or a missing cell; write "
                            "0, or give --missing-values -",
                            error);
    }
    if (got.kind == CELL_MISSING)
        return PITH_OK;
    if (got.kind != CELL_NUMBER)
        return bad_cell(t, i,
                        t->request->model
                            ? "is not a number"
                            : "is not a number (see --missing-values, or --types for categories)",
                        error);
    if (has_unit(&got.unit) &&
        (strcmp(got.unit.before, unit->before) != 0 || strcmp(got.unit.after, unit->after) != 0)) {
        char fault[96];
        snprintf(fault, sizeof fault, "is in '%s%s', but the column is in '%s%s'", got.unit.before,
                 got.unit.after, unit->before, has_unit(unit) ? unit->after : "plain numbers");
        return bad_cell(t, i, fault, error);
    }
    if (got.point && t->point && got.point != t->point)
        return bad_cell(t, i, "has another decimal mark than the rest of the file", error);
    if (got.either && !t->point_shown && !memchr(c.text, got.point, c.size) &&
        is_doubtful(t, column->feature, got.value))
        return bad_cell(t, i, "could be two numbers; give the decimal mark with --decimal", error);
    t->point = got.point ? got.point : t->point;
    t->point_shown |= got.point && !got.either;
    return isinf(got.value) ? bad_cell(t, i, "is infinite", error) : PITH_OK;
}

/* The line's cells, not counting empty ones that a row need not have. */
static size_t cells_used(const table *t)
{
    size_t count = t->records.count;
    while (count > t->fewest_cells && !record_cells(&t->records)[count - 1].size)
        count--;
    return count;
}

static bool has_row_length(const table *t)
{
    size_t count = cells_used(t);
    return count >= t->fewest_cells && count <= t->most_cells;
}

static pith_status read_cells(table *t, pith_error *error)
{
    const records *r = &t->records;
    const pith_column *columns = t->set->schema->columns;
    size_t count = cells_used(t),
           wanted = count < t->fewest_cells ? t->fewest_cells : t->most_cells;
    if (memchr(r->text, '\0', r->size))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "line %" PRIu64
                         " holds NUL bytes, such as a power cut leaves in a log; remove that line",
                         r->line);
    if (!has_row_length(t))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "line %" PRIu64 " has %zu cell%s, not %zu: it %s column '%.100s'", r->line,
                         count, count == 1 ? "" : "s", wanted,
                         count < wanted ? "ends before" : "goes on after",
                         columns[min_size(count, wanted - 1)].name);
    cell *carried = t->carried;
    bool empty = true;
    for (size_t i = 0; i < t->most_cells; i++) {
        cell c = i < count ? record_cells(r)[i] : (cell){"", 0, false};
        if (columns[i].type == PITH_COLUMN_CATEGORY) {
            *carried++ = c;
            empty &= !c.size;
        } else if (columns[i].role == PITH_ROLE_FEATURE) {
            PITH_TRY(read_feature(t, i, error));
            empty &= isnan(t->row[columns[i].feature]) != 0;
        } else if (columns[i].role != PITH_ROLE_PADDING) {
            *carried++ = c;
        } else if (c.size) {
            return bad_cell(t, i, "stands in a column that has no name", error);
        }
    }
    if (empty)
        tally_lines(&t->empty, 1, r->line);
    return PITH_OK;
}

/* The line without the byte-order mark that it had as the first of a file. */
static cell line_text(const records *r)
{
    size_t mark = r->size > 3 && memcmp(r->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (cell){r->text + mark, r->size - mark, false};
}

bool pith_repeats_header(const table *t)
{
    cell line = line_text(&t->records);
    const buffer *header = &t->layout.header;
    if (!header->size || line.size != header->size ||
        memcmp(line.text, header->bytes, line.size) != 0)
        return false;
    /* Among small whole numbers, 0,1,2 under the header 0,1,2 is a row. */
    return !(t->row && t->set->type == PITH_U8 && t->layout.width < 8 && *line.text == '0');
}

static bool repeats_head(const table *t)
{
    cell line = line_text(&t->records);
    const char *head = t->head.bytes, *end = head + t->head.size;
    for (const char *at = head; (at = memmem(at, (size_t)(end - at), line.text, line.size)); at++)
        if ((at == head || strchr("\r\n", at[-1])) && at + line.size < end &&
            strchr("\r\n", at[line.size]))
            return true;
    return false;
}

/* Whether a line that cannot be read is a note, rather than a row with a fault. */
static bool is_note(table *t)
{
    const records *r = &t->records;
    const outline o = pith_outline_line(t, (position){0});
    size_t letters = 0;
    for (size_t i = 0; i < r->size; i++)
        letters += is_letter(r->text[i]);
    if ((is_digit(r->text[strspn(r->text, " \"+-")]) && 2 * letters < r->size) ||
        memchr(r->text, '\0', r->size))
        return false;
    bool after_break = t->last_break + 1 == r->line;
    if (t->most_cells == 1)
        return after_break || o.several_words;
    /* A word where the rows have their time is no failed reading. */
    bool timed = t->set->schema->columns[0].role != PITH_ROLE_FEATURE;
    if (*t->block.kinds != CELL_WORD && is_letter(o.initial) && (after_break || timed))
        return true;
    return o.filled == 1 || (!o.like_row && (!o.row_width || r->delimiter == ' '));
}

static pith_status read_carefully(table *t, line_kind *kind, pith_error *error)
{
    records *r = &t->records;
    PITH_TRY(pith_split_record(r, error));
    /* pandas writes a missing cell of a single column as "". */
    if (r->blank && !(t->layout.width == 1 && r->count && record_cells(r)[0].quoted)) {
        if (r->count > 1)
            tally_lines(&t->empty, 1, r->line);
        t->last_break = r->line;
        *kind = LINE_PASSED;
        return PITH_OK;
    }
    outline o = *r->text == '#' || r->comment ? pith_outline_line(t, (position){0}) : (outline){0};
    bool comment = r->comment ? !o.may_be_row : o.line && (!has_row_length(t) || repeats_head(t));
    pith_status status = comment ? PITH_OK : read_cells(t, error);
    if (comment || (status == PITH_BAD_DATA && repeats_head(t))) {
        tally_lines(&t->skipped, 1, r->line);
        t->last_break = comment ? t->last_break : r->line;
        *kind = LINE_PASSED;
        return PITH_OK;
    }
    if (status == PITH_BAD_DATA && is_note(t))
        *kind = LINE_NOTE;
    return status;
}

pith_status pith_table_read(table *t, line_kind *kind, pith_error *error)
{
    dataset *set = t->set;
    *kind = LINE_ROW;
    PITH_TRY(pith_next_record(&t->records, error));
    if (!t->records.text) {
        *kind = LINE_NONE;
    } else if (pith_repeats_header(t)) {
        tally_lines(&t->skipped, 1, t->records.line);
        *kind = LINE_HEADER;
    } else if (t->records.split || !read_plainly(t)) {
        PITH_TRY(read_carefully(t, kind, error));
    }
    if (*kind != LINE_ROW)
        return PITH_OK;
    PITH_TRY(pith_dataset_add_row(set, t->row, error));
    pith_buffer_add(&set->lines, &t->records.line, sizeof t->records.line);
    if (t->request->options.keep_text) {
        const span place = {(size_t)(t->records.text - (const char *)t->records.in->window.bytes),
                            t->records.size};
        pith_buffer_add(&set->file.rows, &place, sizeof place);
    }
    for (const cell *c = t->carried; c < t->carried + set->carried.count; c++)
        pith_dataset_carry(set, c->text, c->size, c->quoted);
    return PITH_OK;
}

void pith_table_report(table *t)
{
    name_set *notices = &t->set->notices;
    if (t->empty.count == 1)
        pith_name_format(notices, "line %" PRIu64 " has nothing in it", t->empty.first);
    else if (t->empty.count)
        pith_name_format(notices, "%zu rows have nothing in them, the first on line %" PRIu64,
                         t->empty.count, t->empty.first);
    if (t->skipped.count == 1)
        pith_name_format(notices, "skipped line %" PRIu64 ", which is not a row", t->skipped.first);
    else if (t->skipped.count)
        pith_name_format(notices, "skipped %zu lines that are not rows, the first on line %" PRIu64,
                         t->skipped.count, t->skipped.first);
    t->empty.count = t->skipped.count = 0;
}
