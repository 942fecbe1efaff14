/* Goes down a sample once. Each line is part of the preamble until rows start, and the last line of
 * the preamble that fits the block has its names. */
#include "io/table/block.h"

#include <stdlib.h>

enum { REACH = 4 }; /* the most lines between the header and the rows, not counting comments */

typedef struct search {
    table *t;
    block block;
    outline header, above, first; /* so far: the names, the preamble's last line, the first row */
    size_t skipped, gap;          /* lines in the preamble; those below the header */
    size_t kept;                  /* lines since then that resemble rows */
    size_t ordered, same_steps;   /* of those after the first: series like its own */
    size_t discarded;             /* lines of the preamble that could be rows */
    bool lone, headed;            /* `above` is unlike the line before; a clear header has come */
    bool unlabelled;              /* the second row does not start with a letter */
} search;

static bool has_row_width(const search *s, const outline *o)
{
    return o->count >= s->block.figures_end && o->used <= s->block.width;
}

static bool is_row(const search *s, const outline *o)
{
    return has_row_width(s, o) && o->kinds[CELL_NUMBER] && !o->kinds[CELL_WORD];
}

static bool names_model(const search *s, const outline *o)
{
    return o->model_names && o->model_names >= s->t->request->names.count;
}

/* Whether the line could name the columns. R leaves out the first name, above the rows' names. */
static bool fits(const search *s, const outline *o)
{
    size_t named = o->filled + o->starts_empty, needed = s->block.figures_end;
    if (o->used > s->block.width && (o->comment || s->t->records.delimiter == ' '))
        return false;
    return o->count + (s->t->layout.starts_with_text || o->starts_quoted) >= needed &&
           named >= min_size(needed, 2) && 2 * named > needed;
}

/* Whether the header so far has a better claim than a line below it, which then may hold units. */
static bool header_stands(const search *s, const outline *lower)
{
    const outline *upper = &s->header;
    if (!upper->line || s->t->request->options.header_line || !fits(s, lower))
        return upper->line;
    if (upper->model_names != lower->model_names)
        return upper->model_names > lower->model_names;
    if (upper->comment != lower->comment)
        return lower->comment;
    if (upper->used > max_size(lower->used, s->block.width) ||
        (lower->after_blank && lower->name_points > s->block.figures_end))
        return false;
    /* With one column of numbers, the lower may be a row with a stray word. */
    bool title =
        upper->comment || (s->block.width == 1 && (upper->spaced || !upper->starts_with_letter));
    return upper->name_points + (s->block.figure_columns <= 1 && !title) > lower->name_points;
}

/* A row, perhaps with a fault or without numbers. It is kept, so that a fault gets its error. */
static bool resembles_row(const search *s, const outline *o)
{
    size_t numbers = o->kinds[CELL_NUMBER], words = o->kinds[CELL_WORD];
    if (o->units == o->filled)
        return false;
    if (!has_row_width(s, o))
        return (!words && numbers + o->kinds[CELL_MISSING]) ||
               (o->series && o->series + 1 >= o->filled && !o->starts_with_letter);
    bool subheading = words && (o->units || (words > 1 && !numbers));
    return o->kinds[CELL_DATE] || (words ? numbers >= words : numbers + o->kinds[CELL_MISSING]) ||
           (!subheading && !s->header.comment && header_stands(s, o));
}

/* Whether the few lines kept before this one were part of the preamble after all: none was a whole
 * row, or this is the first clear header. */
static bool continues_preamble(search *s, const outline *o)
{
    bool settings = s->kept && s->first.starts_with_letter;
    bool clear = !o->kinds[CELL_NUMBER] && fits(s, o) && o->name_points > s->block.figures_end &&
                 (o->kinds[CELL_WORD] > 1 || !s->t->layout.lines || (settings && o->after_blank));
    bool first =
        (clear && !s->headed) || (settings && names_model(s, o) && !names_model(s, &s->header));
    s->headed |= clear;
    size_t rows = s->t->layout.rows;
    return (settings && s->first.series ? rows : s->kept) < SMALL_TABLE &&
           (!rows || (first && !s->t->request->options.header_line));
}

static void add_to_preamble(search *s, const outline *o, size_t place)
{
    bool given = s->t->request->options.header_line;
    if (!given && fits(s, o) && o->name_points + o->kinds[CELL_WORD] && !header_stands(s, o)) {
        s->header = *o;
        s->gap = 0;
    } else if (!given && !o->comment && ++s->gap > REACH) {
        s->header = (outline){0};
    }
    s->lone = o->count != s->above.count;
    s->above = *o;
    s->skipped = place;
    s->discarded += s->t->layout.rows;
    s->kept = s->ordered = s->same_steps = s->t->layout.rows = 0;
    s->t->layout.body = o->end;
}

/* ARFF and its kin list the names one to a line: "@attribute speed real". */
static void add_listed_name(const char *text, name_list *names)
{
    static const char keyword[] = "@attribute";
    if (strncasecmp(text, keyword, strlen(keyword)) != 0)
        return;
    text += strlen(keyword) + strspn(text + strlen(keyword), " \t");
    bool quoted = *text == '\'' || *text == '"';
    pith_list_format(names, "%.*s", (int)strcspn(text + quoted, quoted ? "'\"\r\n" : " \t{\r\n"),
                     text + quoted);
}

static void take_line(search *s, const outline *o)
{
    layout *found = &s->t->layout;
    if (o->comment && (s->kept || (found->starts_with_text && s->header.line && is_row(s, o))))
        return; /* it is judged when the rows are read */
    if (o->comment || !resembles_row(s, o)) {
        if (!o->comment && !continues_preamble(s, o))
            return;
        if (s->kept > REACH && !s->t->request->options.header_line)
            s->header = (outline){0};
        if (s->kept == 1 && fits(s, o)) /* names such as "time,1,2", above their units */
            add_to_preamble(s, &s->first, found->lines);
        add_to_preamble(s, o, found->lines + 1);
        add_listed_name(s->t->records.text, &found->names);
        return;
    }
    found->rows += is_row(s, o);
    s->first = s->kept++ ? s->first : *o;
    s->unlabelled = s->kept == 2 ? !o->starts_with_letter : s->kept > 2 && s->unlabelled;
    s->ordered += s->kept > 1 && !o->unordered;
    s->same_steps += s->kept > 1 && !o->uneven && o->first == s->first.first;
}

/* pandas names columns 0, 1, 2; people name them by channel, year or wavelength. Such a series is
 * a header where the rows form none. */
static bool has_numbers_for_names(const search *s)
{
    const outline *o = &s->first;
    if (o->kinds[CELL_MISSING] || o->kinds[CELL_DATE] || !has_row_width(s, o) ||
        s->t->request->names.count)
        return names_model(s, o);
    bool labelled = o->starts_with_letter && s->unlabelled;
    if (!o->uneven && o->first == 0 && (o->starts_empty || o->series > 3))
        return o->series == 1 || 2 * s->same_steps < s->kept;
    if (!o->uneven && o->series > 1 && !s->same_steps && s->kept > 1 &&
        (labelled || (o->first == 0 && !s->t->request->model) ||
         (o->series > 2 && fabs(o->first - 2000) <= 100)))
        return true;
    return !o->unordered && o->series >= (labelled ? 3U : 10U) && 2 * s->ordered + 1 < s->kept;
}

static pith_status read_names(search *s, pith_error *error)
{
    records *r = &s->t->records;
    layout *found = &s->t->layout;
    records_seek(r, s->header.start);
    PITH_TRY(pith_next_sample(r, error));
    if (!r->text || r->line != s->header.line)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "line %" PRIu64 ", which --header-line names, is blank", s->header.line);
    pith_buffer_add(&found->header, r->text, r->size);
    size_t count = r->count;
    while (count > s->block.width && !record_cells(r)[count - 1].size)
        count--;
    if (s->first.starts_quoted && s->first.used == count + 1 && s->first.used == s->block.width)
        pith_list_add(&found->names, "");
    for (size_t i = 0; i < count; i++) {
        const char *name = pith_name_in(record_cells(r)[i], &s->block.space);
        pith_list_add(&found->names, name + (!i && name[0] == '#' && name[1]));
    }
    found->width = found->names.count;
    return PITH_OK;
}

static pith_status settle_names(search *s, pith_error *error)
{
    layout *found = &s->t->layout;
    name_list *notices = &s->t->set->notices;
    const outline *above = &s->above;
    bool given = s->t->request->options.header_line;
    bool listed = !given && found->names.count == s->block.width;
    if (!given && !listed && s->kept &&
        (!s->header.line || s->header.comment || names_model(s, &s->first)) &&
        has_numbers_for_names(s)) {
        s->header = s->first;
        s->skipped++;
        found->rows -= is_row(s, &s->first);
        found->body = s->first.end;
        pith_list_format(notices,
                         "took the numbers on line %" PRIu64
                         " for names; --header-line 0 reads them as a row",
                         s->header.line);
    }
    /* A lone line of too few names counts, so that decimal commas between commas get an error. */
    if (!given && !s->header.line && s->lone && !above->comment && above->filled > 1 &&
        !above->series && s->t->records.delimiter != ' ')
        s->header = *above;
    bool named = s->header.line && !listed;
    size_t skipped = s->skipped - (named && !given);
    char place[48] = "";
    if (named)
        snprintf(place, sizeof place, "; line %" PRIu64 " has the names", s->header.line);
    if (skipped)
        pith_list_format(notices, "skipped %zu line%s above the rows%s", skipped,
                         skipped == 1 ? "" : "s", place);
    bool plain = s->t->live ? !skipped : s->header.kinds[CELL_WORD] > 1;
    found->certain =
        given || names_model(s, &s->header) ||
        (s->kept && !s->first.starts_with_hash && (plain || !s->first.starts_with_letter));
    if (!listed)
        pith_list_free(&found->names);
    return named ? read_names(s, error) : PITH_OK;
}

static pith_status walk(search *s, pith_error *error)
{
    records *r = &s->t->records;
    layout *found = &s->t->layout;
    uint32_t given = s->t->request->options.header_line;
    PITH_TRY(pith_classify_columns(s->t, &s->block, error));
    *found = (layout){.row_width = s->block.width,
                      .width = s->block.width,
                      .starts_with_text = s->block.columns->kind == CELL_WORD,
                      .body = records_tell(r)};
    s->header = (outline){.start = s->t->top, .line = given == PITH_NO_HEADER ? 0 : given};
    for (;; found->lines++) {
        position start = records_tell(r);
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        outline o = pith_outline_line(s->t, &s->block, start);
        /* Settings that a blank line parts from the rows are not rows with faults. */
        if (o.after_blank && s->kept && !found->rows && !s->header.line &&
            s->first.starts_with_letter && s->first.series == 1)
            add_to_preamble(s, &(outline){.end = start}, found->lines);
        take_line(s, &o);
    }
    found->end = records_tell(r);
    if (s->discarded > found->rows && !names_model(s, &s->header))
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "line %" PRIu64
                         " looks like a header, but most rows stand above it; " WAY_OUT,
                         s->header.line);
    PITH_TRY(settle_names(s, error));
    return found->names.failed || found->header.failed || s->block.space.failed
               ? OUT_OF_MEMORY(error)
               : PITH_OK;
}

pith_status pith_find_layout(table *t, pith_error *error)
{
    search s = {.t = t};
    pith_status status = pith_find_delimiter(t, &s.block.width, error);
    if (status == PITH_OK)
        status = walk(&s, error);
    free(s.block.columns);
    pith_buffer_free(&s.block.space);
    return status;
}
