/* A fully connected layer. Each batch picks its route by how many of its inputs are zero. */
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <math.h>
#include <string.h>

enum {
    TRANSPOSE_ROWS = 16, /* a dense product on this many rows costs as much as transposing it */
    BLOCK_COST = PITH_BLOCK * PITH_COST_COPY, /* of finding one column's non-zeros in a block */
    BAND_ROWS = 128                           /* a band's part of a panel stays in L2 */
};

typedef struct dense {
    pith_node node;
    pith_matrix weights, bias;
    pith_pattern x_pattern;      /* room for it, if the input's zeros may be skipped */
    pith_pattern dy_patterns[2]; /* room for each half's, if PITH_ROUTE_SPARSE_DY is possible */
    float *scratch;              /* [threads][scratch_floats] */
    size_t scratch_floats;
    float *second_dx; /* the second half's part of the input's gradient */

    /* Of this pass: */
    pith_operand x;
    pith_route route; /* of the forward product */
    double x_cost;    /* of a product on that route, as a share of the dense one's */
    size_t bands;
    atomic_size_t x_nonzeros, dy_nonzeros[2];
} dense;

static bool trains(const dense *self, size_t parameter)
{
    return self->node.updates[parameter] != PITH_UPDATE_FROZEN;
}

static void count_nonzeros(const pith_pass *pass, const pith_operand *x, span blocks,
                           atomic_size_t *total)
{
    size_t nonzeros = 0;
    for (size_t block = blocks.first; block < blocks.first + blocks.count; block++)
        nonzeros += pith_find_pattern(pass->kernels, x, block);
    atomic_fetch_add_explicit(total, nonzeros, memory_order_relaxed);
}

static void find_x_pattern(void *context, pith_pass *pass, span blocks, unsigned worker)
{
    (void)worker;
    dense *self = context;
    count_nonzeros(pass, &self->x, blocks, &self->x_nonzeros);
}

static void choose_forward_route(dense *self, pith_pass *pass)
{
    const pith_view *in = &self->node.in[0];
    pith_operand *x = &self->x;
    *x = (pith_operand){
        in->values,
        pith_view_rows(in, pass),
        in->width,
        in->stride,
        {self->x_pattern.by_row, pass->backward_follows ? self->x_pattern.by_column : NULL}};
    self->x_cost = 1;
    if (x->pattern.by_row) {
        atomic_store_explicit(&self->x_nonzeros, 0, memory_order_relaxed);
        pith_share_out(pass, div_up(x->rows, PITH_BLOCK), 1, mul_sizes(x->columns, BLOCK_COST),
                       find_x_pattern, self);
        self->x_cost =
            fmin(pith_skipping_cost(pass->kernels, x, self->x_nonzeros, self->weights.width), 1);
    }
    self->route = self->x_cost < 1 ? PITH_ROUTE_SPARSE_X : PITH_ROUTE_DENSE;
}

/* A tile is one band of rows by one panel. They are counted by half, then band, then panel. */
static void multiply_tiles(void *context, pith_pass *pass, span tiles, unsigned worker)
{
    (void)worker;
    const dense *self = context;
    const pith_forward job = {.route = self->route,
                              .matrix = &self->weights,
                              .x = self->x,
                              .bias = self->bias.trained.weights,
                              .activation = self->node.lowered.activation,
                              .y = self->node.out.values,
                              .y_stride = self->node.out.stride};
    const pith_panels panels = self->weights.panels;
    const size_t across = pith_half_panels(panels, 0).count;
    for (size_t tile = tiles.first; tile < tiles.first + tiles.count; tile++) {
        size_t half = tile / across / self->bands, band = tile / across % self->bands;
        pith_multiply(pass->kernels, &job, even_part(self->x.rows, self->bands, band),
                      half * across + tile % across);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    dense *self = (dense *)node;
    choose_forward_route(self, pass);
    size_t rows = self->x.rows, panels = self->weights.panels.count, threads = pass->team->present;
    self->bands = div_up(rows, BAND_ROWS);
    while (self->bands * panels % threads && rows / (self->bands + 1) >= 8)
        self->bands++;
    size_t cost = mul_sizes(pith_matrix_floats(&self->weights) / panels,
                            rows / self->bands + PITH_COST_FETCH);
    pith_share_out(pass, self->bands * panels, 1, cost, multiply_tiles, self);
}

/* Adds up the two halves of dx, and applies any derivative that is fused into the layer. */
static void finish_dx(void *context, pith_pass *pass, span units, unsigned worker)
{
    (void)worker;
    const dense *self = context;
    const pith_view *in = &self->node.in[0];
    const pith_kernels *k = pass->kernels;
    /* The sparse route leaves dx zero where x is, which is a ReLU's derivative already. */
    const bool skipped = self->route == PITH_ROUTE_SPARSE_X && trains(self, PITH_WEIGHT);
    const pith_activation derivative = skipped ? PITH_LINEAR : self->node.lowered.derivatives[0];
    const size_t padding = round_up(units.count, k->lanes) - units.count;
    for (size_t row = 0; row < self->x.rows; row++) {
        size_t at = row * in->stride + units.first;
        if (self->second_dx)
            k->add_scaled(self->second_dx + at, 1, in->gradient + at, units.count);
        if (derivative != PITH_LINEAR)
            k->chain(derivative, in->values + at, in->gradient + at, units.count);
        if (padding)
            memset(in->gradient + at + units.count, 0, padding * sizeof(float));
    }
}

static pith_operand dy_half(const dense *self, size_t half)
{
    span columns = pith_half(self->weights.panels, half);
    return (pith_operand){self->node.out.gradient + columns.first, self->x.rows, columns.count,
                          self->node.out.stride, self->dy_patterns[half]};
}

static void find_dy_pattern(void *context, pith_pass *pass, size_t half, span blocks,
                            unsigned worker)
{
    (void)worker;
    dense *self = context;
    pith_operand dy = dy_half(self, half);
    count_nonzeros(pass, &dy, blocks, &self->dy_nonzeros[half]);
}

/* Skipping dy's zeros gives the gradient transposed, so it has to be transposed back. */
static double transpose_cost(const dense *self) { return TRANSPOSE_ROWS / (double)self->x.rows; }

/* Counting dy's zeros takes time, so it is done only if a likely density could win. */
static bool may_skip_dy(const dense *self)
{
    return self->dy_patterns[0].by_row && self->x_cost > transpose_cost(self) + 0.25;
}

static void choose_backward_route(const dense *self, const pith_kernels *kernels, size_t half,
                                  pith_backward *job)
{
    job->route = self->route;
    if (!may_skip_dy(self))
        return;
    pith_operand dy = dy_half(self, half);
    double cost = pith_skipping_cost(kernels, &dy, self->dy_nonzeros[half], self->x.columns);
    if (cost + transpose_cost(self) < self->x_cost) {
        job->route = PITH_ROUTE_SPARSE_DY;
        job->dy_masks = dy.pattern.by_column;
        job->dy_mask_stride = round_up(dy.columns, PITH_BLOCK);
    }
}

static void backpropagate_half(void *context, pith_pass *pass, size_t half, span units,
                               unsigned worker)
{
    dense *self = context;
    float *scratch = self->scratch + worker * self->scratch_floats;
    pith_backward job = {.matrix = &self->weights,
                         .panels = pith_half_panels(self->weights.panels, half),
                         .x = self->x,
                         .dy = self->node.out.gradient,
                         .dy_stride = self->node.out.stride,
                         .dx = half ? self->second_dx : self->node.in[0].gradient,
                         .step = pass->adam};
    choose_backward_route(self, pass->kernels, half, &job);
    if (trains(self, PITH_WEIGHT))
        pith_backpropagate(pass->kernels, &job, units, scratch);
    else if (job.dx)
        pith_multiply_transposed(pass->kernels, &job, units, scratch);
    if (job.dx && !self->second_dx)
        finish_dx(self, pass, units, worker);
    /* The bias is a matrix whose input is all ones. It goes with the last share of units, which is
     * the smallest. */
    if (units.first + units.count == self->weights.depth && trains(self, PITH_BIAS)) {
        static const float one = 1;
        job.route = PITH_ROUTE_DENSE;
        job.matrix = &self->bias;
        job.x = (pith_operand){.values = &one, .rows = self->x.rows, .columns = 1, .stride = 0};
        job.dx = NULL;
        pith_backpropagate(pass->kernels, &job, (span){0, 1}, scratch);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    dense *self = (dense *)node;
    const pith_matrix *w = &self->weights;
    if (may_skip_dy(self)) {
        self->dy_nonzeros[0] = self->dy_nonzeros[1] = 0;
        pith_share_halves(pass, pith_halves(w->panels), div_up(self->x.rows, PITH_BLOCK), 1,
                          mul_sizes(pith_half(w->panels, 0).count, BLOCK_COST), find_dy_pattern,
                          self);
    }
    size_t cost = mul_sizes(pith_half(w->panels, 0).count, 2 * self->x.rows + PITH_COST_ADAM);
    pith_share_halves(pass, pith_halves(w->panels), w->depth, PITH_LINE, cost, backpropagate_half,
                      self);
    if (self->second_dx)
        pith_share_out(pass, w->depth, PITH_LINE, self->x.rows * PITH_COST_COPY, finish_dx, self);
}

static void prepare(pith_node *node, pith_builder *b)
{
    dense *self = (dense *)node;
    self->weights = pith_node_matrix(b, PITH_WEIGHT);
    self->bias = pith_node_matrix(b, PITH_BIAS);
    const pith_panels panels = self->weights.panels;
    const size_t rows = pith_capacity(b, &node->in[0]);
    const bool sparse_x = pith_node_input(b, 0)->skippable_zeros;
    const bool wants_dx = node->lowered.flows[0] != PITH_FLOW_NONE;

    if (sparse_x) {
        size_t masks = pith_pattern_masks(rows, node->in[0].width);
        self->x_pattern.by_row = pith_borrow(b, "row_masks", masks, sizeof(uint64_t), PITH_FORWARD);
        if (trains(self, PITH_WEIGHT))
            self->x_pattern.by_column = pith_borrow(b, "column_masks", masks, sizeof(uint64_t),
                                                    PITH_FORWARD | PITH_BACKWARD);
    }
    if (wants_dx && pith_halves(panels) > 1)
        self->second_dx = pith_borrow(b, "half_gradient", mul_sizes(rows, node->in[0].stride),
                                      sizeof(float), PITH_BACKWARD);
    if (!wants_dx && pith_has_sparse_gradient(b) &&
        node->updates[PITH_WEIGHT] == PITH_UPDATE_FUSED) {
        for (size_t half = 0; half < pith_halves(panels); half++) {
            size_t masks = pith_pattern_masks(rows, pith_half(panels, half).count);
            pith_pattern *dy = &self->dy_patterns[half];
            dy->by_row = pith_borrow(b, "dy_row_masks", masks, sizeof(uint64_t), PITH_BACKWARD);
            dy->by_column =
                pith_borrow(b, "dy_column_masks", masks, sizeof(uint64_t), PITH_BACKWARD);
        }
    }
    self->scratch_floats = round_up(
        pith_backward_scratch(b->kernels, &self->weights, rows, sparse_x && wants_dx), PITH_LINE);
    self->scratch =
        pith_borrow(b, "scratch", b->threads * self->scratch_floats, sizeof(float), PITH_BACKWARD);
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
        pith_add_tensor(d, names[head], "weight",
                        (pith_tensor){.info = {.rank = 2, .shape = {width, inputs}},
                                      .parameter = weight,
                                      .columns = columns,
                                      .row_step = 1,
                                      .period = width,
                                      .column_step = inputs,
                                      .fan_in = inputs});
        pith_add_tensor(d, names[head], "bias", pith_vector_tensor(bias, columns, inputs));
    }
    d->graph.multiply_adds = add_sizes(d->graph.multiply_adds, mul_sizes(inputs, units));
    return output;
}

pith_id pith_add_dense(pith_draft *d, const char *name, pith_id input, size_t width)
{
    return pith_add_dense_heads(d, &name, 1, input, width);
}
