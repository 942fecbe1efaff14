/* Finds a table's header and its first row of data, among titles, comments and a row of units. */
#include "io/table/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* What one of the first rows looks like. */
typedef struct outline {
    position start;
    uint64_t line;
    bool comment;
    size_t count, filled;
    size_t numbers, gaps; /* gaps are NaN, NA and the like */
    size_t words;         /* in the columns that hold numbers further down */
    size_t model_names;   /* cells that name a column of the model */
    bool counts_up;       /* its numbers are 0, 1, 2 and so on */
    bool years;           /* they are 2019, 2020 and so on */
    bool ordered;         /* its numbers rise or fall throughout */
    bool fractions;
    bool starts_empty; /* as above an index */
    bool short_cells;  /* as units are */
    size_t dashes;     /* "no unit" */
    bool bracketed;
    bool has_space;
} outline;

typedef struct survey {
    outline rows[LAYOUT_LINES];
    size_t count;
    bool *numeric; /* [width] */
    size_t numeric_count;
} survey;

static cell_kind kind_of(cell c, double *value)
{
    mark_evidence evidence;
    return pith_read_any_cell(c, value, &evidence);
}

static pith_status count_kinds(table *t, int *balance, bool *any, pith_error *error)
{
    records *r = &t->records;
    for (;;) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            return PITH_OK;
        for (size_t i = 0; r->count == t->width && !r->comment && i < t->width; i++) {
            double value;
            cell_kind kind = kind_of(record_cells(r)[i], &value);
            any[i] |= kind == CELL_NUMBER;
            balance[i] += (kind == CELL_NUMBER) - (kind == CELL_WORD && any[i]);
        }
    }
}

/* A column is numeric if, from its first number down, words are not the most. */
static pith_status find_numeric(table *t, survey *s, pith_error *error)
{
    int *balance = calloc(t->width, sizeof *balance);
    s->numeric = calloc(t->width, sizeof *s->numeric);
    pith_status status =
        balance && s->numeric ? count_kinds(t, balance, s->numeric, error) : OUT_OF_MEMORY(error);
    for (size_t i = 0; status == PITH_OK && i < t->width; i++) {
        s->numeric[i] &= balance[i] >= 0;
        s->numeric_count += s->numeric[i];
    }
    free(balance);
    return status;
}

/* A header's cell as a name: on one line, and without the apostrophe that guards a formula. */
static const char *name_in(cell c, buffer *space)
{
    char *name = pith_buffer_room(space, c.size + 1);
    if (!name)
        return "";
    pith_copy_text(name, c.text, c.size, c.quoted);
    for (char *next = name; *next; next++)
        *next = (unsigned char)*next < ' ' ? ' ' : *next;
    return name + (name[0] == '\'' && name[1] && strchr(FORMULA_STARTS, name[1]));
}

/* kg, m/s^2, mbar */
static bool could_be_unit(cell c)
{
    size_t letters = 0;
    while (letters < c.size && (isalnum((unsigned char)c.text[letters]) || c.text[letters] == '_'))
        letters++;
    return c.size <= (letters == c.size ? 4 : 10);
}

static void outline_row(const table *t, const survey *s, buffer *space, outline *row)
{
    const records *r = &t->records;
    const dataset *model = t->request->model;
    bool rising = true, falling = true;
    double last = 0;
    row->counts_up = row->years = row->short_cells = true;
    for (size_t i = 0; i < r->count; i++) {
        cell c = record_cells(r)[i];
        double value;
        cell_kind kind = kind_of(c, &value);
        bool bracketed = c.size && (*c.text == '(' || *c.text == '[');
        row->filled += c.size > 0;
        row->gaps += c.size && kind == CELL_MISSING;
        row->words += kind == CELL_WORD && i < t->width && s->numeric[i];
        row->bracketed |= bracketed;
        row->short_cells &= bracketed || could_be_unit(c);
        row->dashes += c.size == 1 && *c.text == '-';
        row->starts_empty |= !i && !c.size;
        row->has_space |= memchr(c.text, ' ', c.size) != NULL;
        if (kind == CELL_WORD && model)
            row->model_names += pith_list_find(&model->columns, name_in(c, space)) >= 0;
        if (kind != CELL_NUMBER)
            continue;
        rising &= !row->numbers || value > last;
        falling &= !row->numbers || value < last;
        row->fractions |= value != floor(value);
        row->counts_up &= value == (double)row->numbers && !memchr(c.text, '.', c.size);
        row->years &= row->numbers ? value == last + 1 : value >= 1900 && value <= 2100;
        row->numbers++;
        last = value;
    }
    row->ordered = rising || falling;
}

static pith_status outline_rows(table *t, survey *s, pith_error *error)
{
    records *r = &t->records;
    buffer space = {0};
    pith_status status = PITH_OK;
    for (; s->count < LAYOUT_LINES; s->count++) {
        outline *row = &s->rows[s->count];
        row->start = records_tell(r);
        status = pith_next_sample(r, error);
        if (status != PITH_OK || !r->text)
            break;
        row->line = r->line;
        row->comment = r->comment;
        row->count = r->count;
        outline_row(t, s, &space, row);
    }
    pith_buffer_free(&space);
    return status;
}

/* pandas names columns 0, 1, 2; people name them by year or wavelength. */
static bool has_numbers_for_names(const table *t, const survey *s, size_t i)
{
    const outline *row = &s->rows[i], *next = i + 1 < s->count ? row + 1 : NULL;
    if (row->numbers < 2 || row->gaps || (next && next->counts_up && next->numbers))
        return false;
    if (row->counts_up && (row->numbers > 3 || row->filled < row->count))
        return true;
    if (row->years && row->numbers > 2 && !row->fractions && next && !next->years)
        return true;
    if (row->counts_up && t->request->model)
        return pith_list_find(&t->request->model->header, "0") >= 0;
    if (row->counts_up && next && next->fractions)
        return true;
    return next && row->ordered && !next->ordered && row->numbers >= (row->words ? 3U : 10U);
}

static bool is_header(const table *t, const survey *s, size_t i)
{
    const outline *row = &s->rows[i];
    if (row->count + 1 < t->width || row->filled > t->width || (row->count == 1 && t->width > 1))
        return false;
    if (!s->numeric_count)
        return row->filled == t->width;
    bool worded =
        row->words > row->numbers && 2 * (row->words + row->starts_empty) > s->numeric_count;
    return worded || (row->model_names && row->model_names == t->request->width) ||
           has_numbers_for_names(t, s, i);
}

static bool is_data(const table *t, const survey *s, const outline *row)
{
    return !row->comment && row->count == t->width && 2 * row->numbers > s->numeric_count;
}

/* Whether a later row that could be the header is likelier than an earlier one. If it is not, it
 * holds units, or it is data with stray words in it. */
static bool outranks(const table *t, const outline *later, const outline *earlier)
{
    if (later->model_names != earlier->model_names)
        return later->model_names > earlier->model_names;
    if (later->comment || earlier->comment)
        return earlier->comment;
    if (later->numbers > earlier->numbers || later->filled < earlier->filled)
        return false;
    bool apart = later->line > later->start.lines + 1;
    bool all_names =
        t->width == 1 ? earlier->has_space : later->words == t->width && !later->short_cells;
    return later->filled > earlier->filled || apart || all_names;
}

static bool is_units(const table *t, const survey *s, const outline *row)
{
    size_t marks = row->words + row->dashes;
    if (row->count > t->width || row->numbers || row->comment || !row->short_cells || !marks)
        return false;
    return row->bracketed || !row->words || (marks > 1 && 2 * marks >= s->numeric_count);
}

/* The header's row, or s->count; and in *first_data the row where data starts. */
static size_t choose_header(const table *t, const survey *s, size_t *first_data)
{
    size_t header = s->count, end = 0;
    for (; end < s->count; end++) {
        const outline *row = &s->rows[end];
        bool second = header < end && !s->rows[header].comment && row->numbers > row->words;
        if (!second && is_header(t, s, end)) {
            if (header == s->count || outranks(t, row, &s->rows[header]))
                header = end;
        } else if (is_data(t, s, row)) {
            break;
        }
    }
    if (header < s->count) {
        *first_data = header + 1 + (header + 1 < end && is_units(t, s, &s->rows[header + 1]));
        return header;
    }
    size_t first = 0;
    for (const outline *row = s->rows; first < end; first++, row++)
        if (!row->comment && row->numbers + row->gaps >= (row->count == t->width ? 1 : row->filled))
            break;
    *first_data = first;
    /* Several words just above the data are its header even if they do not fit it: taking them for
     * a title would hide a fault such as decimal commas between commas. */
    const outline *above = first ? &s->rows[first - 1] : NULL;
    return above && !above->comment && above->filled > 1 && !above->numbers &&
                   t->records.delimiter != ' '
               ? first - 1
               : s->count;
}

static void add_name(table *t, const char *name)
{
    name_list *names = &t->set->header;
    size_t index = names->count;
    t->columns[index].unnamed = !*name;
    if (!*name)
        pith_list_format(names, t->has_header ? "column %zu" : "%zu", index + 1);
    else if (pith_list_find(names, name) >= 0)
        pith_list_format(names, "%s (column %zu)", name, index + 1);
    else
        pith_list_add(names, name);
}

/* Takes the names, and the width, from the present record. */
static pith_status name_columns(table *t, bool row_names, pith_error *error)
{
    const records *r = &t->records;
    size_t names = t->has_header ? r->count : 0;
    while (names > t->width && !record_cells(r)[names - 1].size)
        names--;
    if (t->has_header && !row_names)
        t->width = names;
    t->columns = calloc(t->width, sizeof *t->columns);
    if (!t->columns)
        return OUT_OF_MEMORY(error);
    buffer space = {0};
    for (size_t i = 0; i < t->width && !t->set->header.failed; i++) {
        bool named = i >= row_names && i - row_names < names;
        const char *name = named ? name_in(record_cells(r)[i - row_names], &space) : "";
        add_name(t, name + (i == 0 && name[0] == '#' && name[1]));
    }
    bool failed = space.failed || t->set->header.failed;
    pith_buffer_free(&space);
    return failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

/* R leaves out the header's first cell, above the names of the rows. */
static pith_status starts_with_row_name(table *t, bool *named, pith_error *error)
{
    records *r = &t->records;
    records_seek(r, t->body);
    PITH_TRY(pith_next_sample(r, error));
    const cell *cells = record_cells(r);
    *named = r->text && r->count == t->width && cells[0].quoted && cells[r->count - 1].size;
    return PITH_OK;
}

static pith_status settle(table *t, const survey *s, pith_error *error)
{
    records *r = &t->records;
    position end = records_tell(r);
    size_t first_data, header = choose_header(t, s, &first_data), titles = 0;
    bool row_names = false;
    t->has_header = header < s->count;
    t->body = first_data < s->count ? s->rows[first_data].start : end;
    for (size_t i = 0; i < min_size(header, first_data); i++)
        titles += !s->rows[i].comment;
    if (titles)
        pith_list_format(&t->set->notices, "skipped %zu line%s above the table", titles,
                         titles == 1 ? "" : "s");
    if (t->has_header) {
        if (first_data > header + 1)
            pith_list_format(&t->set->notices, "skipped line %" PRIu64 ", taken for units",
                             s->rows[header + 1].line);
        if (s->rows[header].numbers && !s->rows[header].words)
            pith_list_format(&t->set->notices, "took the numbers on line %" PRIu64 " for names",
                             s->rows[header].line);
        if (s->rows[header].count + 1 == t->width)
            PITH_TRY(starts_with_row_name(t, &row_names, error));
        records_seek(r, s->rows[header].start);
        PITH_TRY(pith_next_sample(r, error));
        pith_buffer_add(&t->header_text, r->text, r->size);
    }
    for (size_t i = first_data; i < s->count; i++)
        t->rows_seen += s->rows[i].numbers && !s->rows[i].comment;
    return name_columns(t, row_names, error);
}

static pith_status survey_rows(table *t, survey *s, pith_error *error)
{
    position start = records_tell(&t->records);
    PITH_TRY(pith_find_delimiter(t, error));
    PITH_TRY(find_numeric(t, s, error));
    records_seek(&t->records, start);
    PITH_TRY(outline_rows(t, s, error));
    return settle(t, s, error);
}

pith_status pith_find_layout(table *t, pith_error *error)
{
    survey *s = calloc(1, sizeof *s);
    if (!s)
        return OUT_OF_MEMORY(error);
    pith_status status = survey_rows(t, s, error);
    free(s->numeric);
    free(s);
    return status;
}
