/* The text of one cell of a table, and the number in it. Nothing here depends on the locale. */
#ifndef PITH_IO_CELL_H
#define PITH_IO_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Without its quotes and surrounding spaces. A byte that no number contains follows it. */
typedef struct cell {
    const char *text;
    size_t size;
    bool quoted;
} cell;

typedef enum cell_kind {
    CELL_MISSING, /* empty, NaN, NA and the like; its value is NaN */
    CELL_NUMBER,
    CELL_WORD
} cell_kind;

/* Reads a number as people write one: with `point` as its decimal mark, and perhaps with grouped
 * digits, an accountant's minus, or as true or false. */
cell_kind pith_read_cell(cell c, char point, double *value);

/* What a cell says of its file's decimal mark. */
typedef enum mark_evidence {
    MARK_NONE,  /* no number, or the same one either way */
    MARK_POINT, /* 1.5 */
    MARK_COMMA, /* 1,5 */
    MARK_EITHER /* 1.234 or 1,234: two different numbers */
} mark_evidence;

/* Reads the cell with whichever mark makes it a number, the point if both do. */
cell_kind pith_read_any_cell(cell c, double *value, mark_evidence *evidence);

enum { UNIT_BYTES = 12 };

/* What stands beside each number of a column, as in "$5", "12%" or "3 kg". */
typedef struct cell_unit {
    char before[UNIT_BYTES], after[UNIT_BYTES];
} cell_unit;

/* False if the cell has no such form. */
bool pith_find_unit(cell c, cell_unit *found);
/* The cell without that unit, in `space` if it had it. */
cell pith_strip_unit(cell c, const cell_unit *u, char space[static 64]);

/* Whether the text is one of the space-separated `words`, in any case. */
bool pith_word_among(const char *text, size_t size, const char *words);

/* Writes at most size + 1 bytes, NUL included, and returns the length. In `quoted` text a doubled
 * quote stands for one. */
size_t pith_copy_text(char *out, const char *text, size_t size, bool quoted);

/* Text that starts with one of these is a formula to a spreadsheet. */
#define FORMULA_STARTS "=+-@\t\r"

enum { LONGEST_NUMBER = 16 };

/* Writes just enough digits to read back as `value`, without a NUL, and returns their count. */
size_t pith_format_number(float value, char out[static LONGEST_NUMBER]);

/* value * 10^exponent, within a few units in the last place of a double. */
double pith_scale_by_ten(double value, int exponent);
/* The slow half of scan_number: more digits than 64 bits hold. */
double pith_long_mantissa(const char *digits, const char *end, int *exponent);

static inline bool is_digit(char c) { return (unsigned char)(c - '0') < 10; }

static inline const char *scan_digits(const char *text, uint64_t *value)
{
    for (; is_digit(*text); text++)
        *value = *value * 10 + (uint64_t)(*text - '0');
    return text;
}

enum { NO_POINT = 256 }; /* equals no byte, so that only whole numbers are read */

/* Reads [sign] digits [point digits] [exponent], and returns its end; or NULL if there is none. */
static inline const char *scan_number(const char *text, int point, double *value)
{
    bool negative = *text == '-';
    const char *first = text + (negative | (*text == '+'));
    uint64_t mantissa = 0;
    text = scan_digits(first, &mantissa);
    ptrdiff_t digits = text - first;
    int exponent = 0;
    if (*text == point) {
        const char *fraction = text + 1;
        text = scan_digits(fraction, &mantissa);
        exponent = (int)(fraction - text);
        digits -= exponent;
    }
    if (!digits)
        return NULL;
    double size =
        digits <= 18 ? (double)(int64_t)mantissa : pith_long_mantissa(first, text, &exponent);
    if ((*text | 0x20) == 'e') {
        const char *power_digits = text + 1 + (text[1] == '-' || text[1] == '+');
        uint64_t power = 0;
        const char *end = scan_digits(power_digits, &power);
        if (end == power_digits || end - power_digits > 4)
            return NULL;
        exponent += text[1] == '-' ? -(int)power : (int)power;
        text = end;
    }
    if (exponent)
        size = pith_scale_by_ten(size, exponent);
    static const double signs[] = {1, -1}; /* a branch here would be mispredicted half the time */
    *value = size * signs[negative];
    return text;
}

#endif
