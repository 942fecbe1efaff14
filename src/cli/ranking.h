/* How well scores tell the rows that labels call anomalies from the normal ones. */
#ifndef PITH_CLI_RANKING_H
#define PITH_CLI_RANKING_H

#include "cli/job.h"

/* Keeps the last `capacity` labelled rows. */
typedef struct ranking {
    const char *normal; /* --normal, or NULL */
    float *scores;
    int32_t *anomalous;
    size_t capacity;
    uint64_t seen;
    bool unclear; /* a label is neither plainly normal nor plainly not */
} ranking;

pith_status ranking_start(cli_job *job, size_t capacity, ranking *ranks);
void ranking_add(ranking *ranks, const char *label, float score);

/* ROC AUC and average precision on standard error, or why there are none. */
pith_status ranking_report(cli_job *job, const ranking *ranks);

#endif
