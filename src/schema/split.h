/* Which rows train, and which are held out for validation and for the anomaly threshold. */
#ifndef PITH_SCHEMA_SPLIT_H
#define PITH_SCHEMA_SPLIT_H

#include "kernels/permutation.h"
#include "pith/pith.h"

/* Scoring a row costs as much as training on several, so a threshold for 1% false alarms takes at
 * most this many. Its rate is then within about 10% of the one asked for; for images, whose rows
 * cost far more, 30%. */
enum { PITH_THRESHOLD_TABLE_ROWS = 10000, PITH_THRESHOLD_IMAGES = 1000 };

/* Position p is row pith_permute(&order, p) of `data`. The first `training` positions train, and
 * the `held_out` after them are held out. */
typedef struct pith_row_split {
    pith_data data;
    pith_permutation order;
    size_t training, held_out;

    size_t distinct;  /* rows, not counting copies and those left out as anomalies */
    size_t anomalies; /* left out, because their labels call them so */
    size_t *select;   /* data.select, if the split allocated it */
} pith_row_split;

/* The split of rows that are all normal and all different. Its `data` is empty. */
pith_row_split pith_split_positions(const pith_config *config, size_t rows);

/* A held-out row has no copy among the training rows, and is not labelled as an anomaly. Allocates
 * only where the data has such rows; else the result is that of pith_split_positions. */
pith_status pith_split_rows(const pith_config *config, const pith_data *data, pith_row_split *split,
                            pith_error *error);
void pith_split_free(pith_row_split *split);

/* Lists, in rows[data->rows], the stored rows of `data` that a threshold may rest on: those not
 * labelled as anomalies and, unless `training` is NULL, not copies of its rows. */
pith_status pith_list_normal_rows(const pith_config *config, const pith_data *data,
                                  const pith_data *training, size_t *rows, size_t *count,
                                  pith_error *error);

#endif
