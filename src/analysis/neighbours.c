/* Compares all pairs within leaves. A small set is one leaf. A large one is halved along random
 * directions until its leaves are small, several times over, so that neighbours that one tree
 * parts meet in another. Every row keeps its best so far in a heap, farthest on top. */
#include "analysis/neighbours.h"

#include "analysis/random.h"

#include <math.h>

enum {
    TREES = 8,
    LEAF_ROWS = PITH_EXACT_NEIGHBOURS / TREES,
    PIVOT_STEPS = 64 /* of online 2-means, which aims a split between clusters */
};

typedef struct search {
    analysis_workspace *workspace;
    point_set points;
    float scale;
    size_t count;
    neighbour *found;
    random_source random;
    size_t leaf_rows;
    neighbour *order; /* [rows], leaf after leaf; `distance` is the key of the latest split */
    double *pivots;   /* [2][dimensions] */

    span leaf;        /* within `order` */
    uint32_t *place;  /* [rows], within `order`; of the current leaf's rows only */
    float *columns;   /* [dimensions][stride]: the leaf's points */
    size_t stride;    /* leaf_rows, and room for a last block of queries */
    float *distances; /* [threads][PITH_QUERIES][stride] */
} search;

static void replace_farthest(neighbour *heap, size_t count, neighbour entry)
{
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && heap[child + 1].distance > heap[child].distance;
        if (heap[child].distance <= entry.distance)
            break;
        heap[place] = heap[child];
    }
    heap[place] = entry;
}

/* Offers the leaf's rows, at `distances`, to the one at `own`. */
static void offer_leaf(const search *s, size_t own, float *distances)
{
    const neighbour *leaf = s->order + s->leaf.first;
    neighbour *heap = s->found + leaf[own].row * s->count;
    for (size_t i = 0; i < s->count; i++) {
        size_t place = s->place[heap[i].row] - s->leaf.first;
        if (place < s->leaf.count && leaf[place].row == heap[i].row)
            distances[place] = INFINITY; /* known from another tree */
    }
    /* Starting after the row itself keeps equal points from all choosing the same few. */
    size_t (*first_below)(const float *, size_t, float) =
        s->workspace->kernels->embedding.first_below;
    const size_t starts[2] = {own + 1, 0}, ends[2] = {s->leaf.count, own};
    for (size_t part = 0; part < 2; part++)
        for (size_t i = starts[part], end = ends[part];
             (i += first_below(distances + i, end - i, heap[0].distance)) < end; i++)
            replace_farthest(heap, s->count, (neighbour){distances[i], leaf[i].row});
}

static void compare_rows(void *context, size_t task, unsigned worker)
{
    const search *s = context;
    float *distances = s->distances + (size_t)worker * PITH_QUERIES * s->stride;
    span rows = task_rows(task, s->leaf.count);
    for (size_t done = 0; done < rows.count; done += PITH_QUERIES) {
        size_t first = rows.first + done;
        s->workspace->kernels->embedding.distances(s->columns, s->stride, s->points.dimensions,
                                                   s->leaf.count, first, distances);
        for (size_t i = 0; i < min_size(PITH_QUERIES, rows.count - done); i++)
            offer_leaf(s, first + i, distances + i * s->stride);
    }
}

static pith_status search_leaf(search *s, span leaf)
{
    s->leaf = leaf;
    for (size_t i = 0; i < leaf.count; i++) {
        uint32_t row = s->order[leaf.first + i].row;
        s->place[row] = (uint32_t)(leaf.first + i);
        for (size_t j = 0; j < s->points.dimensions; j++)
            s->columns[j * s->stride + i] = point_at(s->points, row)[j] * s->scale;
    }
    size_t work = mul_sizes(TASK_ROWS * leaf.count, s->points.dimensions);
    return pith_workspace_for(s->workspace, div_up(leaf.count, TASK_ROWS), work, compare_rows, s);
}

static void swap(neighbour *a, neighbour *b)
{
    neighbour kept = *a;
    *a = *b;
    *b = kept;
}

/* Moves the lower half of the keys to the front. */
static void halve(neighbour *keys, size_t count, random_source *random)
{
    ptrdiff_t low = 0, high = (ptrdiff_t)count - 1, middle = (ptrdiff_t)count / 2;
    while (low < high) {
        float pivot = keys[(size_t)low + pith_draw_below(random, (size_t)(high - low))].distance;
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            if (keys[i].distance < pivot)
                i++;
            else if (keys[j].distance > pivot)
                j--;
            else
                swap(&keys[i++], &keys[j--]);
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
}

/* Keys the rows by their place along the line between two rough cluster centres. */
static void key_rows(search *s, neighbour *keys, size_t count)
{
    size_t d = s->points.dimensions;
    double *pivots[2] = {s->pivots, s->pivots + d}, members[2] = {0, 0};
    for (size_t step = 0; step < PIVOT_STEPS; step++) {
        const float *point = point_at(s->points, keys[pith_draw_below(&s->random, count)].row);
        size_t side = step < 2 ? step
                               : members[1] * point_distance(point, pivots[1], d) <
                                     members[0] * point_distance(point, pivots[0], d);
        members[side]++;
        for (size_t j = 0; j < d; j++)
            pivots[side][j] += (point[j] - pivots[side][j]) / members[side];
    }
    for (size_t i = 0; i < count; i++) {
        double key = 0;
        for (size_t j = 0; j < d; j++)
            key += point_at(s->points, keys[i].row)[j] * (pivots[1][j] - pivots[0][j]);
        keys[i].distance = (float)(key * s->scale * s->scale);
    }
}

static pith_status search_tree(search *s, span part)
{
    if (part.count <= s->leaf_rows)
        return search_leaf(s, part);
    PITH_TRY(workspace_check(s->workspace));
    key_rows(s, s->order + part.first, part.count);
    halve(s->order + part.first, part.count, &s->random);
    size_t half = part.count / 2;
    PITH_TRY(search_tree(s, (span){part.first, half}));
    return search_tree(s, (span){part.first + half, part.count - half});
}

static void sort_heaps(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const search *s = context;
    span rows = task_rows(task, s->points.rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        neighbour *heap = s->found + row * s->count;
        for (size_t left = s->count; left-- > 1;) {
            neighbour last = heap[left];
            heap[left] = heap[0];
            replace_farthest(heap, left, last);
        }
    }
}

/* A power of two that brings the points within -1 and 1, so that no distance overflows. */
static float unit_scale(point_set points)
{
    float largest = 0x1p-100F;
    for (size_t i = 0; i < points.rows * points.dimensions; i++)
        largest = fabsf(points.values[i]) > largest ? fabsf(points.values[i]) : largest;
    return ldexpf(1, -1 - ilogbf(largest < 0x1p125F ? largest : 0x1p125F));
}

pith_status pith_find_neighbours(analysis_workspace *workspace, point_set points, size_t count,
                                 neighbour *found)
{
    search s = {.workspace = workspace, .points = points, .count = count, .found = found};
    s.scale = unit_scale(points);
    s.random = (random_source){workspace->options.seed, RANDOM_NEIGHBOURS, 0};
    s.leaf_rows = max_size(LEAF_ROWS, 8 * count);
    bool exact = points.rows <= TREES * s.leaf_rows;
    s.leaf_rows = exact ? points.rows : s.leaf_rows;
    s.stride = round_up(s.leaf_rows, 32) + 16; /* an odd number of cache lines */
    memory_pool *pool = &workspace->pool;
    s.order = pool_take(pool, points.rows, sizeof *s.order);
    s.place = pool_take(pool, points.rows, sizeof *s.place);
    s.pivots = pool_take(pool, 2 * points.dimensions, sizeof *s.pivots);
    s.columns = pool_take(pool, points.dimensions, s.stride * sizeof *s.columns);
    s.distances = pool_take(pool, workspace->team.size, PITH_QUERIES * s.stride * sizeof(float));
    PITH_TRY(workspace_check(workspace));

    for (size_t row = 0; row < points.rows; row++) {
        s.order[row].row = (uint32_t)row;
        swap(&s.order[row], &s.order[pith_draw_below(&s.random, row + 1)]);
        for (size_t i = 0; i < count; i++)
            found[row * count + i] = (neighbour){INFINITY, (uint32_t)row};
    }
    for (size_t tree = 0; tree < (exact ? 1 : TREES); tree++)
        PITH_TRY(search_tree(&s, (span){0, points.rows}));
    pith_team_for(&workspace->team, div_up(points.rows, TASK_ROWS), sort_heaps, &s);
    return PITH_OK;
}
