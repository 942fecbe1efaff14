/* Opens a table: looks ahead until its layout and columns are known, then goes back. */
#include "io/table/table.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAYOUT_BYTES = 1 << 18, /* of the lines that the layout is judged from, if there are enough */
    FEWEST_LAYOUT_LINES = 12,
    QUOTED_LINES = 1000,
    LIVE_QUOTED_LINES = 20,
    LIVE_ATTEMPTS = 3 /* rows of numbers that a stream may take to make sense */
};

void pith_table_close(table *t)
{
    pith_buffer_free(&t->records.cells);
    pith_buffer_free(&t->header_text);
    free(t->columns);
    free(t->row);
    free(t->carried);
}

/* Moves records.last_line past this many more lines with something in them. */
static pith_status widen_sample(records *r, size_t lines, bool *ended, pith_error *error)
{
    position start = records_tell(r);
    uint64_t known = r->last_line;
    r->last_line = 0;
    r->most_lines = 0;
    r->delimiter = '\n';
    for (size_t added = 0; added<lines; added += r->lines> known) {
        PITH_TRY(pith_next_sample(r, error));
        *ended = !r->text;
        if (*ended || (added >= FEWEST_LAYOUT_LINES && r->in->at - start.at > LAYOUT_BYTES))
            break;
    }
    r->last_line = r->lines;
    records_seek(r, start);
    return PITH_OK;
}

static pith_status settle_columns(table *t, pith_error *error)
{
    t->point = t->request->options.decimal;
    t->records.most_lines = t->live ? 0 : QUOTED_LINES;
    PITH_TRY(pith_find_layout(t, error));
    if (!t->live)
        t->records.last_line = 0;
    PITH_TRY(pith_profile_columns(t, error));
    PITH_TRY(pith_choose_columns(t, error));
    t->set->type = t->request->wants_pixels && !t->live ? PITH_U8 : PITH_F32;
    return t->live ? pith_request_apply(t->request, t->set, error) : PITH_OK;
}

/* Tries the layout anew after each line, so that the first row of numbers is answered at once. */
static pith_status settle_live(table *t, pith_error *error)
{
    position start = records_tell(&t->records);
    for (size_t lines = 1;; lines++) {
        bool ended = false;
        PITH_TRY(widen_sample(&t->records, 1, &ended, error));
        pith_status status = settle_columns(t, error);
        bool more_may_help = status == PITH_OK ? !t->rows_seen : t->rows_seen < LIVE_ATTEMPTS;
        if (!more_may_help || ended || lines == LAYOUT_LINES || status == PITH_NO_MEMORY)
            return status;
        table fresh = {.records = t->records, .request = t->request, .set = t->set, .live = true};
        fresh.records.cells = (buffer){0};
        pith_table_close(t);
        pith_dataset_clear(t->set);
        *t = fresh;
        records_seek(&t->records, start);
    }
}

pith_status pith_table_open(table *t, pith_error *error)
{
    records *r = &t->records;
    r->in->hold = true;
    if (t->live) {
        PITH_TRY(settle_live(t, error));
        /* Only text has line breaks in it. Without any, a stray quote holds up no other line. */
        r->most_lines = t->set->carried.count > (t->label >= 0) ? LIVE_QUOTED_LINES : 0;
    } else {
        bool ended;
        PITH_TRY(widen_sample(r, LAYOUT_LINES, &ended, error));
        PITH_TRY(settle_columns(t, error));
    }
    records_seek(r, t->body);
    r->last_line = 0;
    r->in->hold = false;
    t->row = calloc(t->set->width, sizeof *t->row);
    t->carried = calloc(t->set->carried.count + 1, sizeof *t->carried);
    return t->row && t->carried ? PITH_OK : OUT_OF_MEMORY(error);
}

/* A spreadsheet's sums, under a column of text, would pass for one more row. */
static void drop_total(dataset *set)
{
    size_t carried = set->carried.count;
    if (set->rows < 2 || !carried || set->text_starts.failed || set->text.failed ||
        set->lines.failed)
        return;
    const size_t *last = (size_t *)set->text_starts.bytes + (set->rows - 1) * carried;
    const char *text = (char *)set->text.bytes + last[0];
    bool earlier = false;
    for (const size_t *row = set->text_starts.bytes; row < last; row += carried)
        earlier |= strcmp((char *)set->text.bytes + row[0], text) == 0;
    if (earlier || !pith_word_among(text, strcspn(text, " :"), "total totals sum grand"))
        return;
    set->rows--;
    set->text_starts.size -= carried * sizeof *last;
    pith_list_format(&set->notices, "skipped line %" PRIu64 ", a row of totals",
                     ((uint64_t *)set->lines.bytes)[set->rows]);
}

static pith_status read_all(table *t, pith_error *error)
{
    dataset *set = t->set;
    PITH_TRY(pith_table_open(t, error));
    do {
        if (set->rows == PITH_MAX_ROWS)
            return PITH_FAIL(error, PITH_BAD_FILE, "it has more than %zu rows", PITH_MAX_ROWS);
        PITH_TRY(pith_table_read(t, error));
        set->cut = set->rows == t->request->limit;
    } while (t->records.text && !set->cut);
    if (!set->cut)
        drop_total(set);
    pith_table_report_empty(t);
    if (t->label < 0 || t->request->options.labels)
        return PITH_OK;
    return pith_labels_from_column(set, t->request, (size_t)t->label, error);
}

pith_status pith_read_csv(source *in, const read_request *request, dataset *set, pith_error *error)
{
    table t = {.records = {.in = in}, .request = request, .set = set};
    pith_status status = read_all(&t, error);
    pith_table_close(&t);
    return status;
}
