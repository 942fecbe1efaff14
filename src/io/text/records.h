/* Cuts text into rows and cells. A line ends with LF, CRLF or CR. */
#ifndef PITH_IO_RECORDS_H
#define PITH_IO_RECORDS_H

#include "io/source/source.h"
#include "io/text/cell.h"

#include <inttypes.h>

typedef struct position {
    size_t at;
    uint64_t lines; /* that end before it */
    bool after_cr;  /* a line feed here belongs to the line before */
} position;

typedef struct records {
    source *in;
    char delimiter;      /* ' ' for runs of spaces and tabs; '\n' for a single column */
    unsigned most_lines; /* that a quoted cell may add to its row */
    size_t limit;        /* reading seems to end at this place in the window; 0 for no such limit */
    bool keep_marks;     /* a comment's first cell includes its '#' */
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
    bool comment; /* it starts with "# ", "% " or "##" */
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

#endif
