/* A fully connected layer. Each batch picks its route by how many of its inputs are zero. */
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <math.h>
#include <string.h>

enum {
    TRANSPOSE_ROWS = 16, /* a dense product on this many rows costs as much as transposing it */
    SQUARE_COST = PITH_BLOCK * PITH_COST_COPY, /* of a row in a square of a pattern */
    BAND_ROWS = 192,                           /* a band's part of a panel stays in L2 */
    UNIT_NONZEROS = 16, /* a unit's Adam costs as much as this many of its non-zeros */
    GROUPED_ROWS = 3,   /* up to here the backward pass is shared by groups of panels, */
    GROUPS = 8,         /* of which there are so many */
    FEWEST_UNITS = 64   /* in a share, unless a thread would get none: each share copies dy */
};

typedef struct dense {
    pith_node node;
    pith_matrix weights, bias;
    pith_pattern x_pattern, dy_pattern; /* room for each, if its zeros may be skipped */
    float *scratch;                     /* [threads][scratch_floats] */
    size_t scratch_floats;
    float *dx_parts; /* [GROUPS][up to GROUPED_ROWS][x.stride] */

    /* Of this pass: */
    pith_backward job; /* the forward pass sets x */
    size_t x_nonzeros;
    size_t shares; /* of the backward pass, if it skips the zeros of x */
} dense;

static bool trains(const dense *self, size_t parameter)
{
    return self->node.updates[parameter] != PITH_UPDATE_FROZEN;
}

static float *scratch_of(const dense *self, unsigned worker)
{
    return self->scratch + worker * self->scratch_floats;
}

typedef struct counting {
    const pith_operand *x;
    atomic_size_t nonzeros;
} counting;

static void count_squares(void *context, pith_pass *pass, span squares, unsigned worker)
{
    (void)worker;
    counting *c = context;
    atomic_fetch_add_explicit(&c->nonzeros, pith_find_pattern(pass->kernels, c->x, squares),
                              memory_order_relaxed);
}

/* Fills in x's pattern, and returns its number of non-zeros. */
static size_t find_pattern(pith_pass *pass, const pith_operand *x)
{
    counting c = {.x = x};
    pith_share_out(pass, pith_pattern_squares(x), 1, min_size(x->rows, PITH_BLOCK) * SQUARE_COST,
                   count_squares, &c);
    return c.nonzeros;
}

/* ---- Forward ---- */

static void multiply(void *context, pith_pass *pass, span rows, span panels, unsigned worker)
{
    (void)worker;
    pith_multiply(pass->kernels, context, rows, panels);
}

static void forward(pith_node *node, pith_pass *pass)
{
    dense *self = (dense *)node;
    const pith_view *in = &node->in[0];
    const size_t rows = pith_view_rows(in, pass);
    pith_operand *x = &self->job.x;
    *x = (pith_operand){in->values, rows, in->width, in->stride, self->x_pattern};
    if (!pass->backward_follows)
        x->pattern.by_column = NULL;
    self->x_nonzeros = x->pattern.by_row ? find_pattern(pass, x) : 0;
    pith_forward job = {
        .sparse = x->pattern.by_row &&
                  pith_skipping_cost(pass->kernels, x, self->x_nonzeros, self->weights.width) < 1,
        .matrix = &self->weights,
        .x = *x,
        .bias = self->bias.trained.weights,
        .activation = node->lowered.activation,
        .y = node->out.values,
        .y_stride = node->out.stride};
    /* In a narrow layer each thread takes whole rows: sharing the weights is then cheaper than
     * passing the activations between the cores. */
    pith_panels panels = self->weights.panels;
    if (panels.padded <= min_size(2 * rows, BAND_ROWS))
        panels.together = panels.count;
    const size_t bands = div_up(rows, BAND_ROWS);
    for (size_t band = 0; band < bands; band++)
        pith_share_tiles(pass, even_part(rows, bands, band), panels,
                         mul_sizes(in->width, 1 + PITH_COST_FETCH / rows), multiply, &job);
}

/* ---- Backward ---- */

/* The bias is a matrix whose input is all ones. */
static void bias_gradient(const dense *self, const pith_pass *pass, span panels, unsigned worker)
{
    static const float one = 1;
    if (!trains(self, PITH_BIAS))
        return;
    pith_backward job = self->job;
    job.matrix = &self->bias;
    job.x = (pith_operand){.values = &one, .rows = job.x.rows, .columns = 1, .stride = 0};
    pith_dense_gradient(pass->kernels, &job, (span){0, 1}, panels, scratch_of(self, worker));
}

static void clear_dx_padding(const dense *self, const pith_pass *pass, span rows, span units)
{
    const pith_view *in = &self->node.in[0];
    const bool last = units.count > 0 && units.first + units.count == in->width;
    if (in->gradient && last && in->width % pass->kernels->lanes) {
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            pith_clear_padding(pass->kernels, in, row);
    }
}

/* The unit at which `share` starts. The shares have equal work, counted in non-zeros. */
static size_t first_unit(const dense *self, size_t share)
{
    const pith_operand *x = &self->job.x;
    if (share == self->shares || x->rows < UNIT_NONZEROS) /* then Adam is most of the work */
        return even_part(x->columns, self->shares, share).first;
    const size_t blocks = div_up(x->rows, PITH_BLOCK), stride = round_up(x->columns, PITH_BLOCK);
    const size_t total = self->x_nonzeros + UNIT_NONZEROS * x->columns;
    size_t unit = 0;
    for (size_t done = 0; done < total / self->shares * share; done += UNIT_NONZEROS, unit++) {
        for (size_t block = 0; block < blocks; block++)
            done += (size_t)__builtin_popcountll(x->pattern.by_column[block * stride + unit]);
    }
    return unit;
}

/* This route leaves dx zero where x is, which is a ReLU's derivative already. */
static void sparse_x_shares(void *context, pith_pass *pass, span shares, unsigned worker)
{
    const dense *self = context;
    const size_t first = first_unit(self, shares.first), end = shares.first + shares.count;
    const span units = {first, first_unit(self, end) - first};
    pith_sparse_x_gradients(pass->kernels, &self->job, units, scratch_of(self, worker));
    clear_dx_padding(self, pass, (span){0, self->job.x.rows}, units);
    for (size_t share = shares.first; share < end; share++)
        bias_gradient(self, pass, even_part(self->bias.panels.count, self->shares, share), worker);
}

static void skip_zeros_of_x(dense *self, pith_pass *pass)
{
    const size_t units = self->weights.depth, threads = pass->team->present;
    const size_t cost =
        mul_sizes(self->weights.width, 2 * self->x_nonzeros + PITH_COST_ADAM * units);
    self->shares = min_size(pith_count_shares(pass, cost),
                            threads * max_size(units / FEWEST_UNITS / threads, 1));
    pith_share_out(pass, self->shares, 1, div_up(cost, self->shares), sparse_x_shares, self);
}

static void sparse_x_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    const dense *self = context;
    pith_backward job = self->job;
    job.dx = self->dx_parts;
    pith_sparse_x_groups(pass->kernels, &job, (span){0, job.x.columns}, GROUPS, groups,
                         scratch_of(self, worker));
    bias_gradient(self, pass, pith_grouped_panels(self->bias.panels, GROUPS, groups), worker);
}

/* With a few rows, most of the time goes into moving weights. So each thread updates the panels
 * that it reads in the forward pass, and they stay in its cache. */
static void skip_zeros_by_panels(dense *self, pith_pass *pass)
{
    const pith_view *in = &self->node.in[0];
    const size_t floats = self->job.x.rows * in->stride;
    pith_share_out(pass, GROUPS, 1, pith_matrix_floats(&self->weights) / GROUPS * PITH_COST_ADAM,
                   sparse_x_groups, self);
    for (size_t row = 0; in->gradient && row < self->job.x.rows; row++) {
        float *dx = memset(pith_gradient_at(in, row), 0, in->stride * sizeof *dx);
        for (size_t group = 0; group < GROUPS; group++)
            pass->kernels->add_scaled(self->dx_parts + group * floats + row * in->stride, 1, dx,
                                      in->width);
    }
}

static void sparse_dy_tile(void *context, pith_pass *pass, span units, span panels, unsigned worker)
{
    const dense *self = context;
    pith_sparse_dy_gradient(pass->kernels, &self->job, units, panels, scratch_of(self, worker));
    if (units.first == 0)
        bias_gradient(self, pass, panels, worker);
}

/* Skipping dy's zeros gives the gradient transposed, so it has to be transposed back. They are
 * counted only if a likely density could win. */
static bool dy_is_sparser(const dense *self, pith_pass *pass, double x_cost)
{
    const pith_operand *dy = &self->job.dy;
    const double most = fmin(x_cost, 1) - TRANSPOSE_ROWS / (double)dy->rows;
    return dy->pattern.by_row && most > 0.25 &&
           pith_listing_cost(pass->kernels, dy, find_pattern(pass, dy), self->weights.depth,
                             false) < most;
}

/* The panels in which dense_dx_tile takes the units. */
static pith_panels unit_panels(const dense *self, const pith_kernels *kernels)
{
    return pith_cut_columns(kernels, self->weights.depth, 2 * kernels->panel_vectors, 1);
}

static void dense_dx_tile(void *context, pith_pass *pass, span rows, span panels, unsigned worker)
{
    const dense *self = context;
    const pith_view *in = &self->node.in[0];
    const pith_activation derivative = self->node.lowered.derivatives[0];
    span units = pith_columns(unit_panels(self, pass->kernels), panels);
    units.count = min_size(units.count, in->width - units.first);
    pith_dense_dx(pass->kernels, &self->job, rows, units, scratch_of(self, worker));
    for (size_t row = rows.first; derivative != PITH_LINEAR && row < rows.first + rows.count; row++)
        pass->kernels->chain(derivative, pith_values_at(in, row) + units.first,
                             pith_gradient_at(in, row) + units.first, units.count);
    clear_dx_padding(self, pass, rows, units);
}

static void dense_tile(void *context, pith_pass *pass, span units, span panels, unsigned worker)
{
    const dense *self = context;
    if (trains(self, PITH_WEIGHT))
        pith_dense_gradient(pass->kernels, &self->job, units, panels, scratch_of(self, worker));
    if (units.first == 0)
        bias_gradient(self, pass, panels, worker);
}

static void backward(pith_node *node, pith_pass *pass)
{
    dense *self = (dense *)node;
    const pith_matrix *w = &self->weights;
    const size_t rows = self->job.x.rows;
    const span units = {0, w->depth};
    self->job.matrix = w;
    self->job.dy = (pith_operand){node->out.gradient, rows, w->panels.padded, node->out.stride,
                                  self->dy_pattern};
    self->job.dx = node->in[0].gradient;
    self->job.step = pass->adam;
    const double x_cost = self->job.x.pattern.by_column
                              ? pith_listing_cost(pass->kernels, &self->job.x, self->x_nonzeros,
                                                  w->width, self->job.dx != NULL)
                              : 1;
    if (dy_is_sparser(self, pass, x_cost)) {
        pith_share_tiles(pass, units, w->panels, rows + PITH_COST_ADAM, sparse_dy_tile, self);
    } else if (x_cost < 1 && rows <= GROUPED_ROWS && w->panels.count >= GROUPS) {
        skip_zeros_by_panels(self, pass);
    } else if (x_cost < 1) {
        skip_zeros_of_x(self, pass);
    } else {
        if (self->job.dx)
            pith_share_tiles(pass, (span){0, rows}, unit_panels(self, pass->kernels), w->width,
                             dense_dx_tile, self);
        pith_share_tiles(pass, units, w->panels, rows + PITH_COST_ADAM, dense_tile, self);
    }
}

static void prepare(pith_node *node, pith_builder *b)
{
    dense *self = (dense *)node;
    self->weights = pith_node_matrix(b, PITH_WEIGHT);
    self->bias = pith_node_matrix(b, PITH_BIAS);
    const pith_matrix *w = &self->weights;
    const size_t rows = pith_capacity(b, &node->in[0]);
    const bool wants_dx = node->lowered.flows[0] != PITH_FLOW_NONE;
    size_t floats = pith_dense_scratch(b->kernels, w);
    self->job.most_rows = rows;

    if (pith_node_input(b, 0)->skippable_zeros) {
        size_t masks = pith_pattern_masks(rows, w->depth);
        self->x_pattern.by_row = pith_borrow(b, "row_masks", masks, sizeof(uint64_t), PITH_FORWARD);
        if (trains(self, PITH_WEIGHT)) {
            self->x_pattern.by_column = pith_borrow(b, "column_masks", masks, sizeof(uint64_t),
                                                    PITH_FORWARD | PITH_BACKWARD);
            floats = max_size(floats, pith_sparse_x_scratch(b->kernels, w, rows, wants_dx));
            self->dx_parts =
                pith_borrow(b, "dx_parts", node->in[0].stride, sizeof(float[GROUPS][GROUPED_ROWS]),
                            wants_dx ? PITH_BACKWARD : 0);
        }
    }
    if (!wants_dx && pith_has_sparse_gradient(b) &&
        node->updates[PITH_WEIGHT] == PITH_UPDATE_FUSED) {
        size_t masks = pith_pattern_masks(rows, w->panels.padded);
        pith_pattern *dy = &self->dy_pattern;
        dy->by_row = pith_borrow(b, "dy_row_masks", masks, sizeof(uint64_t), PITH_BACKWARD);
        dy->by_column = pith_borrow(b, "dy_column_masks", masks, sizeof(uint64_t), PITH_BACKWARD);
        floats = max_size(floats, pith_sparse_dy_scratch(b->kernels, w, rows));
    }
    self->scratch_floats = pith_row_stride(floats);
    self->scratch =
        pith_borrow(b, "scratch", self->scratch_floats, b->threads * sizeof(float), PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "dense",
                                  .node_bytes = sizeof(dense),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true,
                                  .fuses_activation = true,
                                  .fuses_derivative = true,
                                  .fuses_adam = true};

pith_id pith_add_dense_heads(pith_draft *d, const char *const *names, size_t count, pith_id input,
                             size_t width)
{
    const size_t inputs = d->values[input].width, units = mul_sizes(width, count);
    const pith_id output =
        pith_add_op(d, &kind, names[0], input, PITH_NONE,
                    (pith_value){.width = units, .per_draw = d->values[input].per_draw});
    const pith_id weight = pith_add_parameter(d, "weight", inputs, units);
    const pith_id bias = pith_add_parameter(d, "bias", 1, units);
    for (size_t head = 0; head < count; head++) {
        const span columns = {head * width, width};
        pith_add_tensor(d, names[head], "weight", pith_linear_tensor(d, weight, columns, inputs));
        pith_add_tensor(d, names[head], "bias", pith_vector_tensor(bias, columns, inputs));
    }
    d->graph.multiply_adds = add_sizes(d->graph.multiply_adds, mul_sizes(inputs, units));
    return output;
}

pith_id pith_add_dense(pith_draft *d, const char *name, pith_id input, size_t width)
{
    return pith_add_dense_heads(d, &name, 1, input, width);
}

pith_id pith_add_masked_dense(pith_draft *d, const char *name, pith_id input, size_t width,
                              pith_mask_fn mask)
{
    const pith_id output = pith_add_dense(d, name, input, width);
    d->parameters[d->ops[d->values[output].producer].parameters[PITH_WEIGHT]].mask = mask;
    return output;
}
