/* The lines that `score` prints, as CSV or JSON. */
#ifndef PITH_CLI_VERDICT_H
#define PITH_CLI_VERDICT_H

#include "cli/job.h"

typedef struct verdict {
    const pith_dataset *set;
    size_t index; /* in `set` */
    uint64_t row; /* in the whole input, from 0; a window has its last row's */
    float score;  /* NaN for a row with nothing in it */
    bool judged, anomaly;
    const pith_contribution *top;
    size_t top_count;
} verdict;

/* The name of the row's label, or NULL. */
const char *label_of(const pith_dataset *set, size_t index);

/* `top` is the most features that a line can name. JSON has no header. */
void print_verdict_header(const cli_job *job, const pith_dataset *set, size_t top);
void print_verdict(const cli_job *job, const verdict *v, size_t top);

#endif
