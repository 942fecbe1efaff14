/* Judges each column from its name and its first rows. A column of numbers is set aside only on
 * good evidence, since a feature that is dropped goes unwatched. */
#include "io/table/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { PROFILE_ROWS = 1000, PROFILE_CELLS = 1 << 18, FEWEST_ORDERED = 3, FEWEST_COUNTED = 8 };

typedef struct profile {
    size_t numbers, words, with_unit;
    size_t rises, falls, steps_of_one;
    size_t marks[MARK_EITHER + 1];
    bool fractions, not_clock;
    bool either_has_comma;
    double last;
} profile;

/* Seconds since 1970 in this century, perhaps in thousandths, millionths or billionths; or a date
 * written 20240131, perhaps with its time. */
static bool is_clock(double value)
{
    for (int digits = 0; digits <= 9; digits += 3) {
        double seconds = pith_scale_by_ten(value, -digits);
        double date = pith_scale_by_ten(value, -digits * 2 / 3);
        if ((seconds > 9.4e8 && seconds < 4.1e9) || (date > 1.97e7 && date < 2.1e7))
            return true;
    }
    return false;
}

static void add_cell(profile *p, cell_unit *u, cell c)
{
    char space[64];
    double value;
    mark_evidence evidence;
    cell_kind kind = pith_read_any_cell(c, &value, &evidence);
    if (kind == CELL_WORD && (p->with_unit || pith_find_unit(c, u))) {
        c = pith_strip_unit(c, u, space);
        kind = pith_read_any_cell(c, &value, &evidence) == CELL_NUMBER ? CELL_NUMBER : CELL_WORD;
        p->with_unit += kind == CELL_NUMBER;
    }
    p->words += kind == CELL_WORD;
    if (kind != CELL_NUMBER)
        return;
    p->marks[evidence]++;
    p->either_has_comma |= evidence == MARK_EITHER && memchr(c.text, ',', c.size);
    p->fractions |= value != floor(value) && evidence != MARK_EITHER;
    p->not_clock = p->not_clock || !is_clock(value);
    if (p->numbers++) {
        p->rises += value > p->last;
        p->falls += value < p->last;
        p->steps_of_one += value == p->last + 1;
    }
    p->last = value;
}

/* Past the usual sample it goes on only for named columns that have been empty so far. */
static pith_status gather(table *t, profile *profiles, pith_error *error)
{
    records *r = &t->records;
    size_t sample = max_size(min_size(PROFILE_ROWS, PROFILE_CELLS / t->width), 20);
    bool waiting = true;
    for (size_t row = 0; row < sample || (waiting && row < t->request->limit); row++) {
        PITH_TRY(pith_next_sample(r, error));
        if (!r->text)
            break;
        if (r->comment || (r->count == 1 && t->width > 1) || pith_repeats_header(t))
            continue;
        waiting = false;
        for (size_t i = 0; i < t->width; i++) {
            profile *p = &profiles[i];
            if (i < r->count && (row < sample || !(p->numbers + p->words)))
                add_cell(p, &t->columns[i].unit, record_cells(r)[i]);
            waiting |= !(p->numbers + p->words) && !(t->columns[i].unnamed && i + 1 == t->width);
        }
    }
    return PITH_OK;
}

/* A name's words, which change at anything but a letter and at the hump of camelCase. */
typedef struct name_words {
    cell first, last;
    size_t count;
    bool timely; /* one of them speaks of time */
} name_words;

static name_words split_name(const char *name)
{
    name_words words = {.first = {"", 0, false}, .last = {"", 0, false}};
    for (const unsigned char *next = (const unsigned char *)name; *next;) {
        const unsigned char *start = next;
        while (isalpha(*next) && !(next > start && isupper(*next) && islower(next[-1])))
            next++;
        if (next == start) {
            next++;
            continue;
        }
        words.last = (cell){(const char *)start, (size_t)(next - start), false};
        if (!words.count++)
            words.first = words.last;
        words.timely |= pith_word_among(words.last.text, words.last.size,
                                        "time date datetime timestamp stamp ts t epoch unix "
                                        "unixtime utc created updated at");
    }
    return words;
}

static bool is_among(cell word, const char *words)
{
    return pith_word_among(word.text, word.size, words);
}

static bool is_time(const profile *p, name_words name, bool leading)
{
    bool ordered = p->numbers >= FEWEST_ORDERED && !p->rises != !p->falls;
    if (is_among(name.first, "timestamp datetime") || is_among(name.last, "timestamp datetime") ||
        (name.count == 1 && is_among(name.first, "date")))
        return true;
    if (!p->not_clock && (name.timely || (leading && !p->falls && p->last > 9e8)))
        return true;
    /* A capital T is a temperature. */
    bool named = is_among(name.first, "time elapsed uptime millis seconds ts") ||
                 (name.first.size == 1 && *name.first.text == 't' && leading);
    return named && ordered && (!p->falls || name.count == 1);
}

static bool is_index(const table *t, const profile *p, size_t i, name_words name)
{
    const char *text = list_at(&t->set->header, i);
    bool rising = p->numbers >= FEWEST_ORDERED && p->rises + 1 == p->numbers;
    bool counting = p->numbers >= FEWEST_COUNTED && p->steps_of_one + 1 == p->numbers;
    if (p->fractions)
        return false;
    if ((name.count == 1 && is_among(name.first, "index idx rowid rownames")) ||
        strcmp(text, "#") == 0 || strcmp(text, "level_0") == 0)
        return true;
    if ((i == 0 ? rising : counting) &&
        is_among(name.last, "no nr num number row seq step frame sample serial key "
                            "record index idx tick"))
        return true;
    bool first_of_series = strlen(text) == 2 && text[1] == '0'; /* x0, z0: as pith writes them */
    return i == 0 && counting && !first_of_series && !t->request->wants_pixels;
}

static column_role judge(const table *t, const profile *p, size_t i)
{
    const char *text = list_at(&t->set->header, i);
    bool unnamed = t->columns[i].unnamed;
    name_words name = split_name(unnamed ? "" : text);
    if (!(p->numbers + p->words))
        return unnamed && (t->has_header || !t->live) ? ROLE_UNUSED : ROLE_EMPTY;
    if (t->has_header && ((unnamed && i == 0) || strncmp(text, "Unnamed: 0", 10) == 0))
        return ROLE_INDEX;
    /* A motor's current Id is no identifier: it has fractions. */
    if (!p->fractions && (is_among(name.last, "id uid uuid guid") || is_among(name.first, "id")))
        return ROLE_ID;
    if (p->words > p->numbers)
        return name.timely ? ROLE_TIME : ROLE_TEXT;
    if (is_time(p, name, i == 0 && t->width > 1))
        return ROLE_TIME;
    return t->width > 1 && is_index(t, p, i, name) ? ROLE_INDEX : ROLE_FEATURE;
}

/* With only numbers such as 1.234 to go by, the mark is taken as decimal, unless a column also has
 * numbers without one: then it may as well mark thousands. */
static void find_point(table *t, const profile *profiles)
{
    size_t marks[MARK_EITHER + 1] = {0};
    bool comma = false;
    for (size_t i = 0; i < t->width; i++) {
        const profile *p = &profiles[i];
        if (t->columns[i].role != ROLE_FEATURE)
            continue;
        for (size_t kind = 0; kind <= MARK_EITHER; kind++)
            marks[kind] += p->marks[kind];
        comma |= p->either_has_comma;
        t->columns[i].doubtful =
            p->marks[MARK_EITHER] &&
            (t->records.delimiter == ','                          ? p->either_has_comma
             : p->either_has_comma || t->records.delimiter == ';' ? p->marks[MARK_NONE] > 0
                                                                  : false);
    }
    if (!t->point && marks[MARK_POINT] + marks[MARK_COMMA])
        t->point = marks[MARK_COMMA] > marks[MARK_POINT] ? ',' : '.';
    for (size_t i = 0; t->point && i < t->width; i++)
        t->columns[i].doubtful = false;
    if (!t->point && marks[MARK_EITHER])
        t->point = comma ? ',' : '.';
}

pith_status pith_profile_columns(table *t, pith_error *error)
{
    profile *profiles = calloc(t->width, sizeof *profiles);
    records_seek(&t->records, t->body);
    pith_status status = profiles ? gather(t, profiles, error) : OUT_OF_MEMORY(error);
    for (size_t i = 0; status == PITH_OK && i < t->width; i++) {
        if (2 * profiles[i].with_unit <= profiles[i].numbers)
            t->columns[i].unit = (cell_unit){0};
        t->columns[i].role = judge(t, &profiles[i], i);
    }
    if (status == PITH_OK)
        find_point(t, profiles);
    free(profiles);
    return status;
}
