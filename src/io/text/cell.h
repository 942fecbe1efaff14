/* The text of one cell of a table, and the number in it. Nothing here depends on the locale. */
#ifndef PITH_IO_CELL_H
#define PITH_IO_CELL_H

#include "io/text/number.h"
#include "schema/names.h"

#include <string.h>

/* Without its quotes and surrounding spaces. A byte that no number contains follows it. */
typedef struct cell {
    const char *text;
    size_t size;
    bool quoted;
} cell;

typedef enum cell_kind {
    CELL_WORD,
    CELL_NUMBER,
    CELL_DATE,    /* or a time: it starts like 2024-01, 31/01, 31.01. or 10:00 */
    CELL_MISSING, /* empty, NaN, NA and the like */
    CELL_KINDS
} cell_kind;

typedef struct reading {
    cell_kind kind;
    double value;   /* NaN unless it is a number */
    char point;     /* the decimal mark that it was read with, or 0 if that does not matter */
    bool either;    /* the other mark gives another number, as for 1.234 */
    pith_unit unit; /* of "$5", "($5)", "12%" or "3 kg" */
} reading;

/* Reads a number as people write one: with grouped digits, an accountant's minus or a unit, or as
 * true or false. Its decimal mark is `point` if that makes it a number, else the other. */
reading pith_read_cell(cell c, char point);

static inline bool is_letter(char c) { return (unsigned char)((c | 0x20) - 'a') < 26 || c & 0x80; }

/* Writes at most size + 1 bytes, NUL included, and returns the length. In `quoted` text a doubled
 * quote stands for one. */
size_t pith_copy_text(char *out, const char *text, size_t size, bool quoted);

/* Text that starts with one of these is a formula to a spreadsheet. */
#define FORMULA_STARTS "=+-@\t\r"

/* Without the apostrophe that guards a formula. */
static inline const char *unguarded(const char *text)
{
    return text + (text[0] == '\'' && text[1] && strchr(FORMULA_STARTS, text[1]));
}

#endif
