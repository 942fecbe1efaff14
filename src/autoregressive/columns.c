/* An autoregressive decoder for rows that are not images: masked dense layers over the columns in
 * their order (Germain et al., 2015). The first layer sees the decoder's output and the columns;
 * the last sees the hidden units and the columns, and its result is added to the decoder's output.
 */
#include "autoregressive/autoregressive.h"
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <string.h>

enum { BAND = 64 }; /* rows that are swept together */

typedef struct column_sweeper {
    pith_node node;
    pith_matrix weights[PITH_MAX_DECODER_DEPTH + 1], biases[PITH_MAX_DECODER_DEPTH + 1];
    float *scratch; /* [threads][lines][BAND] */
    size_t lines;
} column_sweeper;

/* How many of the first columns a hidden unit depends on. */
static size_t sight(const pith_config *c, size_t unit)
{
    return pith_sight(unit, c->decoder_width, c->features);
}

static bool first_mask(const pith_config *c, size_t input, size_t unit)
{
    return input < c->features + sight(c, unit);
}

static bool hidden_mask(const pith_config *c, size_t input, size_t unit)
{
    return sight(c, input) <= sight(c, unit);
}

static bool last_mask(const pith_config *c, size_t input, size_t column)
{
    return input < c->decoder_width ? sight(c, input) <= column : input - c->decoder_width < column;
}

/* A sweep keeps each unit and column as a line of BAND rows. Adds to `sums` what some inputs of a
 * layer give one of its units. */
static void add_inputs(const pith_kernels *kernels, const pith_matrix *weights, span inputs,
                       const float *lines, size_t unit, size_t rows, float *sums)
{
    const size_t at = pith_element(weights, inputs.first, unit);
    const size_t step = pith_element(weights, inputs.first + 1, unit) - at;
    kernels->product(&(pith_product){1, inputs.count, rows, weights->trained.weights + at, 0, step,
                                     lines, BAND, sums, .c = sums});
}

static float *start_sums(const pith_matrix *bias, size_t unit, float *sums)
{
    for (size_t i = 0; i < BAND; i++)
        sums[i] = bias->trained.weights[unit];
    return sums;
}

/* Each hidden unit is computed once, as soon as the columns that it sees are chosen. */
static void sweep_lanes(const column_sweeper *self, const pith_pass *pass, span rows, float *lines)
{
    const pith_config *c = pass->config;
    const pith_kernels *k = pass->kernels;
    const pith_view *output = &pass->context->output;
    const size_t columns = c->features, width = c->decoder_width, depth = c->decoder_depth;
    float *chosen = lines + columns * BAND, *hidden = chosen + columns * BAND;
    k->transpose(pith_values_at(output, rows.first), output->stride, rows.count, columns, lines,
                 BAND);
    for (size_t column = 0, ready = 0; column < columns; column++) {
        const size_t first = ready;
        while (ready < width && sight(c, ready) == column)
            ready++;
        const float *inputs = lines;
        for (size_t layer = 0; layer < depth; layer++) {
            float *units = hidden + layer * width * BAND;
            for (size_t unit = first; unit < ready; unit++) {
                float *sums = start_sums(&self->biases[layer], unit, units + unit * BAND);
                add_inputs(k, &self->weights[layer], (span){0, layer ? ready : columns + column},
                           inputs, unit, rows.count, sums);
                k->activate(c->activation, sums, sums, rows.count);
            }
            inputs = units;
        }
        const pith_matrix *last = &self->weights[depth];
        float *sums = start_sums(&self->biases[depth], column, chosen + column * BAND);
        k->add_scaled(lines + column * BAND, 1, sums, rows.count);
        add_inputs(k, last, (span){0, ready}, inputs, column, rows.count, sums);
        add_inputs(k, last, (span){width, column}, chosen, column, rows.count, sums);
        pith_choose_values(pass, rows, column, sums);
    }
}

static void sweep_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    const column_sweeper *self = context;
    for (size_t done = 0; done < rows.count; done += BAND)
        sweep_lanes(self, pass, (span){rows.first + done, min_size(BAND, rows.count - done)},
                    self->scratch + worker * self->lines * BAND);
}

static void sweep(pith_node *node, pith_pass *pass)
{
    const column_sweeper *self = (column_sweeper *)node;
    pith_share_out(pass, pass->rows, PITH_LINE, pith_matrix_floats(&self->weights[0]), sweep_rows,
                   node);
}

/* In an ordinary pass, the layers that follow do the work. */
static void forward(pith_node *node, pith_pass *pass) { (void)node, (void)pass; }

static void prepare(pith_node *node, pith_builder *b)
{
    column_sweeper *self = (column_sweeper *)node;
    const pith_config *c = b->config;
    const pith_op *op = &b->graph->ops[node->id];
    for (size_t layer = 0; layer <= c->decoder_depth; layer++, op++) {
        while (op->parameter_count == 0)
            op++;
        self->weights[layer] = b->matrices[op->parameters[PITH_WEIGHT]];
        self->biases[layer] = b->matrices[op->parameters[PITH_BIAS]];
    }
    self->lines = (size_t)2 * c->features + (size_t)c->decoder_depth * c->decoder_width;
    self->scratch =
        pith_borrow(b, "lines", self->lines, b->threads * sizeof(float[BAND]), PITH_FORWARD);
}

static const pith_op_kind kind = {.name = "column_sweep",
                                  .node_bytes = sizeof(column_sweeper),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .sweep = sweep};

pith_id pith_add_column_decoder(pith_draft *d)
{
    const pith_config *c = d->config;
    pith_graph *g = &d->graph;
    pith_add_op(d, &kind, "columns.sweep", g->preceding, PITH_NONE, (pith_value){0});
    g->sweeper = g->op_count - 1;
    const pith_id columns =
        d->values[g->output].per_draw
            ? pith_add_repetition(d, "columns.preceding", g->preceding, c->features)
            : g->preceding;
    pith_id x = pith_add_concatenation(d, "columns.input", g->output, columns);
    for (unsigned i = 1; i <= c->decoder_depth; i++) {
        x = pith_add_masked_dense(d, pith_format_name("columns.fc%u", i).text, x, c->decoder_width,
                                  i == 1 ? first_mask : hidden_mask);
        x = pith_add_activation(d, x, c->activation);
    }
    x = pith_add_concatenation(d, "columns.both", x, columns);
    x = pith_add_masked_dense(d, "columns.output", x, c->features, last_mask);
    return pith_add_sum(d, "columns.sum", x, g->output);
}
