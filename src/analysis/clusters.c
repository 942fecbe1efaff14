/* The mixture's start: k-means++ seeding (Arthur and Vassilvitskii 2007) and a few Lloyd rounds. */
#include "analysis/mixture.h"
#include "analysis/random.h"

#include <string.h>

enum { ROUNDS = 10 };

typedef struct clustering {
    point_set points;
    double *centres;   /* [clusters][dimensions] */
    span tried;        /* the centres that a pass offers to each row */
    size_t *nearest;   /* [rows] */
    double *distances; /* [rows], squared, to the nearest */
} clustering;

static void assign_rows(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const clustering *c = context;
    size_t d = c->points.dimensions;
    span rows = task_rows(task, c->points.rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        for (size_t k = c->tried.first; k < c->tried.first + c->tried.count; k++) {
            double distance = point_distance(point_at(c->points, row), c->centres + k * d, d);
            if (k == 0 || distance < c->distances[row]) {
                c->distances[row] = distance;
                c->nearest[row] = k;
            }
        }
}

static pith_status assign(analysis_workspace *workspace, clustering *c, span tried)
{
    c->tried = tried;
    return pith_workspace_for(workspace, div_up(c->points.rows, TASK_ROWS),
                              TASK_ROWS * tried.count * c->points.dimensions, assign_rows, c);
}

/* Counts the row into a centre's running mean; the first member replaces the centre. */
static void add_member(const clustering *c, size_t cluster, size_t row, size_t members)
{
    double *centre = c->centres + cluster * c->points.dimensions;
    for (size_t i = 0; i < c->points.dimensions; i++)
        centre[i] += (point_at(c->points, row)[i] - centre[i]) / (double)members;
}

pith_status pith_find_clusters(analysis_workspace *workspace, point_set points, size_t clusters,
                               double *shares)
{
    clustering c = {.points = points};
    c.centres = pool_take(&workspace->pool, clusters, points.dimensions * sizeof *c.centres);
    c.nearest = pool_take(&workspace->pool, points.rows, sizeof *c.nearest);
    c.distances = pool_take(&workspace->pool, points.rows, sizeof *c.distances);
    size_t *members = pool_take(&workspace->pool, clusters, sizeof *members);
    PITH_TRY(workspace_check(workspace));

    random_source random = {workspace->options.seed, RANDOM_CLUSTERS, 0};
    for (size_t k = 0; k < clusters; k++) {
        size_t row = k ? pith_draw_weighted(&random, c.distances, points.rows)
                       : pith_draw_below(&random, points.rows);
        add_member(&c, k, row, 1);
        PITH_TRY(assign(workspace, &c, (span){k, 1}));
    }
    for (int round = 0; round < ROUNDS; round++) {
        memset(members, 0, clusters * sizeof *members);
        for (size_t row = 0; row < points.rows; row++)
            add_member(&c, c.nearest[row], row, ++members[c.nearest[row]]);
        PITH_TRY(assign(workspace, &c, (span){0, clusters}));
    }
    for (size_t k = 0; k < clusters; k++)
        for (size_t row = 0; row < points.rows; row++)
            shares[k * points.rows + row] = c.nearest[row] == k;
    return PITH_OK;
}
