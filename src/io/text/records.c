#include "io/text/records.h"

#include <string.h>

typedef enum split_result { SPLIT_DONE, SPLIT_OPEN_QUOTE, SPLIT_STRAY_QUOTE } split_result;

/* Also NULs, and the Ctrl-Z that ends a DOS file. */
static bool is_padding(char c) { return c == ' ' || c == '\t' || c == '\0' || c == '\x1a'; }

static bool is_delimiter(char c, char delimiter)
{
    return c == delimiter || (delimiter == ' ' && c == '\t');
}

static const char *skip_padding(const char *text, const char *end, char delimiter)
{
    while (text < end && is_padding(*text) && (*text != delimiter || delimiter == ' '))
        text++;
    return text;
}

static cell trimmed(const char *text, const char *end, bool quoted)
{
    static const char no_break_space[] = "\u00a0";
    for (text = skip_padding(text, end, ' '); end > text && is_padding(end[-1]);)
        end--;
    if (end - text >= 2 && memcmp(text, no_break_space, 2) == 0)
        text += 2;
    if (end - text >= 2 && memcmp(end - 2, no_break_space, 2) == 0)
        end -= 2;
    return (cell){text, (size_t)(end - text), quoted};
}

static const char *closing_quote(const char *text, const char *end)
{
    while ((text = memchr(text, '"', (size_t)(end - text))) && text + 1 < end && text[1] == '"')
        text += 2;
    return text;
}

/* Reads the cell at *text, and leaves *text on the delimiter after it. `first_line_end` tells a
 * quote that closes a cell from one, on a later line, that was meant to open another. */
static split_result take_cell(const char **text, const char *end, const char *first_line_end,
                              char delimiter, cell *out)
{
    const char *start = skip_padding(*text, end, delimiter), *rest = start, *quote = NULL;
    if (start < end && *start == '"') {
        quote = closing_quote(start + 1, end);
        if (!quote)
            return SPLIT_OPEN_QUOTE;
        rest = quote + 1;
    }
    while (rest < end && !is_delimiter(*rest, delimiter))
        rest++;
    *text = rest;
    if (quote && skip_padding(quote + 1, rest, ' ') == rest) {
        *out = trimmed(start + 1, quote, true);
        return SPLIT_DONE;
    }
    *out = trimmed(start, rest, false);
    return quote && quote > first_line_end ? SPLIT_STRAY_QUOTE : SPLIT_DONE;
}

static split_result split(records *r, size_t first_line)
{
    const char *text = r->text, *end = text + r->size;
    size_t marks = strspn(text, *text == '%' ? "%" : "#");
    r->comment =
        marks && (marks == r->size || text[marks] == ' ' || (marks > 1 && is_letter(text[marks])));
    r->blank = true;
    r->cells.size = r->count = 0;
    r->split = true;
    if (r->line == 1 && r->size == strlen("sep=;") && strncmp(text, "sep=", 4) == 0)
        return SPLIT_DONE; /* a hint for Excel */
    for (text += r->comment && !r->keep_marks ? marks : 0; r->count <= PITH_MAX_COLUMNS; text++) {
        cell *next = pith_buffer_room(&r->cells, sizeof *next);
        if (!next)
            break;
        split_result result = take_cell(&text, end, r->text + first_line, r->delimiter, next);
        if (result != SPLIT_DONE && !r->comment)
            return result;
        if (result != SPLIT_DONE)
            break;
        r->blank &= !next->size;
        r->cells.size += sizeof *next;
        r->count++;
        if ((r->delimiter == ' ' ? skip_padding(text, end, ' ') : text) == end)
            break;
    }
    return SPLIT_DONE;
}

static pith_status check_split(const records *r, pith_error *error)
{
    if (r->count > PITH_MAX_COLUMNS)
        return PITH_FAIL(error, PITH_BAD_FILE, "line %" PRIu64 " has more than %zu cells", r->line,
                         PITH_MAX_COLUMNS);
    return r->cells.failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

pith_status pith_split_record(records *r, pith_error *error)
{
    if (r->split)
        return PITH_OK;
    split(r, r->size);
    return check_split(r, error);
}

/* Extends the record, from its byte `from`, to the next end of a line. */
static pith_status reach_line_end(records *r, size_t from, bool *quotes, pith_error *error)
{
    for (r->size = from;;) {
        r->text = source_text(r->in);
        r->size += strcspn(r->text + r->size, *quotes ? "\n\r" : "\n\r\"");
        if (r->size > PITH_MAX_LINE_BYTES)
            return PITH_FAIL(error, PITH_BAD_FILE, "line %" PRIu64 " is longer than %zu bytes",
                             r->line, PITH_MAX_LINE_BYTES);
        char found = r->text[r->size];
        if (found == '\n' || found == '\r')
            return PITH_OK;
        *quotes |= found == '"';
        if (r->size < source_left(r->in))
            r->size++;
        else if (r->in->ended)
            return PITH_OK;
        else
            PITH_TRY(pith_source_fill(r->in, error));
    }
}

static void consume(records *r, size_t size, unsigned lines)
{
    r->after_cr = source_text(r->in)[size] == '\r';
    r->in->at += min_size(size + 1, source_left(r->in));
    r->lines += lines;
}

/* Adds lines until the quotes close. If they do not, only the first line is used up. */
static pith_status take_quoted(records *r, pith_error *error)
{
    size_t first_line = r->size;
    unsigned added = 0;
    split_result result = split(r, first_line);
    while (result == SPLIT_OPEN_QUOTE && added < r->most_lines && r->size < source_left(r->in)) {
        bool quotes = false;
        PITH_TRY(pith_source_need(r->in, r->size + 2, error));
        bool crlf = strncmp(source_text(r->in) + r->size, "\r\n", 2) == 0;
        PITH_TRY(reach_line_end(r, r->size + 1 + crlf, &quotes, error));
        added++;
        if (quotes)
            result = split(r, first_line);
    }
    if (result != SPLIT_DONE) {
        consume(r, first_line, 1);
        return PITH_FAIL(error, PITH_BAD_DATA, "line %" PRIu64 " has a quote that is not closed",
                         r->line);
    }
    consume(r, r->size, 1 + added);
    return check_split(r, error);
}

pith_status pith_next_record(records *r, pith_error *error)
{
    source *in = r->in;
    r->text = NULL;
    r->split = false;
    size_t limit = r->limit ? r->limit : SIZE_MAX;
    for (; in->at < limit; in->at++) {
        PITH_TRY(pith_source_need(in, 1, error));
        bool line_feed = r->after_cr && *source_text(in) == '\n';
        r->after_cr = false;
        if (!line_feed)
            break;
    }
    if (in->at >= limit || !source_left(in))
        return PITH_OK;
    bool quotes = false;
    r->line = r->lines + 1;
    PITH_TRY(reach_line_end(r, 0, &quotes, error));
    if (quotes)
        return take_quoted(r, error);
    consume(r, r->size, 1);
    return PITH_OK;
}

pith_status pith_next_cells(records *r, pith_error *error)
{
    PITH_TRY(pith_next_record(r, error));
    return r->text ? pith_split_record(r, error) : PITH_OK;
}

pith_status pith_next_sample(records *r, pith_error *error)
{
    pith_status status;
    do
        status = pith_next_cells(r, error);
    while (status == PITH_BAD_DATA || (status == PITH_OK && r->text && r->blank));
    return status;
}
