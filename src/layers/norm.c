#include "layers/norm.h"

#include <string.h>

enum { GROUPS = 8 }; /* of rows, each with its own sums, whatever the threads */

static size_t channels_of(const pith_value *value)
{
    return value->image.channels ? value->image.channels : value->width;
}

pith_id pith_add_norm_vector(pith_draft *d, const char *part, float start)
{
    const pith_op *op = &d->ops[d->graph.op_count - 1];
    const size_t channels = channels_of(&d->values[op->output]);
    const pith_id parameter = pith_add_parameter(d, part, 1, channels);
    pith_tensor tensor = pith_vector_tensor(parameter, (span){0, channels}, 0);
    tensor.start = start;
    pith_add_tensor(d, op->name, part, tensor);
    return parameter;
}

pith_id pith_add_norm(pith_draft *d, const pith_op_kind *kind, const char *name, pith_id input)
{
    pith_value value = d->values[input];
    value.skippable_zeros = false;
    const pith_id output = pith_add_op(d, kind, name, input, PITH_NONE, value);
    pith_add_norm_vector(d, "weight", 1);
    pith_add_norm_vector(d, "bias", 0);
    return output;
}

void pith_prepare_norm(pith_norm_node *self, pith_builder *b, unsigned stages)
{
    self->weight = pith_node_matrix(b, PITH_WEIGHT);
    self->bias = pith_node_matrix(b, PITH_BIAS);
    self->norm = (pith_norm){.count = self->node.out.width,
                             .channels = self->weight.width,
                             .weight = self->weight.trained.weights,
                             .bias = self->bias.trained.weights};
    self->group_floats = pith_row_stride(self->norm.channels);
    self->sums = pith_borrow(b, "sums", self->group_floats, GROUPS * sizeof(float), stages);
    self->products = pith_borrow(b, "products", self->group_floats, GROUPS * sizeof(float), stages);
}

void pith_norm_forward_row(const pith_norm_node *self, const pith_pass *pass, const pith_norm *norm,
                           size_t row)
{
    float *y = pith_values_at(&self->node.out, row);
    pass->kernels->norm_forward(norm, pith_values_at(&self->node.in[0], row), y);
    if (self->node.lowered.activation != PITH_LINEAR)
        pass->kernels->activate(self->node.lowered.activation, y, y, norm->count);
}

void pith_norm_backward_row(const pith_norm_node *self, const pith_pass *pass,
                            const pith_norm *norm, const float *offset, const float *slope,
                            size_t row)
{
    const pith_view *in = &self->node.in[0];
    if (!in->gradient)
        return;
    pass->kernels->norm_backward(norm, pith_values_at(in, row),
                                 pith_gradient_at(&self->node.out, row), offset, slope,
                                 pith_gradient_at(in, row));
    pith_clear_padding(pass->kernels, in, row);
}

typedef struct summing {
    const pith_norm_node *self;
    pith_norm_row_fn add_row;
} summing;

static void sum_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    (void)worker;
    const summing *s = context;
    const pith_norm_node *self = s->self;
    const size_t bytes = self->norm.channels * sizeof(float);
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        float *sums = memset(self->sums + group * self->group_floats, 0, bytes);
        float *products = memset(self->products + group * self->group_floats, 0, bytes);
        const span rows = even_part(pith_view_rows(&self->node.out, pass), GROUPS, group);
        for (size_t row = rows.first; row < rows.first + rows.count; row++)
            s->add_row(self, pass, row, sums, products);
    }
}

void pith_sum_norm_rows(pith_norm_node *self, pith_pass *pass, pith_norm_row_fn add_row)
{
    const size_t rows = div_up(pith_view_rows(&self->node.out, pass), GROUPS);
    pith_share_out(pass, GROUPS, 1, mul_sizes(self->norm.count * PITH_COST_COPY, rows), sum_groups,
                   &(summing){self, add_row});
    for (size_t group = 1; group < GROUPS; group++) {
        const size_t at = group * self->group_floats;
        pass->kernels->add_scaled(self->sums + at, 1, self->sums, self->norm.channels);
        pass->kernels->add_scaled(self->products + at, 1, self->products, self->norm.channels);
    }
}

void pith_add_norm_gradients(const pith_norm_node *self, const pith_pass *pass)
{
    if (self->bias.gradient)
        pass->kernels->add_scaled(self->sums, 1, self->bias.gradient, self->norm.channels);
    if (self->weight.gradient)
        pass->kernels->add_scaled(self->products, 1, self->weight.gradient, self->norm.channels);
}
