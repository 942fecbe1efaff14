/* How well codes separate labels: leave-one-out voting among nearest neighbours. */
#include "analysis/neighbours.h"

enum { MAX_VOTERS = 256 };

typedef struct vote {
    point_set points;
    const int32_t *labels;
    size_t voters;
    double accuracy;
} vote;

static int32_t winner(const vote *v, const neighbour *nearest)
{
    size_t most = 0;
    int32_t best = 0;
    for (size_t i = 0; i < v->voters; i++) {
        size_t votes = 0;
        for (size_t j = i; j < v->voters; j++)
            votes += v->labels[nearest[j].row] == v->labels[nearest[i].row];
        if (votes > most) {
            most = votes;
            best = v->labels[nearest[i].row];
        }
    }
    return best;
}

static pith_status count_votes(analysis_workspace *workspace, void *context)
{
    vote *v = context;
    neighbour *found = pool_take(&workspace->pool, v->points.rows, v->voters * sizeof *found);
    PITH_TRY(workspace_check(workspace));
    PITH_TRY(pith_find_neighbours(workspace, v->points, v->voters, found));
    size_t right = 0;
    for (size_t row = 0; row < v->points.rows; row++)
        right += winner(v, found + row * v->voters) == v->labels[row];
    v->accuracy = (double)right / (double)v->points.rows;
    return PITH_OK;
}

pith_status pith_neighbour_accuracy(const float *points, const int32_t *labels, size_t rows,
                                    size_t dimensions, size_t neighbours,
                                    const pith_analysis_options *options, double *accuracy,
                                    pith_error *error)
{
    vote v = {{points, rows, dimensions}, labels, min_size(neighbours, rows - 1), 0};
    PITH_TRY(pith_points_check(v.points, error));
    if (!labels || rows < 2)
        return PITH_FAIL(error, PITH_INVALID, "a vote needs at least two labelled rows");
    if (neighbours == 0 || neighbours > MAX_VOTERS)
        return PITH_FAIL(error, PITH_INVALID, "neighbours is %zu; it takes 1 to %d", neighbours,
                         MAX_VOTERS);
    PITH_TRY(pith_workspace_run(options, rows, count_votes, &v, error));
    *accuracy = v.accuracy;
    return PITH_OK;
}
