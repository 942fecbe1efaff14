/* Points are sorted along a Z-order curve, which makes every node of the tree a stretch of them.
 * The tree is walked once for a group of nearby points rather than for each, which gives the group
 * one list of masses, and the vector kernel does the rest. */
#include "analysis/repulsion.h"

#include <math.h>
#include <string.h>

enum {
    LEAF_POINTS = 8,
    GROUP_POINTS = 64,
    LIST_MASSES = 512,
    AXIS_BITS = 15,
    DIGIT_BITS = 10 /* of the radix sort */
};

/* A node stands in for its points if its longer side is at most OPENING times its distance. The
 * force is smooth below a distance of 1, so the distance is softened: crowds stay cheap. */
#define OPENING 0.5F
#define SOFTENING 0.25F

typedef struct box {
    float left, right, bottom, top;
} box;

typedef struct node {
    pith_place centre; /* of mass */
    float reach;       /* the squared distance from which it stands in for its points */
    uint32_t first, count;
    uint32_t next; /* the node after all below this one; its first child follows it at once */
} node;

typedef struct group {
    box bounds;
    uint32_t first, count;
    double total; /* of q */
} group;

struct repulsion {
    analysis_workspace *workspace;
    size_t rows, node_count, group_count;
    uint64_t *keys,
        *spare;         /* [rows]: the place on the curve in the high half, the row in the low */
    pith_place *sorted; /* [rows] */
    node *nodes;
    group *groups;
    pith_place *pushes;
};

repulsion *pith_repulsion_create(analysis_workspace *workspace, size_t rows)
{
    memory_pool *pool = &workspace->pool;
    repulsion *tree = pool_take(pool, 1, sizeof *tree);
    if (tree) {
        *tree = (repulsion){.workspace = workspace, .rows = rows};
        tree->keys = pool_take(pool, rows, sizeof *tree->keys);
        tree->spare = pool_take(pool, rows, sizeof *tree->spare);
        tree->sorted = pool_take(pool, rows, sizeof *tree->sorted);
        tree->nodes = pool_take(pool, 2 * rows, sizeof *tree->nodes);
        tree->groups = pool_take(pool, rows, sizeof *tree->groups);
    }
    return tree;
}

static float lower(float a, float b) { return a < b ? a : b; }
static float higher(float a, float b) { return a > b ? a : b; }
static float longer_side(box b) { return higher(b.right - b.left, b.top - b.bottom); }

static box join(box a, box b)
{
    return (box){lower(a.left, b.left), higher(a.right, b.right), lower(a.bottom, b.bottom),
                 higher(a.top, b.top)};
}

static box bounds_of(const pith_place *xy, size_t count)
{
    box bounds = {xy->x, xy->x, xy->y, xy->y};
    for (size_t i = 1; i < count; i++)
        bounds = join(bounds, (box){xy[i].x, xy[i].x, xy[i].y, xy[i].y});
    return bounds;
}

/* Puts a zero before each of the low 16 bits. */
static uint32_t spread_bits(uint32_t bits)
{
    bits = (bits | bits << 8) & 0x00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
}

static void sort_along_curve(repulsion *tree, const pith_place *xy)
{
    enum { DIGITS = 1 << DIGIT_BITS };
    size_t rows = tree->rows;
    box bounds = bounds_of(xy, rows);
    float scale = ((1 << AXIS_BITS) - 1) / higher(longer_side(bounds), 1e-30F);
    for (size_t i = 0; i < rows; i++) {
        uint32_t key = spread_bits((uint32_t)(int32_t)((xy[i].x - bounds.left) * scale)) |
                       spread_bits((uint32_t)(int32_t)((xy[i].y - bounds.bottom) * scale)) << 1;
        tree->keys[i] = (uint64_t)key << 32 | i;
    }
    for (unsigned shift = 32; shift < 32 + 2 * AXIS_BITS; shift += DIGIT_BITS) {
        uint64_t *from = tree->keys, *to = tree->spare;
        uint32_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < rows; i++)
            starts[(from[i] >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < rows; i++)
            to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
        tree->keys = to;
        tree->spare = from;
    }
    for (size_t i = 0; i < rows; i++)
        tree->sorted[i] = xy[(uint32_t)tree->keys[i]];
}

/* How many keys lie before their highest differing bit turns on; half, if their places agree. */
static uint32_t lower_count(const uint64_t *keys, uint32_t count)
{
    uint64_t differing = keys[0] ^ keys[count - 1];
    if (differing >> 32 == 0)
        return count / 2;
    uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(differing));
    uint32_t last_off = 0;
    for (; count > 1; count -= count / 2)
        last_off += keys[last_off + count / 2] & bit ? 0 : count / 2;
    return last_off + 1;
}

/* Adds the node for a stretch of points, and all below it. Returns its bounds. */
static box build(repulsion *tree, uint32_t first, uint32_t count, bool grouped)
{
    node *self = &tree->nodes[tree->node_count++];
    bool is_group = !grouped && count <= GROUP_POINTS;
    pith_place sum = {0, 0};
    box bounds;
    if (count <= LEAF_POINTS) {
        bounds = bounds_of(tree->sorted + first, count);
        for (const pith_place *p = tree->sorted + first; p < tree->sorted + first + count; p++)
            sum = (pith_place){sum.x + p->x, sum.y + p->y};
    } else {
        uint32_t split = lower_count(tree->keys + first, count);
        bounds = build(tree, first, split, grouped || is_group);
        bounds = join(bounds, build(tree, first + split, count - split, grouped || is_group));
        const node *a = self + 1, *b = &tree->nodes[a->next];
        sum = (pith_place){a->centre.x * a->count + b->centre.x * b->count,
                           a->centre.y * a->count + b->centre.y * b->count};
    }
    float reach = longer_side(bounds) / OPENING;
    *self = (node){{sum.x / count, sum.y / count},
                   reach * reach - SOFTENING,
                   first,
                   count,
                   (uint32_t)tree->node_count};
    if (is_group)
        tree->groups[tree->group_count++] = (group){bounds, first, count, 0};
    return bounds;
}

static float squared_gap(box b, pith_place p)
{
    float x = p.x - lower(higher(p.x, b.left), b.right);
    float y = p.y - lower(higher(p.y, b.bottom), b.top);
    return x * x + y * y;
}

static void repel_group(void *context, size_t task, unsigned worker)
{
    (void)worker;
    const repulsion *tree = context;
    group *g = &tree->groups[task];
    float x[LIST_MASSES], y[LIST_MASSES], mass[LIST_MASSES];
    pith_place pushes[GROUP_POINTS] = {{0, 0}};
    double total = -(double)g->count; /* the list holds the points themselves, each with q = 1 */
    for (size_t at = 0; at < tree->node_count;) {
        size_t count = 0;
        while (at < tree->node_count && count + LEAF_POINTS <= LIST_MASSES) {
            const node *n = &tree->nodes[at];
            bool far = squared_gap(g->bounds, n->centre) >= n->reach;
            x[count] = n->centre.x;
            y[count] = n->centre.y;
            mass[count] = (float)n->count;
            count += far;
            at = far ? n->next : at + 1;
            for (size_t i = 0; !far && n->count <= LEAF_POINTS && i < n->count; i++, count++) {
                x[count] = tree->sorted[n->first + i].x;
                y[count] = tree->sorted[n->first + i].y;
                mass[count] = 1;
            }
        }
        total += tree->workspace->kernels->embedding.repel(
            &(pith_masses){x, y, mass, count}, tree->sorted + g->first, pushes, g->count);
    }
    g->total = total;
    for (size_t i = 0; i < g->count; i++)
        tree->pushes[(uint32_t)tree->keys[g->first + i]] = pushes[i];
}

double pith_repel(repulsion *tree, const pith_place *xy, pith_place *pushes)
{
    sort_along_curve(tree, xy);
    tree->node_count = tree->group_count = 0;
    tree->pushes = pushes;
    build(tree, 0, (uint32_t)tree->rows, false);
    pith_team_for(&tree->workspace->team, tree->group_count, repel_group, tree);
    double total = 0;
    for (size_t i = 0; i < tree->group_count; i++)
        total += tree->groups[i].total;
    return total;
}
