/* The nearest neighbours of every point in a set. */
#ifndef PITH_ANALYSIS_NEIGHBOURS_H
#define PITH_ANALYSIS_NEIGHBOURS_H

#include "analysis/points.h"
#include "analysis/workspace.h"

#define PITH_EXACT_NEIGHBOURS 16384 /* up to this many rows, the search misses none */

typedef struct neighbour {
    float distance; /* squared, with the points scaled to lie within -1 and 1 */
    uint32_t row;
} neighbour;

/* found[rows][count]: each row's nearest other rows, nearest first. Needs 0 < count < rows. Ties
 * are broken by the seed, not by the order of the rows. */
pith_status pith_find_neighbours(analysis_workspace *workspace, point_set points, size_t count,
                                 neighbour *found);

#endif
