/* t-SNE (van der Maaten and Hinton 2008): gradient descent with momentum and a gain per coordinate,
 * from a PCA start, first with the attraction exaggerated so that clusters form. The exaggeration
 * fades step by step, which keeps more neighbours than ending it at once. */
#include "analysis/affinities.h"
#include "analysis/pca.h"
#include "analysis/random.h"
#include "analysis/repulsion.h"

#include <math.h>
#include <string.h>

enum { EXAGGERATED_STEPS = 250, STEPS = 750, DEFAULT_PERPLEXITY = 30, MAX_PERPLEXITY = 1000 };
#define EXAGGERATION 12.0
#define MOMENTUM 0.8F
#define LONGEST_MOVE 5.0F
#define START_SPREAD 1e-4

typedef struct motion {
    float velocity, gain;
} motion;

typedef struct descent {
    point_set points;
    double perplexity;
    float *result;

    const pith_kernels *kernels;
    affinities affinities;
    pith_place *xy, *next, *pushes; /* [rows] */
    motion *motions;                /* [rows][2] */
    float pull_rate, push_rate;     /* of this step, with the learning rate */
} descent;

static float move(motion *m, float downhill)
{
    m->gain = (downhill > 0) == (m->velocity > 0) ? m->gain + 0.2F : m->gain * 0.8F + 0.01F;
    float velocity = MOMENTUM * m->velocity + m->gain * downhill;
    m->velocity = fabsf(velocity) < LONGEST_MOVE ? velocity : copysignf(LONGEST_MOVE, velocity);
    return m->velocity;
}

static void move_rows(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const descent *d = context;
    const affinities *a = &d->affinities;
    span rows = task_rows(task, d->points.rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        size_t first = a->starts[row];
        pith_place at = d->xy[row], push = d->pushes[row];
        pith_place pull = d->kernels->embedding.attract(
            d->xy, at, a->others + first, a->weights + first, a->starts[row + 1] - first);
        at.x += move(&d->motions[2 * row], d->push_rate * push.x - d->pull_rate * pull.x);
        at.y += move(&d->motions[2 * row + 1], d->push_rate * push.y - d->pull_rate * pull.y);
        d->next[row] = at;
    }
}

/* Centres the map, and shakes it by `noise`: points that coincide feel no force between them, and
 * would never part. */
static void centre_map(descent *d, double noise, random_source *random)
{
    size_t rows = d->points.rows;
    double x = 0, y = 0;
    for (size_t row = 0; row < rows; row++) {
        x += d->xy[row].x / (double)rows;
        y += d->xy[row].y / (double)rows;
    }
    for (size_t row = 0; row < rows; row++) {
        d->xy[row].x += (float)(noise * pith_draw_normal(random) - x);
        d->xy[row].y += (float)(noise * pith_draw_normal(random) - y);
    }
}

/* Takes the start from the principal components in `result`. False if all points are the same. */
static bool start_map(descent *d)
{
    size_t rows = d->points.rows;
    double variance = 0;
    for (size_t row = 0; row < rows; row++)
        variance += (double)d->result[2 * row] * d->result[2 * row] / (double)rows;
    double scale = START_SPREAD / sqrt(variance);
    for (size_t row = 0; variance > 0 && row < rows; row++)
        d->xy[row] = (pith_place){(float)(d->result[2 * row] * scale),
                                  (float)(d->result[2 * row + 1] * scale)};
    return variance > 0;
}

static pith_status descend(analysis_workspace *workspace, void *context)
{
    descent *d = context;
    size_t rows = d->points.rows;
    d->kernels = workspace->kernels;
    d->xy = pool_take(&workspace->pool, rows, sizeof *d->xy);
    d->next = pool_take(&workspace->pool, rows, sizeof *d->next);
    d->pushes = pool_take(&workspace->pool, rows, sizeof *d->pushes);
    d->motions = pool_take(&workspace->pool, 2 * rows, sizeof *d->motions);
    repulsion *tree = pith_repulsion_create(workspace, rows);
    PITH_TRY(workspace_check(workspace));
    if (!start_map(d))
        return PITH_OK;
    PITH_TRY(pith_find_affinities(workspace, d->points, d->perplexity, &d->affinities));

    random_source random = {workspace->options.seed, RANDOM_TSNE, 0};
    for (int step = 0; step < STEPS; step++) {
        PITH_TRY(workspace_check(workspace));
        if (step == 0 || step == EXAGGERATED_STEPS) {
            centre_map(d, step ? START_SPREAD : START_SPREAD / 100, &random);
            for (size_t i = 0; i < 2 * rows; i++)
                d->motions[i] = (motion){0, 1};
        }
        /* A row's affinities sum to about 1 / rows, which sets the fastest rate that is stable. */
        double total = fmax(pith_repel(tree, d->xy, d->pushes), 1e-6);
        d->pull_rate = (float)rows;
        double exaggeration = pow(EXAGGERATION, fmax(0, 1 - (double)step / EXAGGERATED_STEPS));
        d->push_rate = (float)((double)rows / total / exaggeration);
        pith_team_for(&workspace->team, div_up(rows, TASK_ROWS), move_rows, d);
        pith_place *moved = d->next;
        d->next = d->xy;
        d->xy = moved;
    }
    centre_map(d, 0, &random);
    memcpy(d->result, d->xy, rows * sizeof *d->xy);
    return PITH_OK;
}

pith_status pith_tsne(const float *points, size_t rows, size_t dimensions, double perplexity,
                      const pith_analysis_options *options, float *xy, pith_error *error)
{
    perplexity = perplexity == 0 ? DEFAULT_PERPLEXITY : perplexity;
    if (!(perplexity >= 1 && perplexity <= MAX_PERPLEXITY))
        return PITH_FAIL(error, PITH_INVALID, "perplexity takes 1 to %d", MAX_PERPLEXITY);
    descent d = {.points = {points, rows, dimensions}, .perplexity = perplexity, .result = xy};
    PITH_TRY(pith_principal_components(d.points, options, xy, NULL, error));
    if (rows <= 3)
        return PITH_OK; /* they lie in a plane, so that map is exact */
    return pith_workspace_run(options, rows, descend, &d, error);
}
