/* The push of every point of a t-SNE map on every other, by a Barnes-Hut tree. */
#ifndef PITH_ANALYSIS_REPULSION_H
#define PITH_ANALYSIS_REPULSION_H

#include "analysis/workspace.h"

typedef struct repulsion repulsion;

/* Room for a map of `rows` points, from the workspace's pool: check the workspace afterwards. */
repulsion *pith_repulsion_create(analysis_workspace *workspace, size_t rows);

/* With q = 1 / (1 + |xy[i] - xy[j]|^2), writes pushes[i] = the sum over j of q^2 (xy[i] - xy[j]),
 * and returns the sum of q over all i != j. */
double pith_repel(repulsion *tree, const pith_place *xy, pith_place *pushes);

#endif
