#include "io/table/block.h"

#include <stdlib.h>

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
    if (r->comment || (r->count == 1 && !single) ||
        (r->delimiter == ' ' && cells->text[strcspn(cells->text, "\t\r\n")] == '\t'))
        return 0;
    for (const cell *c = cells; c < cells + r->count; c++) {
        cell_kind kind = pith_table_cell(t, *c).kind;
        bool joined = single || kind != CELL_NUMBER || c->text[c->size - 1] == ',';
        if (loose && joined && !c->quoted && strcspn(c->text, ",;|\r\n") < c->size)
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
pith_status pith_find_delimiter(table *t, size_t *width, pith_error *error)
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
        pith_list_add(&t->set->notices, "read as one column with decimal commas");
    *width -= single;
    r->delimiter = single ? '\n' : chosen;
    records_seek(r, start);
    return PITH_OK;
}

pith_status pith_classify_columns(table *t, block *b, pith_error *error)
{
    records *r = &t->records;
    position start = records_tell(r);
    b->columns = calloc(b->width, sizeof *b->columns);
    if (!b->columns)
        return OUT_OF_MEMORY(error);
    for (size_t settings = 0;;) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        size_t weight = r->count == b->width && !r->comment ? 1 + weigh(t, &settings) : 0;
        for (size_t i = 0; weight && i < b->width; i++)
            b->columns[i].weights[pith_table_cell(t, record_cells(r)[i]).kind] += weight;
    }
    b->figures_end = b->width;
    for (size_t i = 0; i < b->width; i++) {
        const uint64_t *weights = b->columns[i].weights;
        cell_kind figure = weights[CELL_DATE] > weights[CELL_NUMBER] ? CELL_DATE : CELL_NUMBER;
        bool figures = weights[figure] > weights[CELL_WORD];
        b->columns[i].kind = figures ? figure : CELL_WORD;
        b->figure_columns += figures;
        b->figures_end = figures ? i + 1 : b->figures_end;
    }
    records_seek(r, start);
    return PITH_OK;
}
