#include "io/text/cell.h"

#include <math.h>
#include <string.h>

enum { LONGEST_FORMATTED = 64 }; /* of a number with groups, brackets or a unit */

static const char missing_words[] = "nan -nan na n/a n.a. #n/a <na> null none nil missing unknown "
                                    "unavailable \\n ? - -- . \u2013 \u2014";

size_t pith_copy_text(char *out, const char *text, size_t size, bool quoted)
{
    if (!quoted && !memchr(text, '\0', size)) {
        *(char *)mempcpy(out, text, size) = '\0';
        return size;
    }
    size_t length = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i])
            out[length++] = text[i];
        i += quoted && text[i] == '"' && i + 1 < size && text[i + 1] == '"';
    }
    out[length] = '\0';
    return length;
}

/* Spellings of one mark, ending with NULL. */
static const char *const minuses[] = {"-", "\u2212", NULL};
static const char *const currencies[] = {"$", "\u20ac", "\u00a3", "\u00a5", NULL};
static const char *const blanks[] = {" ", "\u00a0", "\u202f", NULL};
static const char *const apostrophes[] = {"'", "\u2019", NULL};

/* Both move past the mark, if the text starts with it. */
static bool take(const char **text, char mark)
{
    bool found = **text == mark;
    *text += found;
    return found;
}

static bool take_any(const char **text, const char *const *marks)
{
    while (*marks && (**marks != **text || strncmp(*text, *marks, strlen(*marks)) != 0))
        marks++;
    *text += *marks ? strlen(*marks) : 0;
    return *marks;
}

/* Reads digits that may be grouped, as in 1,234,567.5 or India's 12,34,567. */
static bool read_grouped(const char *text, char point, double *value)
{
    static const char digits[] = "0123456789";
    char plain[LONGEST_FORMATTED], *out = plain, group = point == '.' ? ',' : '.';
    size_t first = strspn(text, digits), run = first, groups = 1;
    bool dotted = text[first] == '.';
    for (;; groups++) {
        out = mempcpy(out, text, run);
        text += run;
        bool comma = *text == ',';
        if (!take(&text, group) && !take_any(&text, blanks) && !take_any(&text, apostrophes))
            break;
        run = strspn(text, digits);
        if (run != 3 && (run != 2 || !comma))
            return false;
    }
    memcpy(out, text, strlen(text) + 1);
    bool address = dotted && groups == 4 && !*text; /* 192.168.100.200 */
    if (groups > 1 && (first < 1 || first > 3 || *plain == '0' || run != 3 || address))
        return false;
    const char *end = is_digit(*plain) || *plain == point ? scan_number(plain, point, value) : NULL;
    return end && !*end;
}

/* Takes a sign and a unit off both ends, as of "($5)", "$ -5", "5-" or "5 kg". Returns the digits,
 * which it ends in place, or NULL. The accountant's "$ -" has the digits "0". */
static const char *take_affixes(char *cell_text, bool *negative, pith_unit *unit)
{
    const char *start = cell_text, *currency = NULL;
    char *end = cell_text + strlen(cell_text);
    bool signed_yet = false, bracketed = false;
    for (const char *mark = start; start < end; mark = start) {
        if (!currency && take_any(&start, currencies)) {
            currency = memcpy(unit->before, mark, (size_t)(start - mark));
        } else if (!signed_yet && (take_any(&start, minuses) || take(&start, '+') ||
                                   (bracketed = end[-1] == ')' && take(&start, '(')))) {
            signed_yet = true;
            *negative = *mark != '+';
        } else {
            break;
        }
        size_t spaces = strspn(start, " ");
        start += currency || is_digit(start[spaces]) ? spaces : 0;
    }
    if (bracketed || (!signed_yet && (*negative = end[-1] == '-')))
        *--end = '\0';
    char *digits_end = end;
    while (digits_end > start && !is_digit(digits_end[-1]))
        digits_end--;
    digits_end += digits_end + 1 == end && strchr(".,", *digits_end);
    const char *suffix = digits_end;
    while (take_any(&suffix, blanks))
        continue;
    /* Letters that touch the digits make a code or a file's name, as in 12B and 1.png. */
    bool apart = !*suffix || suffix > digits_end || *suffix == '%' || *suffix & 0x80;
    if (!apart || strlen(suffix) >= sizeof unit->after)
        return NULL;
    memcpy(unit->after, suffix, strlen(suffix));
    *digits_end = '\0';
    if (digits_end > start)
        return start;
    suffix = unit->after;
    bool zero = *negative && !bracketed && (currency || take_any(&suffix, currencies)) && !*suffix;
    *negative = false;
    return zero ? "0" : NULL;
}

/* Its decimal mark is `point` if that makes it a number, else the other. */
static bool read_formatted(cell c, char point, reading *got)
{
    char text[LONGEST_FORMATTED], other = point == '.' ? ',' : '.';
    if (c.size >= sizeof text || pith_copy_text(text, c.text, c.size, false) < c.size)
        return false;
    bool negative = false;
    const char *digits = take_affixes(text, &negative, &got->unit);
    if (!digits)
        return false;
    double second = 0;
    bool own = read_grouped(digits, point, &got->value), marked = strpbrk(digits, ".,");
    bool others = marked && read_grouped(digits, other, &second);
    got->value = (own ? got->value : second) * (negative ? -1 : 1);
    got->point = !marked ? 0 : own ? point : other;
    got->either = own && others;
    return own || others;
}

reading pith_read_cell(cell c, char point)
{
    reading got = {.kind = CELL_NUMBER};
    const char *end = c.size ? scan_number(c.text, NO_POINT, &got.value) : NULL;
    if (end && end == c.text + c.size)
        return got;
    if (end && (*end == '.' || *end == ',') &&
        scan_number(c.text, *end, &got.value) == c.text + c.size) {
        /* The mark could be for thousands in 1.234, but not in 0.234, 1234.567 or 1.23. */
        const char *first = c.text + (*c.text == '-' || *c.text == '+');
        got.point = *end;
        got.either = end - first <= 3 && *first != '0' && is_digit(end[1]) && is_digit(end[2]) &&
                     is_digit(end[3]) && (end + 4 == c.text + c.size || !is_digit(end[4]));
        if (!got.either || got.point == point)
            return got;
    }
    if (!end && (!c.size || pith_is_among(c.text, c.size, missing_words)))
        return (reading){.kind = CELL_MISSING, .value = NAN};
    if (!end && pith_is_among(c.text, c.size, "true false"))
        return (reading){.kind = CELL_NUMBER, .value = c.size == strlen("true")};
    if (!end && pith_is_among(c.text, c.size, "inf +inf -inf infinity +infinity -infinity"))
        return (reading){.kind = CELL_NUMBER, .value = *c.text == '-' ? -INFINITY : INFINITY};
    if ((!is_letter(*c.text) || *c.text & 0x80) && read_formatted(c, point, &got))
        return got;
    const char *after = scan_digits(c.text, &(uint64_t){0});
    size_t digits = (size_t)(after - c.text);
    bool date = digits && digits <= 4 && digits + 1 < c.size && strchr("-/.:", *after) &&
                is_digit(after[1]);
    return (reading){.kind = date ? CELL_DATE : CELL_WORD, .value = NAN};
}
