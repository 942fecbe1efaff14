/* A fully connected layer. Each batch takes the dense or the zero-skipping products, by the share
 * of its input that is not zero. */
#include "model/nodes.h"

#include <math.h>
#include <string.h>

enum {
    TURNING_ROWS = 16, /* whose dense product takes as long as transposing its result */
    BLOCK_COST = PITH_BLOCK * PITH_COST_COPY, /* of finding one column's non-zeros in a block */
    BAND_ROWS = 128,                          /* a band's part of a panel stays in L2 */
    ADAM_COST = 64,                           /* of one weight, in multiply-adds */
    FETCH_COST = 12                           /* of reading one */
};

typedef struct dense {
    pith_node node;
    pith_tensor input, output;
    pith_matrix weights, bias;
    pith_pattern pattern; /* room for it, if the input can have zeros that may be skipped */
    float *scratch;       /* [threads][scratch_floats] */
    size_t scratch_floats;
    float *second_gradient; /* the second half's part of the input's gradient */

    pith_pattern dy_patterns[2]; /* room for each half's, in a first layer with a ReLU */

    /* Of this pass: */
    pith_operand x;
    double x_cost; /* of a product with it, as a share of the dense one's */
    size_t bands;
    atomic_size_t nonzeros[2]; /* of x in the first; then of each half of dy */
} dense;

static void count_nonzeros(const pith_pass *pass, const pith_operand *x, span blocks,
                           atomic_size_t *total)
{
    size_t nonzeros = 0;
    for (size_t block = blocks.first; block < blocks.first + blocks.count; block++)
        nonzeros += pith_find_pattern(pass->kernels, x, block);
    atomic_fetch_add_explicit(total, nonzeros, memory_order_relaxed);
}

static void find_pattern(void *context, pith_pass *pass, span blocks, unsigned worker)
{
    (void)worker;
    dense *self = context;
    count_nonzeros(pass, &self->x, blocks, &self->nonzeros[0]);
}

static void choose_products(dense *self, pith_pass *pass)
{
    const pith_tensor *in = &self->input;
    pith_operand *x = &self->x;
    *x = (pith_operand){in->values,
                        pith_tensor_rows(in, pass),
                        in->width,
                        in->stride,
                        {self->pattern.by_row, pass->training ? self->pattern.by_column : NULL}};
    self->x_cost = 1;
    if (!x->pattern.by_row)
        return;
    atomic_store_explicit(&self->nonzeros[0], 0, memory_order_relaxed);
    pith_share_out(pass, div_up(x->rows, PITH_BLOCK), 1, mul_sizes(x->columns, BLOCK_COST),
                   find_pattern, self);
    self->x_cost =
        fmin(pith_skipping_cost(pass->kernels, x, self->nonzeros[0], self->weights.width), 1);
    if (self->x_cost == 1)
        x->pattern.by_row = NULL;
}

/* A tile is one band of rows by one panel. They are counted by half, then band, then panel. */
static void multiply_tiles(void *context, pith_pass *pass, span tiles, unsigned worker)
{
    (void)worker;
    const dense *self = context;
    const pith_forward job = {&self->weights,
                              self->x,
                              self->bias.trained.weights,
                              self->output.activation,
                              self->output.values,
                              self->output.stride};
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
    choose_products(self, pass);
    size_t rows = self->x.rows, panels = self->weights.panels.count, threads = pass->team->present;
    self->bands = div_up(rows, BAND_ROWS);
    while (self->bands * panels % threads && rows / (self->bands + 1) >= 8)
        self->bands++;
    size_t cost =
        mul_sizes(pith_matrix_floats(&self->weights) / panels, rows / self->bands + FETCH_COST);
    pith_share_out(pass, self->bands * panels, 1, cost, multiply_tiles, self);
}

/* Completes the gradient by the input's values, and turns it into that by their pre-activations. */
static void finish_input_gradient(void *context, pith_pass *pass, span units, unsigned worker)
{
    (void)worker;
    const dense *self = context;
    const pith_tensor *in = &self->input;
    const pith_kernels *k = pass->kernels;
    const bool chained = self->x.pattern.by_row || in->activation == PITH_LINEAR;
    const size_t padding = round_up(units.count, k->lanes) - units.count;
    for (size_t row = 0; row < self->x.rows; row++) {
        size_t at = row * in->stride + units.first;
        if (self->second_gradient)
            k->add_scaled(self->second_gradient + at, 1, in->gradient + at, units.count);
        if (!chained)
            k->chain(in->activation, in->values + at, in->gradient + at, units.count);
        if (padding)
            memset(in->gradient + at + units.count, 0, padding * sizeof(float));
    }
}

static pith_operand dy_half(const dense *self, size_t half)
{
    span columns = pith_half(self->weights.panels, half);
    return (pith_operand){self->output.gradient + columns.first, self->x.rows, columns.count,
                          self->output.stride, self->dy_patterns[half]};
}

static void find_dy_pattern(void *context, pith_pass *pass, size_t half, span blocks,
                            unsigned worker)
{
    (void)worker;
    dense *self = context;
    pith_operand dy = dy_half(self, half);
    count_nonzeros(pass, &dy, blocks, &self->nonzeros[half]);
}

/* Skipping dy's zeros leaves the gradient transposed. */
static double turning_cost(const dense *self) { return TURNING_ROWS / (double)self->x.rows; }

/* Looks at dy only if a likely density of it could win. */
static bool may_skip_dy(const dense *self)
{
    return self->dy_patterns[0].by_row && self->x_cost > turning_cost(self) + 0.25;
}

static void backpropagate_half(void *context, pith_pass *pass, size_t half, span units,
                               unsigned worker)
{
    dense *self = context;
    float *scratch = self->scratch + worker * self->scratch_floats;
    pith_backward job = {.matrix = &self->weights,
                         .panels = pith_half_panels(self->weights.panels, half),
                         .x = self->x,
                         .dy = self->output.gradient,
                         .dy_stride = self->output.stride,
                         .dx = half ? self->second_gradient : self->input.gradient,
                         .step = pass->adam};
    if (may_skip_dy(self)) {
        pith_operand dy = dy_half(self, half);
        double cost = pith_skipping_cost(pass->kernels, &dy, self->nonzeros[half], self->x.columns);
        if (cost + turning_cost(self) < self->x_cost)
            job.dy_masks = dy.pattern.by_column;
        job.dy_mask_stride = round_up(dy.columns, PITH_BLOCK);
    }
    pith_backpropagate(pass->kernels, &job, units, scratch);
    if (job.dx && !self->second_gradient)
        finish_input_gradient(self, pass, units, worker);
    /* The bias is a matrix whose input is all ones. The last share is never the largest. */
    if (units.first + units.count == self->weights.depth) {
        static const float one = 1;
        job.matrix = &self->bias;
        job.x = (pith_operand){.values = &one, .rows = self->x.rows, .columns = 1, .stride = 0};
        job.dx = NULL;
        job.dy_masks = NULL;
        pith_backpropagate(pass->kernels, &job, (span){0, 1}, scratch);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    dense *self = (dense *)node;
    const pith_matrix *w = &self->weights;
    if (may_skip_dy(self)) {
        self->nonzeros[0] = self->nonzeros[1] = 0;
        pith_share_halves(pass, pith_halves(w->panels), div_up(self->x.rows, PITH_BLOCK), 1,
                          mul_sizes(pith_half(w->panels, 0).count, BLOCK_COST), find_dy_pattern,
                          self);
    }
    size_t cost = mul_sizes(pith_half(w->panels, 0).count, 2 * self->x.rows + ADAM_COST);
    pith_share_halves(pass, pith_halves(w->panels), w->depth, PITH_LINE, cost, backpropagate_half,
                      self);
    if (self->second_gradient)
        pith_share_out(pass, w->depth, PITH_LINE, self->x.rows * PITH_COST_COPY,
                       finish_input_gradient, self);
}

static void name_parameters(pith_builder *b, const char *name, const dense *self, span units)
{
    size_t inputs = self->weights.depth;
    pith_name_parameter(b, name, "weight",
                        (pith_parameter){.info = {.rank = 2, .shape = {units.count, inputs}},
                                         .matrix = self->weights,
                                         .columns = units,
                                         .row_step = 1,
                                         .period = units.count,
                                         .column_step = inputs,
                                         .fan_in = inputs});
    pith_name_parameter(b, name, "bias", pith_vector_parameter(self->bias, units, inputs));
}

pith_tensor pith_add_dense(pith_builder *b, const pith_layer *layer, pith_tensor input,
                           pith_matrix *weights)
{
    const char *name = layer->name;
    dense self = {.node = {forward, backward}, .input = input};
    pith_use(b, &input, PITH_FORWARD | PITH_BACKWARD);
    self.output = pith_layer_output(b, layer, &input);
    self.weights =
        pith_new_matrix(b, name, "weight", input.width, layer->width, layer->store_gradient);
    self.bias = pith_new_matrix(b, name, "bias", 1, layer->width, false);
    size_t parts = layer->second_name ? 2 : 1;
    for (size_t i = 0; i < parts; i++)
        name_parameters(b, i ? layer->second_name : name, &self, even_part(layer->width, parts, i));

    /* Where a ReLU gave zero, no gradient is wanted either. */
    if (input.from_data || input.activation == PITH_RELU) {
        size_t masks = pith_pattern_masks(pith_capacity(b, &input), input.width);
        self.pattern.by_row =
            pith_borrow(b, name, "row_masks", masks, sizeof(uint64_t), PITH_FORWARD);
        if (!b->options->inference_only)
            self.pattern.by_column = pith_borrow(b, name, "column_masks", masks, sizeof(uint64_t),
                                                 PITH_FORWARD | PITH_BACKWARD);
    }
    const size_t rows = pith_capacity(b, &input);
    if (!input.from_data && pith_halves(self.weights.panels) > 1)
        self.second_gradient = pith_borrow(b, name, "half_gradient", mul_sizes(rows, input.stride),
                                           sizeof(float), PITH_BACKWARD);
    const bool stored = layer->store_gradient || b->options->keep_gradients;
    if (input.from_data && layer->activation == PITH_RELU && !stored) {
        for (size_t half = 0; half < pith_halves(self.weights.panels); half++) {
            size_t masks = pith_pattern_masks(rows, pith_half(self.weights.panels, half).count);
            self.dy_patterns[half] = (pith_pattern){
                pith_borrow(b, name, "dy_row_masks", masks, sizeof(uint64_t), PITH_BACKWARD),
                pith_borrow(b, name, "dy_column_masks", masks, sizeof(uint64_t), PITH_BACKWARD)};
        }
    }
    const bool fused = input.activation == PITH_RELU;
    self.scratch_floats =
        round_up(pith_backward_scratch(b->kernels, &self.weights, rows, fused), PITH_LINE);
    self.scratch = pith_borrow(b, name, "scratch", b->threads * self.scratch_floats, sizeof(float),
                               PITH_BACKWARD);

    b->graph.multiply_adds =
        add_sizes(b->graph.multiply_adds, mul_sizes(input.width, layer->width));
    if (layer->is_output)
        b->graph.output_bias = self.bias;
    if (weights)
        *weights = self.weights;
    pith_add_node(b, name, &self.node, sizeof self);
    return self.output;
}
