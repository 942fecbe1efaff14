/* Tables in text. csv_table.c takes one through these steps, each in its own file:
 *
 *   csv_delimiter  finds the delimiter and the width
 *   csv_layout     finds the header and the first row of data
 *   csv_profile    sums up each column's first rows, and judges what it is
 *   csv_columns    gives each column its role, from that, the options and the model
 *   csv_rows       reads each row, once
 *
 * All but the last look ahead while the source holds its bytes, and go back. csv_records.c cuts the
 * bytes into rows and cells for them. */
#ifndef PITH_IO_CSV_H
#define PITH_IO_CSV_H

#include "io/dataset/labels.h"
#include "io/table/cell.h"

#include <inttypes.h>

/* ---- Records ---- */

typedef struct position {
    size_t at;
    uint64_t lines; /* that end before it */
    bool after_cr;  /* a line feed here belongs to the line before */
} position;

typedef struct records {
    source *in;
    char delimiter;      /* ' ' for runs of spaces and tabs; '\n' for a single column */
    unsigned most_lines; /* that a quoted cell may add to its row */
    uint64_t last_line;  /* reading seems to end after this line; 0 for no such limit */
    uint64_t lines;
    bool after_cr;

    /* The present record; valid until the next. */
    const char *text; /* NULL at the end */
    size_t size;
    uint64_t line;
    bool split; /* the fields below are set */
    buffer cells;
    size_t count;
    bool blank;   /* no cell holds anything */
    bool comment; /* it starts with '#' and a space, which its cells leave out */
} records;

/* Splits it only if it has quotes. After PITH_BAD_DATA, reading can go on with the next line. */
pith_status pith_next_record(records *r, pith_error *error);
pith_status pith_split_record(records *r, pith_error *error);
pith_status pith_next_cells(records *r, pith_error *error);
/* For looking ahead: the cells of the next record that is neither blank nor bad. */
pith_status pith_next_sample(records *r, pith_error *error);

static inline const cell *record_cells(const records *r) { return r->cells.bytes; }

/* Both need the source to hold its bytes. */
static inline position records_tell(const records *r)
{
    return (position){r->in->at, r->lines, r->after_cr};
}

static inline void records_seek(records *r, position place)
{
    r->in->at = place.at;
    r->lines = place.lines;
    r->after_cr = place.after_cr;
}

/* ---- Columns ---- */

typedef enum column_role {
    ROLE_FEATURE = 0,
    ROLE_UNUSED, /* unnamed and empty: what a delimiter at the end of each line makes */
    /* The rest are carried. */
    ROLE_LABEL,
    ROLE_INDEX,
    ROLE_ID,
    ROLE_TIME,
    ROLE_TEXT,
    ROLE_EMPTY,
    ROLE_IGNORED,
    ROLE_EXTRA /* not among those that the user or the model names */
} column_role;

typedef struct table_column {
    column_role role;
    size_t slot; /* of a feature, in its row */
    cell_unit unit;
    bool unnamed;
    bool asked_for; /* an option names it */
    bool doubtful;  /* its decimal mark could be one for thousands */
} table_column;

typedef struct table {
    records records;
    const read_request *request;
    dataset *set;
    bool live; /* a stream: look no further ahead than the first row */

    /* the layout */
    size_t width;
    bool has_header;
    position body;
    size_t rows_seen;      /* with numbers in them, while finding it */
    buffer header_text;    /* as the file has it, for knowing it when it comes again */
    table_column *columns; /* [width]; their names are set->header */

    char point;           /* the decimal mark, or 0 while no number has shown it */
    size_t fewest_cells;  /* in a whole row */
    ptrdiff_t label;      /* its place among the carried columns, or -1 */
    float *row;           /* [set->width] */
    cell *carried;        /* [set->carried.count] */
    size_t empty_rows;    /* with nothing in them */
    uint64_t first_empty; /* the line of one */
} table;

enum { LAYOUT_LINES = 200 }; /* the most that the layout is judged from */

/* These two look as far as records.last_line. */
pith_status pith_find_delimiter(table *t, pith_error *error);
pith_status pith_find_layout(table *t, pith_error *error);
/* Whether the present record is the header again, as in files joined end to end. */
bool pith_repeats_header(const table *t);
/* Sets each column's role and unit as its name and values suggest, and the decimal mark. */
pith_status pith_profile_columns(table *t, pith_error *error);
pith_status pith_choose_columns(table *t, pith_error *error);

/* Does all that, and stands before the first row. Close the table even if this fails. */
pith_status pith_table_open(table *t, pith_error *error);
/* Adds a row to the dataset, unless the line is one to skip or, leaving records.text NULL, there
 * is none. After PITH_BAD_DATA the dataset is as it was. */
pith_status pith_table_read(table *t, pith_error *error);
/* Reports the rows with nothing in them since it was last called. */
void pith_table_report_empty(table *t);
void pith_table_close(table *t);

pith_status pith_read_csv(source *in, const read_request *request, dataset *set, pith_error *error);

#endif
