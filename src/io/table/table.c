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
    free(t->block.kinds);
    pith_buffer_free(&t->block.space);
    t->block = (block){0};
    pith_name_free(&t->layout.names);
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
            size_t enough = t->block.width > ENOUGH_ROWS ? FEWEST_LINES / 2
                            : found->certain             ? ENOUGH_ROWS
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
    r->in->hold = options->keep_text;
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
    r->in->hold = options->keep_text;
    r->keep_marks = true;
    /* Only text has line breaks in it. Without any, a stray quote holds up no other line. */
    if (t->live && set->carried.count > (t->label >= 0))
        r->most_lines = LIVE_QUOTED_LINES;
    set->packed = true;
    set->type = t->request->options.codes ? PITH_F32 : t->live ? PITH_F64 : PITH_U8;
    set->fixed_type = set->type != PITH_U8;
    t->row = calloc(set->width, sizeof *t->row);
    t->carried = calloc(set->carried.count + 1, sizeof *t->carried);
    for (size_t j = 0; t->row && j < set->width; j++)
        t->row[j] = NAN; /* which categories stay, until they are numbered */
    return t->row && t->carried && !t->head.failed ? PITH_OK : OUT_OF_MEMORY(error);
}

static const char *first_cell(const dataset *set, size_t row)
{
    const size_t *starts = set->text_starts.bytes;
    return (const char *)set->text.bytes + starts[row * set->carried.count];
}

/* It starts with "Total", or with a word where the first row has a date or a count. */
static bool is_like_sum(const dataset *set, size_t row)
{
    const char *text = first_cell(set, row);
    const pith_role role = set->schema->columns[0].role;
    if (is_digit(*first_cell(set, 0)) && role != PITH_ROLE_ID && role != PITH_ROLE_FEATURE)
        return is_letter(*text);
    return pith_is_among(text, strcspn(text, " :"), "total totals sum") ||
           strcasecmp(text, "grand total") == 0;
}

/* A spreadsheet's sums would pass for more rows. They are the last few, and unlike all others. */
static void drop_sums(table *t)
{
    dataset *set = t->set;
    if (!is_carried(set->schema->columns) || set->schema->columns[0].role == PITH_ROLE_LABEL ||
        set->schema->columns[0].role == PITH_ROLE_OTHER_LABEL || set->text_starts.failed ||
        set->text.failed || set->lines.failed)
        return;
    size_t rows = set->rows, plain = 0;
    while (rows && is_like_sum(set, rows - 1))
        rows--;
    size_t sums = set->rows - rows;
    while (sums && plain < rows && !is_like_sum(set, plain))
        plain++;
    if (!sums || sums > min_size(rows, SMALL_TABLE) || plain < rows)
        return;
    tally_lines(&t->skipped, sums, ((const uint64_t *)set->lines.bytes)[rows]);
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

static void take_text(table *t)
{
    t->set->file.text = t->records.in->window;
    t->set->file.header = t->layout.header;
    t->set->file.delimiter = t->records.delimiter;
    t->records.in->window = t->layout.header = (buffer){0};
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
    PITH_TRY(pith_number_categories(set, error));
    if (t->request->options.keep_text)
        take_text(t);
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
