#include "io/table/table.h"

#include <stdlib.h>

static bool holds_any(cell c, const char *bytes)
{
    while (*bytes && !memchr(c.text, *bytes, c.size))
        bytes++;
    return *bytes;
}

static bool is_joined(cell c) { return !c.quoted && holds_any(c, ",;|"); }

/* How much a line looks like a row. Rows hold many digits in several figures, and settings one
 * figure after a word. Those are counted, so that a long list cannot outweigh a table. */
static size_t weigh(const table *t, size_t *settings)
{
    enum { SETTING = 8, MANY_SETTINGS = 100, MOST_FIGURES = 4 };
    const records *r = &t->records;
    const cell *cells = record_cells(r);
    /* Spaces also stand inside text, and a lone cell may be several with commas between. */
    bool single = r->delimiter == '\n', loose = single || r->delimiter == ' ';
    size_t digits = 0, figures = 0, words = 0;
    if (r->comment || (r->count == 1 && !single) || (single && is_joined(*cells)) ||
        (r->delimiter == ' ' && cells->text[strcspn(cells->text, "\t\r\n")] == '\t'))
        return 0;
    for (const cell *c = cells; c < cells + r->count; c++) {
        cell_kind kind = pith_table_cell(t, *c).kind;
        if (r->delimiter == ' ' && (kind != CELL_NUMBER || c->text[c->size - 1] == ',') &&
            is_joined(*c))
            return 0;
        words += kind == CELL_WORD && !c->quoted;
        figures += kind == CELL_NUMBER || kind == CELL_DATE;
        digits += kind == CELL_NUMBER ? c->size : kind == CELL_DATE;
    }
    if (loose && (!figures || 2 * words > r->count + 1))
        return 0;
    if (figures == 1 && is_letter(*cells->text))
        return ++*settings > MANY_SETTINGS ? 1 : SETTING;
    return 1 + SETTING * digits * min_size(figures, MOST_FIGURES);
}

/* Lines such as 1,5 and 12 are one column with decimal commas, if they stand under one name. */
static pith_status is_comma_column(table *t, bool *single, pith_error *error)
{
    records *r = &t->records;
    bool named = t->request->options.decimal == ',', numbers = false;
    *single = false;
    for (r->delimiter = '\n';;) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        cell c = record_cells(r)[0];
        reading got = pith_read_cell(c, ',');
        cell_kind kind = got.kind;
        if (!r->comment && memchr(c.text, ',', c.size) && (kind != CELL_NUMBER || got.point != ','))
            return PITH_OK;
        named |= !r->comment && !numbers && kind == CELL_WORD;
        numbers |= kind == CELL_NUMBER;
    }
    *single = named;
    return PITH_OK;
}

/* That of the heaviest run of lines with the same number of cells. */
static pith_status find_delimiter(table *t, size_t *width, pith_error *error)
{
    records *r = &t->records;
    position start = records_tell(r);
    uint64_t best = 0, run = 0;
    char chosen = '\n';
    *width = 1;
    for (const char *next = "\t;|,\n "; *next; next++, records_seek(r, start)) {
        r->delimiter = *next;
        if (*next != '\n' && !memchr(source_text(r->in), *next, source_left(r->in)))
            continue;
        for (size_t run_width = 0, settings = 0;;) {
            PITH_TRY(pith_next_sample(r, error));
            if (!r->text)
                break;
            size_t weight = weigh(t, &settings);
            if (!weight)
                continue;
            run = weight + (r->count == run_width ? run : 0);
            run_width = r->count;
            if (run > best || (run == best && chosen == *next)) {
                best = run;
                chosen = *next;
                *width = run_width;
            }
        }
    }
    bool single = false;
    if (chosen == ',' && *width == 2 && t->request->width < 2)
        PITH_TRY(is_comma_column(t, &single, error));
    if (single)
        pith_name_add(&t->set->notices, "read as one column with decimal commas");
    *width -= single;
    r->delimiter = single ? '\n' : chosen;
    records_seek(r, start);
    return PITH_OK;
}

pith_status pith_find_block(table *t, pith_error *error)
{
    records *r = &t->records;
    block *b = &t->block;
    position start = records_tell(r);
    PITH_TRY(find_delimiter(t, &b->width, error));
    uint64_t(*weights)[CELL_KINDS] = calloc(b->width, sizeof *weights);
    b->kinds = calloc(b->width, sizeof *b->kinds);
    pith_status status = weights && b->kinds ? pith_next_sample(r, error) : OUT_OF_MEMORY(error);
    for (size_t settings = 0; status == PITH_OK && r->text; status = pith_next_sample(r, error)) {
        size_t weight = r->count == b->width && !r->comment ? 1 + weigh(t, &settings) : 0;
        for (size_t i = 0; weight && i < b->width; i++)
            weights[i][pith_table_cell(t, record_cells(r)[i]).kind] += weight;
    }
    b->figures_end = b->width;
    /* Without numbers it is a table of words, whose "dates" may be ranges such as 10-19. */
    bool numeric = t->request->model && !t->request->model->categories;
    for (size_t i = 0; status == PITH_OK && i < b->width; i++)
        numeric |= b->width == 1 || weights[i][CELL_NUMBER] > weights[i][CELL_WORD];
    for (size_t i = 0; status == PITH_OK && i < b->width; i++) {
        cell_kind figure =
            weights[i][CELL_DATE] > weights[i][CELL_NUMBER] ? CELL_DATE : CELL_NUMBER;
        bool figures = numeric && weights[i][figure] > weights[i][CELL_WORD];
        b->kinds[i] = figures ? figure : CELL_WORD;
        b->figure_columns += figures;
        b->figures_end = figures ? i + 1 : b->figures_end;
    }
    free(weights);
    records_seek(r, start);
    return status;
}

const char *pith_name_in(cell c, buffer *space)
{
    char *name = pith_buffer_room(space, c.size + 1);
    if (!name)
        return "";
    pith_copy_text(name, c.text, c.size, c.quoted);
    for (char *next = name; *next; next++)
        *next = (unsigned char)*next < ' ' ? ' ' : *next;
    return unguarded(name);
}

/* (kg), m/s, %, a rule of dashes, or a common unit in plain letters. */
static bool looks_like_unit(cell c)
{
    if (strspn(c.text, "-=+_") >= c.size || strchr("([", *c.text) ||
        (c.size <= 6 && holds_any(c, "/%\xb0")))
        return true;
    return c.size == 1 ? strchr("smgVWKN", *c.text) != NULL
                       : pith_is_among(c.text, c.size,
                                       "sec second ms us mm km kg mv volt volts ma kw kwh hz rpm "
                                       "pa hpa kpa bar psi degc");
}

static void compare_with_rows(const block *b, char delimiter, outline *o)
{
    bool text_first = *b->kinds == CELL_WORD, units = o->units == o->filled;
    o->row_width = o->count >= b->figures_end && o->used <= b->width;
    o->whole = o->row_width && o->numbers && !o->words;
    bool figures = o->row_width ? o->dates || (o->words && o->numbers >= o->words)
                                : o->series && o->series + 1 >= o->filled && !is_letter(o->initial);
    o->like_row = !o->comment && !units && (figures || (!o->words && o->numbers + o->missing));
    bool heading = units || (o->words && o->units) || (o->words > 1 && !o->numbers);
    /* "# 3 pump,1500,30" is a row, if the first column holds text. */
    o->may_be_row =
        o->comment ? text_first && o->whole : o->like_row || o->dates || (o->row_width && !heading);

    /* R leaves out the first name, above the rows' names. */
    size_t named = o->filled + !o->initial, needed = b->figures_end;
    o->fits = o->count + (text_first || o->starts_quoted) >= needed &&
              named >= min_size(needed, 2) && 2 * named > needed &&
              (o->used <= b->width || (!o->comment && delimiter != ' '));
}

outline pith_outline_line(table *t, position start)
{
    block *b = &t->block;
    const records *r = &t->records;
    const name_set *model = &t->request->names;
    const cell *cells = record_cells(r);
    outline o = {.start = start,
                 .line = r->line,
                 .comment = r->comment,
                 .after_blank = r->line > start.lines + 1,
                 .initial = cells->size ? *cells->text : '\0',
                 .starts_quoted = cells->quoted,
                 .several_words = holds_any(*cells, " \t,;|"),
                 .count = r->count,
                 .name_points = cells->size ? 0 : 2};
    for (size_t i = 0; i < r->count; i++) {
        cell c = cells[i];
        if (!c.size)
            continue;
        o.filled++;
        o.used = i + 1;
        reading got = pith_table_cell(t, c);
        cell_kind expected = i < b->width ? b->kinds[i] : CELL_WORD;
        if (expected != CELL_WORD)
            ++*(got.kind == CELL_MISSING  ? &o.missing
                : got.kind != expected    ? &o.words
                : got.kind == CELL_NUMBER ? &o.numbers
                                          : &o.dates);
        if (got.kind == CELL_NUMBER) {
            o.uneven |= o.series && got.value != o.last + 1;
            o.unordered |=
                o.series && (got.value == o.last ||
                             (o.series > 1 && (got.value > o.last) != (o.last > o.first)));
            o.first = o.series++ ? o.first : got.value;
            o.last = got.value;
        }
        o.model_names += model->count && pith_name_find(model, pith_name_in(c, &b->space)) >= 0;
        bool unit = got.kind != CELL_NUMBER && looks_like_unit(c);
        bool repeated =
            i && c.size == cells[i - 1].size && !memcmp(c.text, cells[i - 1].text, c.size);
        o.units += unit;
        if (i < b->figures_end && !unit && !repeated)
            o.name_points += got.kind == CELL_WORD && !is_digit(*c.text) ? 2 : 1;
    }
    compare_with_rows(b, r->delimiter, &o);
    return o;
}
