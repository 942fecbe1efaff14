#include "io/text/cell.h"

#include "base/sizes.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_FORMATTED = 64 }; /* of a number with groups, brackets or a unit */

static const char missing_words[] = "nan -nan na n/a n.a. #n/a <na> null none nil missing unknown "
                                    "unavailable \\N ? - -- . \u2013 \u2014";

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

static bool read_formatted(const char original[static LONGEST_FORMATTED], char point, double *value)
{
    char space[LONGEST_FORMATTED];
    bool negative;
    char *text = unsign(memcpy(space, original, sizeof space), &negative);
    bool plain = (is_digit(*text) || *text == point) && ungroup(text, point);
    const char *end = plain ? scan_number(text, point, value) : NULL;
    bool infinite = !plain && pith_word_among(text, strlen(text), "inf infinity");
    *value = (infinite ? INFINITY : *value) * (negative ? -1 : 1);
    return infinite || (end && !*end);
}

/* Takes a unit off the text, in place. The accountant's "$ -" becomes "0". */
static void take_unit(char *space, pith_unit *unit)
{
    static const char *const currencies[] = {"$", "\u20ac", "\u00a3", "\u00a5"};
    static const char *const signs[] = {"-", "\u2212", "+", "("};
    static const char *const blanks[] = {" ", "\u00a0", "\u202f"};
    size_t size = strlen(space);
    size_t sign = starting_mark(space, signs, COUNT_OF(signs));
    size_t before = starting_mark(space + sign, currencies, COUNT_OF(currencies));
    char *start = space + sign + before, *end = space + size;
    start += strspn(start, " ");
    bool closed = size && end[-1] == ')' && (*space == '(' || *start == '(');
    char *after = (end -= closed);
    while (after > start && !is_digit(after[-1]))
        after--;
    bool zero = after == start && (*start == '-' || (*space == '-' && !before));
    if (after == start && !zero)
        return;
    char *number_end = after += zero && *start == '-';
    for (size_t blank; (blank = starting_mark(after, blanks, COUNT_OF(blanks)));)
        after += blank;
    size_t suffix = (size_t)(end - after);
    /* Letters that touch the digits make a code or a file's name, as in 12B and 1.png. */
    bool apart = after > number_end || *after == '%' || *after & 0x80;
    if (zero && suffix)
        apart = suffix == starting_mark(after, currencies, COUNT_OF(currencies));
    if (suffix >= sizeof unit->after || (suffix ? !apart : !before))
        return;
    memcpy(unit->before, space + sign, before);
    memcpy(unit->after, after, suffix);
    size = zero ? 0 : sign + (size_t)(number_end - start);
    if (!zero)
        memmove(space + sign, start, size - sign);
    space[size] = zero ? '0' : ')';
    space[size + (zero || closed)] = '\0';
}

reading pith_read_cell(cell c, char point)
{
    reading got = {.kind = CELL_NUMBER};
    const char *end = c.size ? scan_number(c.text, NO_POINT, &got.value) : NULL;
    if (end && end == c.text + c.size)
        return got;
    /* A mark can only be for thousands before a group of three digits. */
    if (end && (*end == '.' || *end == ',') && strspn(end + 1, "0123456789") != 3 &&
        scan_number(c.text, *end, &got.value) == c.text + c.size) {
        got.point = *end;
        return got;
    }
    if (!c.size || (!end && pith_word_among(c.text, c.size, missing_words)))
        return (reading){.kind = CELL_MISSING, .value = NAN};
    if (!end && pith_word_among(c.text, c.size, "true false"))
        return (reading){.kind = CELL_NUMBER, .value = c.size == strlen("true")};
    char text[LONGEST_FORMATTED] = "", other = point == '.' ? ',' : '.';
    if (c.size < sizeof text && pith_copy_text(text, c.text, c.size, false) == c.size) {
        take_unit(text, &got.unit);
        double second = 0;
        bool own = read_formatted(text, point, &got.value), marked = strpbrk(text, ".,");
        bool others = marked && read_formatted(text, other, &second);
        got.value = own ? got.value : second;
        got.point = !marked ? 0 : own ? point : other;
        got.either = own && others;
        if (own || others)
            return got;
    }
    size_t digits = strspn(c.text, "0123456789");
    bool date = digits && digits <= 4 && digits + 1 < c.size && strchr("-/.:", c.text[digits]) &&
                is_digit(c.text[digits + 1]);
    return (reading){.kind = date ? CELL_DATE : CELL_WORD, .value = NAN};
}
