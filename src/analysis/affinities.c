#include "analysis/affinities.h"

#include "analysis/neighbours.h"

#include <math.h>

enum { NEIGHBOURS_PER_PERPLEXITY = 3, SEARCH_STEPS = 60 };
#define ENTROPY_TOLERANCE 1e-4

typedef struct calibration {
    const pith_kernels *kernels;
    neighbour *found; /* [rows][count]; each distance becomes a probability */
    size_t rows, count;
    double entropy;
    float *scratch; /* [threads][count] */
} calibration;

/* Finds by bisection the Gaussian under which the row's neighbours have the wanted entropy. */
static void calibrate_row(const calibration *c, neighbour *row, float *weights)
{
    double nearest = row[0].distance, range = row[c->count - 1].distance - nearest;
    double low = 0, high = INFINITY, precision = range > 0 ? 4 / range : 0, total = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        for (size_t i = 0; i < c->count; i++)
            weights[i] = (float)((nearest - row[i].distance) * precision);
        c->kernels->exp(weights, weights, c->count);
        double spread = total = 0;
        for (size_t i = 0; i < c->count; i++) {
            total += weights[i];
            spread += weights[i] * (row[i].distance - nearest);
        }
        double excess = log(total) + precision * spread / total - c->entropy;
        if (fabs(excess) < ENTROPY_TOLERANCE || spread == 0)
            break;
        *(excess > 0 ? &low : &high) = precision;
        precision = isinf(high) ? 2 * low : (low + high) / 2;
    }
    for (size_t i = 0; i < c->count; i++)
        row[i].distance = (float)(weights[i] / (2 * total * (double)c->rows));
}

static void calibrate_rows(void *context, size_t task, unsigned worker)
{
    const calibration *c = context;
    span rows = task_rows(task, c->rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        calibrate_row(c, c->found + row * c->count, c->scratch + worker * c->count);
}

/* Enters each pair under both of its rows. */
static void scatter(const calibration *c, affinities *a)
{
    size_t pairs = c->rows * c->count;
    for (size_t i = 0; i < pairs; i++)
        a->starts[c->found[i].row]++;
    for (size_t row = 0, end = 0; row < c->rows; row++)
        a->starts[row] = end += a->starts[row] + c->count;
    a->starts[c->rows] = 2 * pairs;
    for (size_t i = 0; i < pairs; i++) {
        const uint32_t ends[2] = {(uint32_t)(i / c->count), c->found[i].row};
        for (size_t side = 0; side < 2; side++) {
            size_t place = --a->starts[ends[side]];
            a->others[place] = ends[1 - side];
            a->weights[place] = c->found[i].distance;
        }
    }
}

/* Rows that chose each other stand twice in a row: adds them up. `seen` is [rows] and zeroed. */
static void merge_mutual(affinities *a, size_t rows, size_t *seen)
{
    size_t kept = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t first = a->starts[row];
        a->starts[row] = kept;
        for (size_t i = first; i < a->starts[row + 1]; i++) {
            uint32_t other = a->others[i];
            if (seen[other] > a->starts[row]) {
                a->weights[seen[other] - 1] += a->weights[i];
            } else {
                a->others[kept] = other;
                a->weights[kept] = a->weights[i];
                seen[other] = ++kept;
            }
        }
    }
    a->starts[rows] = kept;
}

pith_status pith_find_affinities(analysis_workspace *workspace, point_set points, double perplexity,
                                 affinities *result)
{
    size_t rows = points.rows;
    perplexity = fmax(1, fmin(perplexity, (double)(rows - 1) / NEIGHBOURS_PER_PERPLEXITY));
    size_t count = min_size((size_t)(NEIGHBOURS_PER_PERPLEXITY * perplexity + 0.5), rows - 1);
    memory_pool *pool = &workspace->pool;
    calibration c = {workspace->kernels, NULL, rows, count, log(perplexity), NULL};
    c.found = pool_take(pool, rows, count * sizeof *c.found);
    c.scratch = pool_take(pool, workspace->team.size, count * sizeof *c.scratch);
    result->starts = pool_take(pool, rows + 1, sizeof *result->starts);
    size_t links = add_sizes(mul_sizes(rows, 2 * count), PITH_LINKS_AHEAD);
    result->others = pool_take(pool, links, sizeof *result->others);
    result->weights = pool_take(pool, links, sizeof *result->weights);
    size_t *seen = pool_take(pool, rows, sizeof *seen);
    PITH_TRY(workspace_check(workspace));

    PITH_TRY(pith_find_neighbours(workspace, points, count, c.found));
    PITH_TRY(pith_workspace_for(workspace, div_up(rows, TASK_ROWS),
                                count * TASK_ROWS * SEARCH_STEPS, calibrate_rows, &c));
    scatter(&c, result);
    merge_mutual(result, rows, seen);
    return PITH_OK;
}
