/* Reads the rows of a table whose columns are known. */
#include "io/table/table.h"

#include <string.h>

static bool fits_float(double value) { return fabs(value) < 0x1.ffffffp127; }

/* Nearly every row is plain numbers and bare text, and is read here in one pass. Anything else
 * returns false, and read_carefully decides. */
static bool read_plainly(table *t)
{
    const char *text = t->records.text, *end = text + t->records.size;
    char delimiter = t->records.delimiter;
    int point = t->point && t->point != delimiter ? t->point : NO_POINT;
    cell *carried = t->carried;
    if (*text == '#' || !t->records.size)
        return false;
    for (const table_column *c = t->columns, *last = c + t->width - 1;; c++) {
        const char *stop = text;
        if (c->role == ROLE_FEATURE) {
            double value;
            stop = scan_number(text + (*text == ' '), point, &value);
            if (!stop || !fits_float(value))
                return false;
            t->row[c->slot] = (float)value;
        } else if (c->role != ROLE_UNUSED) {
            while (stop < end && *stop != delimiter && *stop != '\t')
                stop++;
            if (stop > text ? (signed char)*text <= ' ' || (signed char)stop[-1] <= ' '
                            : delimiter == ' ')
                return false;
            *carried++ = (cell){text, (size_t)(stop - text), false};
        }
        if (c == last || stop == end || *stop != delimiter)
            return c == last && stop == end;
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
    const char *quote = t->has_header ? "'" : "";
    return PITH_FAIL(error, PITH_BAD_DATA, "line %" PRIu64 ", column %s%.100s%s: '%s' %s",
                     t->records.line, quote, list_at(&t->set->header, i), quote, shown, fault);
}

static pith_status read_feature(table *t, size_t i, pith_error *error)
{
    char space[64];
    cell c = pith_strip_unit(record_cells(&t->records)[i], &t->columns[i].unit, space);
    double value;
    mark_evidence evidence = MARK_NONE;
    if (!t->point && pith_read_any_cell(c, &value, &evidence) == CELL_NUMBER && evidence) {
        bool comma =
            evidence == MARK_EITHER ? memchr(c.text, ',', c.size) != NULL : evidence == MARK_COMMA;
        if (evidence == MARK_EITHER && (comma || t->records.delimiter == ';'))
            return bad_cell(t, i, "could be two numbers; give the decimal mark with --decimal",
                            error);
        t->point = comma ? ',' : '.';
    }
    if (pith_read_cell(c, t->point ? t->point : '.', &value) == CELL_WORD)
        return bad_cell(t, i,
                        pith_read_any_cell(c, &value, &evidence) == CELL_NUMBER
                            ? "has another decimal mark than the rest of the file"
                            : "is not a number",
                        error);
    if (!isnan(value) && !fits_float(value))
        return bad_cell(t, i, isinf(value) ? "is infinite" : "is too large for a float", error);
    t->row[t->columns[i].slot] = (float)value;
    return PITH_OK;
}

static pith_status check_length(const table *t, pith_error *error)
{
    const records *r = &t->records;
    size_t count = r->count;
    while (count > t->fewest_cells && !record_cells(r)[count - 1].size)
        count--;
    if (count == t->fewest_cells)
        return PITH_OK;
    return PITH_FAIL(error, PITH_BAD_DATA,
                     "line %" PRIu64 " has %zu cell%s, not %zu: it %s column '%.100s'", r->line,
                     count, count == 1 ? "" : "s", t->fewest_cells,
                     count < t->fewest_cells ? "ends before" : "goes on after",
                     list_at(&t->set->header, min_size(count, t->fewest_cells - 1)));
}

bool pith_repeats_header(const table *t)
{
    const records *r = &t->records;
    size_t mark = r->size > 3 && memcmp(r->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return t->has_header && r->size - mark == t->header_text.size &&
           memcmp(r->text + mark, t->header_text.bytes, r->size - mark) == 0;
}

static void count_empty(table *t)
{
    if (!t->empty_rows++)
        t->first_empty = t->records.line;
}

static pith_status read_carefully(table *t, bool *is_row, pith_error *error)
{
    records *r = &t->records;
    PITH_TRY(pith_split_record(r, error));
    bool remark = r->comment || (r->count == 1 && t->width > 1 && *r->text == '#');
    /* pandas writes a missing cell of a single column as "". */
    bool gap = r->blank && t->width == 1 && r->count && record_cells(r)[0].quoted;
    *is_row = (!r->blank || gap) && !remark && !pith_repeats_header(t);
    if (r->blank && r->count > 1 && !remark)
        count_empty(t);
    if (!*is_row)
        return PITH_OK;
    PITH_TRY(check_length(t, error));
    cell *carried = t->carried;
    bool empty = true;
    for (size_t i = 0; i < t->fewest_cells; i++) {
        const table_column *c = &t->columns[i];
        if (c->role == ROLE_FEATURE) {
            PITH_TRY(read_feature(t, i, error));
            empty &= isnan(t->row[c->slot]) != 0;
        } else if (c->role != ROLE_UNUSED) {
            *carried++ = record_cells(r)[i];
        } else if (record_cells(r)[i].size) {
            return bad_cell(t, i, "stands in a column that has no name", error);
        }
    }
    if (empty)
        count_empty(t);
    return PITH_OK;
}

/* Pixels stay bytes until a value is not one. */
static bool store_as_bytes(const float *row, size_t width, uint8_t *out)
{
    unsigned misfits = 0;
    for (size_t i = 0; i < width; i++) {
        /* Adding 2^23 leaves a whole number in the low bits, with no branch on the range. */
        float shifted = row[i] + 0x1p23F;
        uint32_t bits;
        memcpy(&bits, &shifted, sizeof bits);
        out[i] = (uint8_t)bits;
        misfits |= (float)(bits & UINT8_MAX) != row[i];
    }
    return !misfits;
}

static void widen_bytes(dataset *set)
{
    buffer wide = {.size = mul_sizes(set->storage.size, sizeof(float))};
    for (size_t i = 0; i < set->storage.size && pith_buffer_reserve(&wide, wide.size); i++)
        ((float *)wide.bytes)[i] = ((uint8_t *)set->storage.bytes)[i];
    pith_dataset_adopt(set, wide, PITH_F32);
}

static pith_status store_row(table *t, pith_error *error)
{
    dataset *set = t->set;
    if (set->type == PITH_U8) {
        uint8_t *room = pith_buffer_room(&set->storage, set->width);
        if (room && store_as_bytes(t->row, set->width, room))
            set->storage.size += set->width;
        else if (room)
            widen_bytes(set);
    }
    if (set->type == PITH_F32)
        pith_buffer_add(&set->storage, t->row, set->width * sizeof *t->row);
    if (set->storage.failed)
        return OUT_OF_MEMORY(error);
    set->values = set->storage.bytes;
    set->rows++;
    pith_buffer_add(&set->lines, &t->records.line, sizeof t->records.line);
    for (const cell *c = t->carried; c < t->carried + set->carried.count; c++)
        pith_dataset_carry(set, c->text, c->size, c->quoted);
    return PITH_OK;
}

pith_status pith_table_read(table *t, pith_error *error)
{
    PITH_TRY(pith_next_record(&t->records, error));
    bool is_row = t->records.text != NULL;
    if (is_row && (t->records.split || pith_repeats_header(t) || !read_plainly(t)))
        PITH_TRY(read_carefully(t, &is_row, error));
    return is_row ? store_row(t, error) : PITH_OK;
}

void pith_table_report_empty(table *t)
{
    if (t->empty_rows == 1)
        pith_list_format(&t->set->notices, "line %" PRIu64 " has nothing in it", t->first_empty);
    else if (t->empty_rows)
        pith_list_format(&t->set->notices,
                         "%zu rows have nothing in them, the first on line %" PRIu64, t->empty_rows,
                         t->first_empty);
    t->empty_rows = 0;
}
