/* The centres of a table's clusters, by online k-means. A VAE spreads its density smoothly, and so
 * finds the gaps between clusters ordinary; a score adds the distance to the nearest centre. */
#ifndef PITH_MODEL_CENTRES_H
#define PITH_MODEL_CENTRES_H

#include "graph/draft.h"
#include "graph/pass.h"

/* An operation that only holds them. It becomes the graph's `centres`. */
void pith_add_centres(pith_draft *d);

/* After a training step's forward pass: moves them towards some of its rows. */
void pith_move_centres(const pith_pass *pass);

/* What a row of scaled values[features] costs, in nats. Unless NULL, costs[features] gains each
 * cell's part. */
double pith_centre_cost(const pith_pass *pass, const float *values, float *costs);

#endif
