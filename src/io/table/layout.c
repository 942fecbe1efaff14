/* Finds the first row of a sample, and then looks upward from it for the names. */
#include "io/table/table.h"

enum { REACH = 4 }; /* the most lines between the header and the rows, not counting comments */

typedef struct search {
    table *t;
    const outline *lines, *end; /* the sample */
    const outline *header;      /* or NULL */
    const outline *first;       /* of the rows, or `end` */
} search;

static bool is_row(const outline *o) { return o->whole && !o->comment; }

static bool names_model(const search *s, const outline *o)
{
    return o && o->model_names && o->model_names >= s->t->request->names.count;
}

/* The first line that is plainly a header, or NULL. Whole rows above it are settings. */
static const outline *find_plain_header(const search *s)
{
    const outline *found = NULL;
    for (const outline *o = s->lines; o < s->end; o++) {
        if (o->comment || o->like_row)
            continue;
        if (names_model(s, o))
            return o;
        bool apart = o == s->lines || (o->after_blank && is_letter(o[-1].initial));
        if (!found && o->fits && !o->numbers && o->name_points > s->t->block.figures_end &&
            (o->words > 1 || apart))
            found = o;
    }
    return found;
}

/* The rows start at the first whole one, or at the lines like rows just above that. */
static pith_status find_rows(search *s, const outline *header, pith_error *error)
{
    size_t rows = 0, above = 0, bare = 0;
    for (const outline *o = s->lines; o < s->end; o++) {
        rows += is_row(o);
        above += header && o < header && is_row(o);
        bare += header && o < header && o->like_row && !is_letter(o->initial);
    }
    bool heads_rows = header && above < SMALL_TABLE;
    if (heads_rows && (2 * above > rows || bare >= SMALL_TABLE) && !names_model(s, header))
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "line %" PRIu64 " looks like a header, but rows stand above it; " WAY_OUT,
                         header->line);
    s->t->layout.rows = heads_rows ? rows - above : rows;
    const outline *o = heads_rows ? header : s->lines;
    while (o < s->end && !is_row(o))
        o++;
    for (s->first = o; o > s->lines && (o[-1].comment || o[-1].like_row); o--) {
        /* Settings that a blank line parts from the rows are not rows with faults. */
        if (o < s->end && o->after_blank && is_letter(o[-1].initial) && o[-1].series == 1)
            break;
        s->first = o[-1].comment ? s->first : o - 1;
    }
    return PITH_OK;
}

/* Whether a line has a better claim to the names than one below it, which then may hold units. */
static bool outranks(const block *b, const outline *upper, const outline *lower)
{
    if (upper->model_names != lower->model_names)
        return upper->model_names > lower->model_names;
    if (upper->used > max_size(lower->used, b->width) ||
        (lower->after_blank && lower->name_points > b->figures_end))
        return false;
    if (upper->comment != lower->comment)
        return lower->comment;
    /* With one column of numbers, the lower may be a row with a stray word. */
    bool title =
        upper->comment || (b->width == 1 && (upper->several_words || !is_letter(upper->initial)));
    return upper->name_points + (b->figure_columns <= 1 && !title) > lower->name_points;
}

static void find_header(search *s)
{
    const outline *o = s->first;
    for (size_t passed = 0; o > s->lines && passed <= REACH;)
        passed += !(--o)->comment;
    for (; o < s->first; o++) {
        /* Names such as "time,1,2" are told from a row by the units below them. */
        bool candidate = !o->like_row || (o + 1 < s->first && o[1].units && o[1].fits);
        if (candidate && o->fits && o->name_points + o->words &&
            !(s->header && outranks(&s->t->block, s->header, o)))
            s->header = o;
    }
}

/* pandas names columns 0, 1, 2; people name them by channel, year or wavelength. Such a series is
 * a header where the rows form none. */
static bool has_numbers_for_names(const search *s, const outline *o)
{
    if (o->missing || o->dates || !o->row_width || s->t->request->names.count)
        return names_model(s, o);
    size_t rows = 0, ordered = 0, alike = 0;
    for (const outline *row = o + 1; row < s->end; row++) {
        rows += row->like_row;
        ordered += row->like_row && !row->unordered;
        alike += row->like_row && !row->uneven && row->first == o->first;
    }
    bool labelled = is_letter(o->initial) && rows && !is_letter(o[1].initial);
    if (!o->uneven && o->first == 0 && (!o->initial || o->series > 3))
        return o->series == 1 || 2 * alike <= rows;
    if (!o->uneven && o->series > 1 && rows && !alike &&
        (labelled || (o->first == 0 && !s->t->request->model) ||
         (o->series > 2 && fabs(o->first - 2000) <= 100)))
        return true;
    return !o->unordered && o->series >= (labelled ? 3U : 10U) && 2 * ordered < rows;
}

static pith_status read_names(search *s, pith_error *error)
{
    records *r = &s->t->records;
    layout *found = &s->t->layout;
    records_seek(r, s->header->start);
    PITH_TRY(pith_next_sample(r, error));
    if (!r->text || r->line != s->header->line)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "line %" PRIu64 ", which --header-line names, is blank", s->header->line);
    pith_buffer_add(&found->header, r->text, r->size);
    size_t count = r->count;
    while (count > s->t->block.width && !record_cells(r)[count - 1].size)
        count--;
    if (s->first < s->end && s->first->starts_quoted && s->first->used == count + 1 &&
        s->first->used == s->t->block.width)
        pith_name_add(&found->names, "");
    for (size_t i = 0; i < count; i++) {
        const char *name = pith_name_in(record_cells(r)[i], &s->t->block.space);
        pith_name_add(&found->names, name + (!i && name[0] == '#' && name[1]));
    }
    found->width = found->names.count;
    return PITH_OK;
}

static void choose_names(search *s)
{
    const outline *first = s->first;
    find_header(s);
    if (first < s->end && (!s->header || s->header->comment || names_model(s, first)) &&
        has_numbers_for_names(s, first)) {
        s->header = s->first++;
        s->t->layout.rows -= is_row(first);
        pith_name_format(&s->t->set->notices,
                         "took the numbers on line %" PRIu64
                         " for names; --header-line 0 reads them as a row",
                         first->line);
    }
    /* A lone line of too few names counts, so that decimal commas between commas get an error. */
    const outline *o = first > s->lines ? first - 1 : NULL;
    if (!s->header && o && (o == s->lines || o[-1].count != o->count) && !o->comment &&
        o->filled > 1 && !o->series && s->t->records.delimiter != ' ')
        s->header = o;
}

/* Sets *again if some, but not all, of the names come again in their columns of one line. */
static pith_status find_names_below(search *s, bool *again, pith_error *error)
{
    table *t = s->t;
    const name_set *names = &t->layout.names;
    for (*again = false; !*again;) {
        PITH_TRY(pith_next_sample(&t->records, error));
        if (!t->records.text)
            break;
        for (size_t i = 0; i < min_size(names->count, t->records.count) && !pith_repeats_header(t);
             i++)
            *again |= *names->text[i] &&
                      !strcmp(names->text[i],
                              pith_name_in(record_cells(&t->records)[i], &t->block.space));
    }
    return PITH_OK;
}

/* A table of nothing but words starts at its first full line. That has the names, unless it is like
 * the rows. */
static pith_status search_words(search *s, pith_error *error)
{
    layout *found = &s->t->layout;
    const bool given = s->t->request->options.header_line;
    bool is_row = false;
    for (s->first = s->lines; s->first < s->end && (s->first->comment || !s->first->row_width ||
                                                    (!given && !s->first->fits));)
        s->first++;
    if (!given && s->first < s->end)
        s->header = s->first++;
    pith_name_free(&found->names);
    if (s->header)
        PITH_TRY(read_names(s, error));
    if (s->header && !given)
        PITH_TRY(find_names_below(s, &is_row, error));
    if (is_row) {
        s->first = s->header;
        pith_name_free(&found->names);
        found->header.size = 0;
        found->width = s->t->block.width;
    }
    found->rows = (size_t)(s->end - s->first);
    found->body = s->first < s->end ? s->first->start : found->end;
    found->certain = given || names_model(s, s->header);
    return PITH_OK;
}

static pith_status search_lines(search *s, pith_error *error)
{
    table *t = s->t;
    layout *found = &t->layout;
    bool given = t->request->options.header_line;
    const pith_schema *model = t->request->model;
    if (!t->block.figure_columns && t->block.width > 1 && (!model || model->categories))
        return search_words(s, error);
    PITH_TRY(find_rows(s, given ? NULL : find_plain_header(s), error));
    if (given || found->names.count != t->block.width)
        pith_name_free(&found->names);
    if (!given && !found->names.count)
        choose_names(s);
    const outline *header = s->header;
    while (header && !header->comment && s->first > s->lines && s->first[-1].line > header->line &&
           s->first[-1].may_be_row)
        s->first--;
    found->body = s->first < s->end ? s->first->start : found->end;

    size_t skipped = (size_t)(s->first - s->lines) - (header && !given);
    char place[48] = "";
    if (header)
        snprintf(place, sizeof place, "; line %" PRIu64 " has the names", header->line);
    if (skipped)
        pith_name_format(&t->set->notices, "skipped %zu line%s above the rows%s", skipped,
                         skipped == 1 ? "" : "s", place);
    bool plain = t->live ? !skipped : header && header->words > 1;
    found->certain =
        given || names_model(s, header) ||
        (s->first < s->end && s->first->initial != '#' && (plain || !is_letter(s->first->initial)));
    return header ? read_names(s, error) : PITH_OK;
}

/* ARFF and its kin list the names one to a line: "@attribute speed real". */
static void add_listed_name(const char *text, name_set *names)
{
    static const char keyword[] = "@attribute";
    if (*text != '@' || strncasecmp(text, keyword, strlen(keyword)) != 0)
        return;
    text += strlen(keyword) + strspn(text + strlen(keyword), " \t");
    bool quoted = *text == '\'' || *text == '"';
    pith_name_format(names, "%.*s", (int)strcspn(text + quoted, quoted ? "'\"\r\n" : " \t{\r\n"),
                     text + quoted);
}

static pith_status find_layout(search *s, buffer *lines, pith_error *error)
{
    records *r = &s->t->records;
    layout *found = &s->t->layout;
    PITH_TRY(pith_find_block(s->t, error));
    *found = (layout){.width = s->t->block.width};
    for (pith_buffer_room(lines, 0);; found->lines++) {
        position start = records_tell(r);
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        outline o = pith_outline_line(s->t, start);
        pith_buffer_add(lines, &o, sizeof o);
        add_listed_name(r->text, &found->names);
    }
    found->end = records_tell(r);
    if (lines->failed)
        return OUT_OF_MEMORY(error);
    s->lines = lines->bytes;
    s->end = s->lines + found->lines;
    PITH_TRY(search_lines(s, error));
    return found->names.failed || found->header.failed || s->t->block.space.failed
               ? OUT_OF_MEMORY(error)
               : PITH_OK;
}

pith_status pith_find_layout(table *t, pith_error *error)
{
    const outline given = {.start = t->top, .line = t->request->options.header_line};
    search s = {.t = t, .header = given.line && given.line != PITH_NO_HEADER ? &given : NULL};
    buffer lines = {0};
    pith_status status = find_layout(&s, &lines, error);
    pith_buffer_free(&lines);
    return status;
}
