#include "io/table/cell.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_DRESSED = 64 }; /* of a number that is not plain digits */

static const char missing_words[] =
    "nan -nan na n/a n.a. #n/a <na> null none nil missing \\N ? - -- . \u2013 \u2014";

bool pith_word_among(const char *text, size_t size, const char *words)
{
    while (*words) {
        size_t length = strcspn(words, " ");
        if (length == size && strncasecmp(words, text, size) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

size_t pith_copy_text(char *out, const char *text, size_t size, bool quoted)
{
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i])
            out[length++] = text[i];
        i += quoted && text[i] == '"' && i + 1 < size && text[i + 1] == '"';
    }
    out[length] = '\0';
    return length;
}

/* The length of the first of `marks` that `text` starts with, or 0. */
static size_t starting_mark(const char *text, const char *const *marks, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strncmp(text, marks[i], strlen(marks[i])) == 0)
            return strlen(marks[i]);
    return 0;
}

static size_t group_mark(const char *text, char point)
{
    const char *const marks[] = {point == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    return starting_mark(text, marks, COUNT_OF(marks));
}

/* Removes the marks of 1,234,567 (or India's 12,34,567). False if the groups are not such. */
static bool ungroup(char *text, char point)
{
    static const char digits[] = "0123456789";
    size_t run = strspn(text, digits), groups = 1;
    if (!group_mark(text + run, point))
        return true;
    if (run < 1 || run > 3 || *text == '0')
        return false;
    char *out = text + run;
    const char *next = out;
    bool dotted = *next == '.';
    for (size_t mark; (mark = group_mark(next, point)); groups++) {
        run = strspn(next + mark, digits);
        if (run != 3 && (run != 2 || *next != ','))
            return false;
        memmove(out, next + mark, run);
        out += run;
        next += mark + run;
    }
    bool is_address = dotted && groups == 4 && !*next; /* 192.168.100.200 */
    memmove(out, next, strlen(next) + 1);
    return run == 3 && !is_address;
}

/* Takes off -5, (5), 5- and the typographer's minus. */
static char *unsign(char *text, bool *negative)
{
    static const char *const minus[] = {"-", "\u2212"};
    size_t last = strlen(text) - 1, mark = starting_mark(text, minus, COUNT_OF(minus));
    bool bracketed = text[0] == '(' && text[last] == ')';
    *negative = mark || bracketed || text[last] == '-';
    if (*negative && !mark)
        text[last] = '\0';
    return text + (mark ? mark : bracketed || *text == '+');
}

static cell_kind read_dressed(cell c, char point, double *value)
{
    char space[LONGEST_DRESSED];
    bool negative;
    if (c.size >= sizeof space || memchr(c.text, '\0', c.size))
        return CELL_WORD;
    pith_copy_text(space, c.text, c.size, false);
    char *text = unsign(space, &negative);
    if (pith_word_among(text, strlen(text), "inf infinity")) {
        *value = INFINITY;
    } else {
        bool plain = (is_digit(*text) || *text == point) && ungroup(text, point);
        const char *end = plain ? scan_number(text, point, value) : NULL;
        if (!end || *end)
            return CELL_WORD;
    }
    *value = negative ? -*value : *value;
    return CELL_NUMBER;
}

cell_kind pith_read_cell(cell c, char point, double *value)
{
    if (c.size && scan_number(c.text, point, value) == c.text + c.size)
        return CELL_NUMBER;
    *value = NAN;
    if (!c.size || (!is_digit(*c.text) && pith_word_among(c.text, c.size, missing_words)))
        return CELL_MISSING;
    if (pith_word_among(c.text, c.size, "true false")) {
        *value = c.size == strlen("true");
        return CELL_NUMBER;
    }
    return read_dressed(c, point, value);
}

cell_kind pith_read_any_cell(cell c, double *value, mark_evidence *evidence)
{
    cell_kind kind = pith_read_cell(c, '.', value);
    *evidence = MARK_NONE;
    if (kind == CELL_MISSING || (!memchr(c.text, '.', c.size) && !memchr(c.text, ',', c.size)))
        return kind;
    double other;
    bool with_comma = pith_read_cell(c, ',', &other) == CELL_NUMBER;
    if (kind == CELL_NUMBER) {
        *evidence = with_comma ? MARK_EITHER : MARK_POINT;
    } else if (with_comma) {
        *evidence = MARK_COMMA;
        *value = other;
        kind = CELL_NUMBER;
    }
    return kind;
}

bool pith_find_unit(cell c, cell_unit *found)
{
    static const char *const currencies[] = {"$ ", "$", "\u20ac ", "\u20ac", "\u00a3", "\u00a5"};
    char text[LONGEST_DRESSED];
    if (c.size >= sizeof text)
        return false;
    size_t size = pith_copy_text(text, c.text, c.size, false), end = size, sign = *text == '-';
    size_t before = starting_mark(text + sign, currencies, COUNT_OF(currencies));
    while (end && !is_digit(text[end - 1]))
        end--;
    /* Letters that touch the digits make a code or a file's name, as in 12B and 1.png. */
    bool after = text[end] == ' ' || text[end] == '%' || (unsigned char)text[end] >= 0x80;
    if (!end || size - end >= UNIT_BYTES || (end < size ? !after : !before))
        return false;
    *found = (cell_unit){0};
    memcpy(found->before, text + sign, before);
    memcpy(found->after, text + end, size - end);
    return true;
}

cell pith_strip_unit(cell c, const cell_unit *u, char space[static 64])
{
    size_t before = strlen(u->before), after = strlen(u->after), sign = c.size && *c.text == '-';
    if (!(before + after) || c.size >= LONGEST_DRESSED || c.size <= sign + before + after ||
        memcmp(c.text + sign, u->before, before) != 0 ||
        memcmp(c.text + c.size - after, u->after, after) != 0)
        return c;
    space[0] = '-';
    size_t size = c.size - sign - before - after;
    return (cell){space, sign + pith_copy_text(space + sign, c.text + sign + before, size, false),
                  false};
}
