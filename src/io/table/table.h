/* Tables in text. table.c takes one through these steps:
 *
 *   block.c    finds the delimiter and the columns of numbers, and sees a line against them
 *   layout.c   finds the first row and the names; docs/data.md states the rule
 *   columns.c  describes the columns to the core, whose schema gives each its role
 *   rows.c     reads each row, once
 *
 * All but the last look ahead while the source holds its bytes, and go back. */
#ifndef PITH_IO_TABLE_H
#define PITH_IO_TABLE_H

#include "io/dataset/request.h"
#include "io/text/records.h"

#define WAY_OUT "say where the table starts with --header-line N or --skip-lines N"

enum {
    SMALL_TABLE = 20, /* fewer rows than this can be part of a preamble or a trailer */
    LIVE_ROWS = 3     /* that a stream may take to make sense */
};

/* The block of data in a sample of lines. A figure is a number, a date or a time of day. */
typedef struct block {
    size_t width;          /* cells in most rows */
    cell_kind *kinds;      /* [width]: CELL_NUMBER, CELL_DATE or CELL_WORD */
    size_t figure_columns; /* how many hold figures */
    size_t figures_end;    /* one past the last of those, or `width` */
    buffer space;          /* for a name */
} block;

/* A line that is not blank, seen against the block. */
typedef struct outline {
    position start;
    uint64_t line;
    char initial; /* of its first cell; 0 if that is empty */
    bool comment, after_blank, starts_quoted;
    bool several_words;         /* in its first cell */
    size_t count, filled, used; /* cells; those that hold something; up to the last of those */
    size_t numbers, dates, missing, words; /* in the columns of figures; any misfit is a word */
    size_t name_points; /* 2 for a cell that could be a name, 1 if it starts as a number */
    size_t units, model_names;

    bool row_width;  /* it has as many cells as a row needs */
    bool whole;      /* and numbers, and no misfit */
    bool like_row;   /* a row, perhaps with a fault or without numbers */
    bool may_be_row; /* that, or anything else that could be a row if it stands below the header */
    bool fits;       /* it could name the columns */

    /* Its numbers in any column, as a series. */
    size_t series;
    double first, last;
    bool uneven, unordered; /* a step is not +1; the steps do not all go one way */
} outline;

typedef struct layout {
    size_t width;       /* columns, with any that only the header has */
    name_set names;     /* [width], "" for none; empty without a header */
    buffer header;      /* its text, for knowing it when it comes again */
    position body, end; /* of the first row, and of the sample */
    size_t lines, rows; /* in the sample */
    bool certain;       /* the rows are not the settings in a preamble */
} layout;

typedef struct line_tally {
    size_t count;
    uint64_t first;
} line_tally;

typedef struct table {
    records records;
    const read_request *request;
    dataset *set;
    bool live;    /* a stream: look no further ahead than what has arrived */
    position top; /* of the line that --header-line names, else of the sample */

    block block;
    layout layout;
    buffer head;                     /* the text above the first row */
    char point;                      /* the decimal mark, or 0 while there is none */
    bool point_shown;                /* by a number or the user, not just assumed */
    size_t fewest_cells, most_cells; /* in a whole row */
    ptrdiff_t label;                 /* its place among the carried columns, or -1 */

    double *row;               /* [set->width] */
    cell *carried;             /* [set->carried.count] */
    line_tally empty, skipped; /* rows with nothing in them; lines that are not rows */
    uint64_t last_break;       /* the last line that was blank or part of the preamble */
} table;

typedef enum line_kind {
    LINE_NONE,   /* the input has ended */
    LINE_ROW,    /* with PITH_BAD_DATA: a row with a fault */
    LINE_PASSED, /* blank, a comment, or a line of the preamble again */
    LINE_HEADER,
    LINE_NOTE /* only with PITH_BAD_DATA: unlike a row, so it may start a trailer */
} line_kind;

pith_status pith_read_csv(source *in, const read_request *request, dataset *set, pith_error *error);
/* Stands before the first row. Close the table even if this fails. */
pith_status pith_table_open(table *t, pith_error *error);
void pith_table_close(table *t);

/* Both look as far as records.limit. The first also sets the delimiter, and goes back. */
pith_status pith_find_block(table *t, pith_error *error);
pith_status pith_find_layout(table *t, pith_error *error);
/* Makes set->schema. */
pith_status pith_describe_columns(table *t, pith_error *error);

/* Of the present record, which was read from `start`. */
outline pith_outline_line(table *t, position start);
/* A header's cell as a name: on one line, and without the apostrophe that guards a formula. */
const char *pith_name_in(cell c, buffer *space);
/* With the user's words for a missing cell, and the likeliest decimal mark. */
reading pith_table_cell(const table *t, cell c);
/* Whether the present record is the header again, as in files joined end to end. */
bool pith_repeats_header(const table *t);
/* Reads a line, and adds it to the dataset if it is a row without a fault. */
pith_status pith_table_read(table *t, line_kind *kind, pith_error *error);
/* After reading rows: fills in their categories, which are NaN until then. */
pith_status pith_number_categories(dataset *set, pith_error *error);
/* Gives notice of the empty rows and skipped lines since it was last called. */
void pith_table_report(table *t);

static inline void tally_lines(line_tally *tally, size_t count, uint64_t first)
{
    tally->first = tally->count && tally->first < first ? tally->first : first;
    tally->count += count;
}

#endif
