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
} block;

/* Both read up to records.limit, and go back. */
pith_status pith_find_delimiter(table *t, size_t *width, pith_error *error);
pith_status pith_classify_columns(table *t, block *b, pith_error *error);

#endif
