#include "model/centres.h"

#include "graph/builder.h"
#include "schema/codebook.h"

enum {
    ROWS_A_STEP = 8,
    AVERAGED_STEPS = 200,
    MEMORY = 40 /* the rows that an average centre remembers */
};
#define LEAST_SHARE 0.3F /* of an average centre's rows; with fewer it would be a copy of a row */
#define LEAST_VARIANCE 0.01F /* of a cell about its centre */
#define FIRST_MOVE 0.35F
#define NATS 0.5F /* for a cell at the usual distance */

typedef struct centres {
    pith_node node;
    float *means;    /* [features][count] */
    float *rows;     /* [count]: how many each has had lately */
    float *variance; /* one */
} centres;

static const centres *centres_of(const pith_pass *pass)
{
    return (const centres *)pass->context->nodes[pass->graph->centres];
}

static bool counts(const pith_pass *pass, const float *values, size_t feature)
{
    return !isnan(values[feature]) && !pith_holds_words(pass->codebook, feature);
}

static size_t find_nearest(const pith_pass *pass, const float *values)
{
    const size_t count = pass->config->centres;
    const centres *c = centres_of(pass);
    float distances[PITH_MAX_CENTRES];
    for (size_t k = 0; k < count; k++)
        distances[k] = c->rows[k] > 0 ? 0 : INFINITY;
    for (size_t j = 0; j < pass->config->features; j++) {
        const float value = values[j], *means = c->means + j * count;
        for (size_t k = 0, end = counts(pass, values, j) ? count : 0; k < end; k++)
            distances[k] += (means[k] - value) * (means[k] - value);
    }
    size_t nearest = 0;
    float least = INFINITY;
    for (size_t k = 0; k < count; k++) {
        nearest = distances[k] < least ? k : nearest;
        least = distances[k] < least ? distances[k] : least;
    }
    return nearest;
}

typedef struct member {
    const float *values;
    size_t centre;
    float variance; /* of its cells about that centre */
} member;

/* Moves a centre to `rate` of the way from the member's centre to the member. */
static void place(const pith_pass *pass, size_t centre, member m, float rate)
{
    float *means = centres_of(pass)->means;
    for (size_t j = 0; j < pass->config->features; j++, means += pass->config->centres)
        means[centre] = means[m.centre] +
                        (counts(pass, m.values, j) ? rate * (m.values[j] - means[m.centre]) : 0);
}

static member join_nearest(const pith_pass *pass, const float *values)
{
    const centres *c = centres_of(pass);
    member m = {values, find_nearest(pass, values), 0};
    float cells = 0;
    for (size_t j = 0; j < pass->config->features; j++) {
        const float off = values[j] - c->means[j * pass->config->centres + m.centre];
        m.variance += counts(pass, values, j) ? off * off : 0;
        cells += counts(pass, values, j);
    }
    m.variance /= fmaxf(cells, 1);
    place(pass, m.centre, m, 1 / ++c->rows[m.centre]);
    return m;
}

/* A centre with too few rows starts again, part of the way to a row that its own centre serves
 * badly. */
static void renew_emptiest(const pith_pass *pass, member furthest)
{
    const centres *c = centres_of(pass);
    const size_t count = pass->config->centres;
    size_t emptiest = 0;
    float all = 0;
    for (size_t k = 0; k < count; k++) {
        all += c->rows[k] *= 1 - (float)ROWS_A_STEP / (float)(MEMORY * count);
        emptiest = c->rows[k] < c->rows[emptiest] ? k : emptiest;
    }
    const float least = LEAST_SHARE * all / (float)count;
    if (c->rows[emptiest] < least) {
        place(pass, emptiest, furthest, FIRST_MOVE);
        c->rows[emptiest] = 2 * least;
    }
}

void pith_move_centres(const pith_pass *pass)
{
    if (pass->graph->centres == PITH_NONE)
        return;
    const size_t rows = min_size(pass->rows, ROWS_A_STEP);
    member furthest = {.values = pith_values_at(&pass->context->target, 0), .variance = -1};
    float variance = 0, *usual = centres_of(pass)->variance;
    for (size_t row = 0; row < rows; row++) {
        const member m = join_nearest(pass, pith_values_at(&pass->context->target, row));
        furthest = m.variance > furthest.variance ? m : furthest;
        variance += m.variance / (float)rows;
    }
    *usual += (variance - *usual) / fminf((float)pass->step / 2 + 1, AVERAGED_STEPS);
    renew_emptiest(pass, furthest);
}

double pith_centre_cost(const pith_pass *pass, const float *values, float *costs)
{
    if (pass->graph->centres == PITH_NONE)
        return 0;
    const centres *c = centres_of(pass);
    const float *means = c->means + find_nearest(pass, values);
    const float factor = NATS / fmaxf(*c->variance, LEAST_VARIANCE);
    double sum = 0;
    for (size_t j = 0; j < pass->config->features; j++, means += pass->config->centres) {
        const float cost =
            counts(pass, values, j) ? factor * (values[j] - *means) * (values[j] - *means) : 0;
        sum += cost;
        if (costs)
            costs[j] += cost;
    }
    return sum;
}

static void prepare(pith_node *node, pith_builder *b)
{
    centres *c = (centres *)node;
    c->means = pith_node_matrix(b, 0).trained.weights;
    c->rows = pith_node_matrix(b, 1).trained.weights;
    c->variance = pith_node_matrix(b, 2).trained.weights;
}

static void forward(pith_node *node, pith_pass *pass) { (void)node, (void)pass; }

static const pith_op_kind kind = {
    .name = "k_means", .node_bytes = sizeof(centres), .prepare = prepare, .forward = forward};

void pith_add_centres(pith_draft *d)
{
    const pith_config *c = d->config;
    pith_add_op(d, &kind, "pith.centres", PITH_NONE, PITH_NONE, (pith_value){0});
    d->graph.centres = d->graph.op_count - 1;
    pith_add_statistic(d, "means", mul_sizes(c->features, c->centres));
    pith_add_statistic(d, "rows", c->centres);
    pith_add_statistic(d, "variance", 1);
}
