/* Looks ahead until a table's layout and columns are known, then goes back and reads its rows. */
#include "io/table/table.h"

#include "io/dataset/labels.h"

#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SAMPLE = 1 << 13, /* bytes; a file's sample doubles until it shows a table */
    LAST_SAMPLE = 1 << 18,
    FEWEST_LINES = 12,
    ENOUGH_ROWS = 50,
    MOST_NOTES = 1000, /* lines in a trailer, or in a preamble of settings */
    QUOTED_LINES = 1000,
    LIVE_QUOTED_LINES = 20
};

static void forget_layout(table *t)
{
    pith_list_free(&t->layout.names);
    pith_buffer_free(&t->layout.header);
}

void pith_table_close(table *t)
{
    forget_layout(t);
    pith_buffer_free(&t->records.cells);
    pith_buffer_free(&t->head);
    free(t->row);
    free(t->carried);
}

/* Moves past whole lines until `line` has been read, or the input ends. */
static pith_status pass_lines(records *r, uint64_t line, pith_error *error)
{
    r->delimiter = '\n';
    r->limit = r->most_lines = 0;
    while (r->lines < line) {
        pith_status status = pith_next_record(r, error);
        if (status != PITH_BAD_DATA && (status != PITH_OK || !r->text))
            return status;
    }
    return PITH_OK;
}

/* A stream waits for one more line, and takes in those that came with it. */
static pith_status widen_sample(table *t, size_t bytes, pith_error *error)
{
    records *r = &t->records;
    if (!t->live) {
        size_t start = r->in->at;
        PITH_TRY(pith_source_need(r->in, bytes + 1, error));
        PITH_TRY(pass_lines(r, r->lines + FEWEST_LINES, error));
        r->limit = max_size(r->in->at, start + bytes);
        r->most_lines = QUOTED_LINES;
        return PITH_OK;
    }
    records_seek(r, t->layout.end);
    PITH_TRY(pass_lines(r, r->lines + 1, error));
    const char *text = r->in->window.bytes;
    for (r->limit = r->in->window.size;
         r->limit > r->in->at && text[r->limit - 1] != '\n' && text[r->limit - 1] != '\r';)
        r->limit--;
    return PITH_OK;
}

/* The layout is tried anew as the sample grows. A stream's first row is then answered at once. */
static pith_status settle(table *t, pith_error *error)
{
    records *r = &t->records;
    const layout *found = &t->layout;
    position start = t->layout.end = records_tell(r);
    for (size_t bytes = FIRST_SAMPLE;; bytes *= 2, records_seek(r, start)) {
        PITH_TRY(widen_sample(t, bytes, error));
        records_seek(r, start);
        t->point = t->request->options.decimal;
        pith_status status = pith_find_layout(t, error);
        bool done = r->in->ended && r->limit >= r->in->window.size;
        if (t->live) {
            status = status == PITH_OK ? pith_describe_columns(t, error) : status;
            done |= found->end.lines - start.lines > MOST_NOTES ||
                    found->rows >= (!found->certain     ? ENOUGH_ROWS
                                    : status == PITH_OK ? 1
                                                        : LIVE_ROWS);
        } else {
            size_t enough = found->row_width > ENOUGH_ROWS ? FEWEST_LINES / 2
                            : found->certain               ? ENOUGH_ROWS
                                                           : MOST_NOTES;
            done |= bytes >= LAST_SAMPLE ||
                    (status == PITH_OK && found->rows >= enough && 2 * found->rows > found->lines);
        }
        /* More lines may mend a fault in the layout, but not one in reading the sample. */
        if (done || status == PITH_NO_MEMORY || (status != PITH_OK && found->end.at < r->limit)) {
            r->limit = 0;
            return status == PITH_OK && !t->live ? pith_describe_columns(t, error) : status;
        }
        forget_layout(t);
        pith_dataset_clear(t->set);
    }
}

pith_status pith_table_open(table *t, pith_error *error)
{
    records *r = &t->records;
    dataset *set = t->set;
    const pith_read_options *options = &t->request->options;
    uint32_t header_line = options->header_line == PITH_NO_HEADER ? 0 : options->header_line;
    PITH_TRY(pass_lines(r, header_line ? header_line - 1 : options->skip_lines, error));
    r->in->hold = true;
    t->top = records_tell(r);
    PITH_TRY(pass_lines(r, max_size(header_line, options->skip_lines), error));
    if (r->lines < max_size(header_line, options->skip_lines))
        return PITH_FAIL(error, PITH_BAD_FILE, "it ends at line %" PRIu64 ", too soon for --%s",
                         r->lines, r->lines < header_line ? "header-line" : "skip-lines");
    PITH_TRY(settle(t, error));
    records_seek(r, t->layout.body);
    pith_buffer_add(&t->head, (const char *)r->in->window.bytes + t->top.at, r->in->at - t->top.at);
    r->in->hold = false;
    r->keep_marks = true;
    /* Only text has line breaks in it. Without any, a stray quote holds up no other line. */
    if (t->live && set->carried.count > (t->label >= 0))
        r->most_lines = LIVE_QUOTED_LINES;
    set->packed = true;
    set->type = t->request->options.codes ? PITH_F32 : t->live ? PITH_F64 : PITH_U8;
    set->fixed_type = set->type != PITH_U8;
    t->row = calloc(set->width, sizeof *t->row);
    t->carried = calloc(set->carried.count + 1, sizeof *t->carried);
    return t->row && t->carried && !t->head.failed ? PITH_OK : OUT_OF_MEMORY(error);
}

/* A spreadsheet's sums would pass for more rows. They are the last ones, and start with a word
 * where all others start with a date or a count; or with "Total", which no other does. */
static void drop_sums(table *t)
{
    dataset *set = t->set;
    pith_role role = set->schema->columns[0].role;
    size_t carried = set->carried.count, rows = set->rows, words = 0, totals = 0;
    if (role < PITH_ROLE_INDEX || !rows || set->text_starts.failed || set->text.failed ||
        set->lines.failed)
        return;
    const size_t *starts = set->text_starts.bytes;
    bool total = false;
    for (size_t row = 0; row < set->rows; row++) {
        const char *text = (const char *)set->text.bytes + starts[row * carried];
        words += is_letter(*text);
        rows = is_letter(*text) ? rows : row + 1;
        total = strchr("TtSsGg", *text) &&
                (pith_word_among(text, strcspn(text, " :"), "total totals sum") ||
                 strcasecmp(text, "grand total") == 0);
        totals += total;
    }
    if (role == PITH_ROLE_ID || words != set->rows - rows || words > SMALL_TABLE || words >= rows)
        rows = set->rows - (total && totals == 1 && set->rows > 1);
    if (rows < set->rows)
        tally_lines(&t->skipped, set->rows - rows, ((const uint64_t *)set->lines.bytes)[rows]);
    set->rows = rows;
}

/* Notes are skipped if the end or the header follows them. If a row does, the first is an error. */
static pith_status read_rows(table *t, pith_error *error)
{
    dataset *set = t->set;
    line_tally notes = {0};
    size_t like_rows = 0;
    for (line_kind kind = LINE_ROW; kind != LINE_NONE && !set->cut;
         set->cut = set->rows == t->request->limit) {
        if (set->rows == PITH_MAX_ROWS)
            return PITH_FAIL(error, PITH_BAD_FILE, "it has more than %zu rows", PITH_MAX_ROWS);
        pith_error later;
        pith_status status = pith_table_read(t, &kind, notes.count ? &later : error);
        if (status == PITH_BAD_DATA && set->rows && (notes.count || kind == LINE_NOTE)) {
            tally_lines(&notes, 1, t->records.line);
            like_rows += kind == LINE_ROW;
            if (notes.count > MOST_NOTES || like_rows > SMALL_TABLE)
                return PITH_BAD_DATA;
        } else if (status != PITH_OK) {
            return notes.count ? PITH_FAIL(error, status, "%s", later.message) : status;
        } else if (notes.count && kind == LINE_ROW) {
            return PITH_BAD_DATA;
        } else if (notes.count && kind != LINE_PASSED) {
            tally_lines(&t->skipped, notes.count, notes.first);
            notes.count = like_rows = 0;
        }
    }
    return PITH_OK;
}

static pith_status read_all(table *t, pith_error *error)
{
    dataset *set = t->set;
    PITH_TRY(pith_table_open(t, error));
    pith_status status = read_rows(t, error);
    if (status == PITH_BAD_DATA && error && set->rows < SMALL_TABLE) {
        pith_error cause = *error;
        pith_describe(error, "%s. If that line is not a row, " WAY_OUT, cause.message);
    }
    PITH_TRY(status);
    if (!set->cut)
        drop_sums(t);
    pith_table_report(t);
    set->schema->decimal = t->point ? t->point : set->schema->decimal;
    return t->label < 0 ? PITH_OK
                        : pith_labels_from_column(set, t->request, (size_t)t->label, error);
}

pith_status pith_read_csv(source *in, const read_request *request, dataset *set, pith_error *error)
{
    table t = {.records = {.in = in}, .request = request, .set = set};
    pith_status status = read_all(&t, error);
    pith_table_close(&t);
    return status;
}
