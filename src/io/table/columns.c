/* Sums up each column's first rows for the core, which gives the columns their roles. */
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>

enum { MARGIN_ROWS = 40 }; /* notes beside the data end within this many rows */

/* What the reader needs to know of a column, beside its profile. */
typedef struct spelling {
    size_t with_unit, points, commas, last_row;
    size_t answers; /* such as "none", which is a missing cell only among numbers */
} spelling;

static void add_cell(const table *t, cell c, pith_source_column *column, spelling *s)
{
    reading got = pith_table_cell(t, c);
    if (has_unit(&got.unit) && !s->with_unit)
        column->unit = got.unit;
    bool same_unit = has_unit(&got.unit) && memcmp(&got.unit, &column->unit, sizeof got.unit) == 0;
    if (got.kind == CELL_NUMBER && (same_unit || !has_unit(&got.unit))) {
        s->with_unit += same_unit;
        s->points += got.point == '.' && !got.either;
        s->commas += got.point == ',' && !got.either;
        pith_profile_number(&column->profile, got.value);
    } else if (got.kind != CELL_MISSING) {
        pith_profile_word(&column->profile, c.text, c.size);
    } else if (!pith_is_declared_missing(t->request, c.text, c.size)) {
        s->answers += pith_is_among(c.text, c.size, "none nil missing unknown unavailable");
    }
}

/* It has been empty so far or, in a table that may be sorted by a category, has held one word. */
static bool says_nothing(const table *t, const pith_profile *p)
{
    return !p->numbers &&
           (!p->words || (!p->word_changes && !t->request->model && !t->request->wants_pixels));
}

/* Past the usual sample it goes on only for the columns that have said nothing. */
static pith_status gather(table *t, pith_source_column *columns, spelling *spellings, size_t *rows,
                          pith_error *error)
{
    records *r = &t->records;
    size_t width = t->layout.width, sample = pith_profile_rows(width);
    records_seek(r, t->layout.body);
    for (bool waiting = true; *rows < sample || (waiting && *rows < t->request->limit);) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        if (r->comment || (r->count == 1 && width > 1) || pith_repeats_header(t))
            continue;
        waiting = false;
        ++*rows;
        for (size_t i = 0; i < width; i++) {
            const pith_profile *p = &columns[i].profile;
            if (i < r->count && record_cells(r)[i].size &&
                (*rows <= sample || says_nothing(t, p))) {
                add_cell(t, record_cells(r)[i], &columns[i], &spellings[i]);
                spellings[i].last_row = *rows;
            }
            bool named = columns[i].name && *columns[i].name;
            waiting |= says_nothing(t, p) && i < t->block.width && (named || i + 1 < width);
        }
    }
    return PITH_OK;
}

/* Lists the carried columns, and takes the decimal mark that most features show. */
static void follow_schema(table *t, const pith_source_column *columns, const spelling *spellings)
{
    const pith_schema *schema = t->set->schema;
    size_t points = 0, commas = 0, numbers = 0, words = 0;
    t->label = -1;
    for (size_t i = 0; i < schema->column_count; i++) {
        pith_role role = schema->columns[i].role;
        if (schema->columns[i].type == PITH_COLUMN_CATEGORY) {
            numbers += columns[i].profile.numbers + columns[i].profile.words;
        } else if (role == PITH_ROLE_FEATURE) {
            points += spellings[i].points;
            commas += spellings[i].commas;
            numbers += columns[i].profile.numbers;
            words += columns[i].profile.words;
        }
        if (role == PITH_ROLE_LABEL)
            t->label = (ptrdiff_t)t->set->carried.count;
        if (is_carried(&schema->columns[i]))
            pith_name_add(&t->set->carried, schema->columns[i].name);
        if (role != PITH_ROLE_PADDING)
            t->most_cells = i + 1;
        if (role == PITH_ROLE_FEATURE ||
            (role != PITH_ROLE_PADDING && role != PITH_ROLE_EMPTY && i < t->block.width))
            t->fewest_cells = i + 1;
    }
    if (!t->point && points + commas)
        t->point = commas > points ? ',' : '.';
    /* A stream waits while its features hold little more than a line of units. */
    if (!numbers || (words >= schema->width && numbers < LIVE_ROWS * schema->width))
        t->layout.rows = 0;
    t->point_shown = t->point;
}

static pith_status describe(table *t, pith_source_column *columns, spelling *spellings,
                            pith_error *error)
{
    const layout *found = &t->layout;
    dataset *set = t->set;
    size_t rows = 0;
    for (size_t i = 0; i < found->names.count; i++)
        columns[i].name = found->names.text[i];
    PITH_TRY(gather(t, columns, spellings, &rows, error));
    for (size_t i = 0; i < found->width; i++) {
        pith_profile *p = &columns[i].profile;
        if (2 * spellings[i].with_unit <= p->numbers)
            columns[i].unit = (pith_unit){0};
        for (size_t k = 0; k < spellings[i].answers && p->words > p->numbers; k++)
            pith_profile_word(p, "none", strlen("none"));
        /* An unnamed column that stops after a few rows holds notes in the margin. */
        size_t end = spellings[i].last_row;
        if (!columns[i].name && end && end <= MARGIN_ROWS && 2 * end < rows &&
            2 * rows >= MARGIN_ROWS)
            *p = (pith_profile){.words = p->numbers + p->words};
    }
    pith_source described = pith_request_source(t->request);
    described.width = found->width;
    described.columns = columns;
    described.has_header = found->names.count > 0;
    described.first_row_only = t->live;
    PITH_TRY(pith_schema_create(&described, &set->schema, error));
    set->width = set->schema->width;
    set->shape = set->schema->shape;
    follow_schema(t, columns, spellings);
    return set->carried.failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

pith_status pith_describe_columns(table *t, pith_error *error)
{
    pith_source_column *columns = calloc(t->layout.width, sizeof *columns);
    spelling *spellings = calloc(t->layout.width, sizeof *spellings);
    pith_status status =
        columns && spellings ? describe(t, columns, spellings, error) : OUT_OF_MEMORY(error);
    free(columns);
    free(spellings);
    return status;
}
