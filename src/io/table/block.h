/* The block of data in a sample of lines. A figure is a number, a date or a time of day. */
#ifndef PITH_IO_BLOCK_H
#define PITH_IO_BLOCK_H

#include "io/table/table.h"

typedef struct block_column {
    uint64_t weights[CELL_KINDS];
    cell_kind kind; /* the heaviest: CELL_NUMBER, CELL_DATE or CELL_WORD */
} block_column;

typedef struct block {
    size_t width;
    block_column *columns; /* [width], to free() */
    size_t figure_columns; /* how many hold figures */
    size_t figures_end;    /* one past the last of those, or `width` */
    buffer space;          /* for a name */
} block;

/* A line that is not blank, seen against the block. */
typedef struct outline {
    position start, end;
    uint64_t line; /* 0: there is no such line */
    bool comment, after_blank, starts_with_letter, starts_with_hash, starts_quoted, starts_empty,
        spaced;
    size_t count, filled, used; /* cells; those that hold something; up to the last of those */
    size_t kinds[CELL_KINDS];   /* in the columns of figures, where any misfit counts as a word */
    size_t name_points;         /* 2 for a cell that could be a name, 1 if it starts as a number */
    size_t units, model_names;

    /* Its numbers in any column, as a series. */
    size_t series;
    double first, last;
    bool uneven, unordered; /* a step is not +1; the steps do not all go one way */
} outline;

/* Both read up to records.limit, and go back. */
pith_status pith_find_delimiter(table *t, size_t *width, pith_error *error);
pith_status pith_classify_columns(table *t, block *b, pith_error *error);

/* Of the present record, which was read from `start`. */
outline pith_outline_line(const table *t, block *b, position start);
/* A header's cell as a name: on one line, and without the apostrophe that guards a formula. */
const char *pith_name_in(cell c, buffer *space);

#endif
