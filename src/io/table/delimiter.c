/* Finds a table's delimiter and width: those that put the most digits into numbers, in rows of one
 * width. Titles and notes hold few, so they do not count for much. */
#include "io/table/table.h"

typedef struct vote {
    size_t width, weight;
} vote;

static bool has_delimiter(cell c)
{
    for (size_t i = 0; i < c.size; i++)
        if (c.text[i] == ',' || c.text[i] == ';' || c.text[i] == '|')
            return !c.quoted;
    return false;
}

/* Spaces also stand inside text, and a lone cell may be several numbers with commas between. */
static size_t weigh(const records *r)
{
    bool spaces = r->delimiter == ' ', single = r->delimiter == '\n';
    size_t weight = 0, words = 0;
    if (r->comment || (r->count == 1 && !single))
        return 0;
    for (size_t i = 0; i < r->count; i++) {
        cell c = record_cells(r)[i];
        double value;
        mark_evidence evidence;
        bool word = pith_read_any_cell(c, &value, &evidence) == CELL_WORD;
        if (has_delimiter(c) && (single || (spaces && word)))
            return 0;
        words += word && !c.quoted;
        weight += word ? 0 : 4 * c.size;
    }
    if (spaces || single)
        return 2 * words > r->count + 1 ? 0 : weight;
    return weight + 1;
}

static pith_status best_width(records *r, vote *best, pith_error *error)
{
    vote votes[LAYOUT_LINES];
    size_t count = 0;
    *best = (vote){0};
    for (size_t row = 0; row < LAYOUT_LINES; row++) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        size_t i = 0;
        while (i < count && votes[i].width != r->count)
            i++;
        if (i == count)
            votes[count++] = (vote){r->count, 0};
        votes[i].weight += weigh(r);
        if (votes[i].weight >= best->weight)
            *best = votes[i];
    }
    return PITH_OK;
}

/* One name above rows such as 1,5 and 12 is a single column with decimal commas. */
static pith_status is_comma_column(records *r, bool *single, pith_error *error)
{
    size_t names = 0, numbers = 0;
    *single = false;
    for (r->delimiter = '\n';;) {
        double value;
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        if (r->comment)
            continue;
        cell_kind kind = pith_read_cell(record_cells(r)[0], ',', &value);
        if (kind == CELL_WORD && (numbers || has_delimiter(record_cells(r)[0])))
            return PITH_OK;
        names += kind == CELL_WORD;
        numbers += kind == CELL_NUMBER;
    }
    *single = names > 0;
    return PITH_OK;
}

pith_status pith_find_delimiter(table *t, pith_error *error)
{
    records *r = &t->records;
    position start = records_tell(r);
    vote best = {1, 0};
    char chosen = '\n';
    for (const char *next = "\t;|,\n "; *next && !(*next == ' ' && chosen == '\t'); next++) {
        vote own;
        r->delimiter = *next;
        PITH_TRY(best_width(r, &own, error));
        records_seek(r, start);
        if (own.weight > best.weight) {
            best = own;
            chosen = *next;
        }
    }
    bool single = false;
    const dataset *model = t->request->model;
    if (((chosen == ',' && best.width == 2) || chosen == '\n') && !(model && t->request->width > 1))
        PITH_TRY(is_comma_column(r, &single, error));
    records_seek(r, start);
    if (single && chosen == ',')
        pith_list_add(&t->set->notices, "read as one column with decimal commas");
    r->delimiter = single ? '\n' : chosen;
    t->width = single ? 1 : best.width;
    return PITH_OK;
}
