/* Appends each row's one-hot label. */
#include "model/nodes.h"

#include <string.h>

typedef struct condition {
    pith_node node;
    pith_tensor input, output;
} condition;

static void append_labels(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const condition *self = context;
    const size_t width = self->input.width;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *values = pith_values_at(&self->output, row);
        memcpy(values, pith_values_at(&self->input, row), width * sizeof *values);
        memset(values + width, 0, pass->config->classes * sizeof *values);
        values[width + (size_t)pass->graph->labels[row % pass->rows]] = 1;
    }
}

static void strip_labels(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const condition *self = context;
    pass->kernels->pack(pith_gradient_at(&self->output, rows.first), self->output.stride,
                        rows.count, self->input.width, pith_gradient_at(&self->input, rows.first),
                        self->input.stride);
}

static void for_rows(condition *self, pith_pass *pass, pith_share_fn work)
{
    pith_share_out(pass, pith_tensor_rows(&self->input, pass), 1,
                   self->output.width * PITH_COST_COPY, work, self);
}

static void forward(pith_node *node, pith_pass *pass)
{
    for_rows((condition *)node, pass, append_labels);
}

static void backward(pith_node *node, pith_pass *pass)
{
    for_rows((condition *)node, pass, strip_labels);
}

pith_tensor pith_add_condition(pith_builder *b, const char *name, pith_tensor input)
{
    /* The output keeps the input's activation, so that its reader applies the derivative. */
    pith_tensor like = input;
    like.width = add_sizes(input.width, b->config->classes);
    pith_use(b, &input, PITH_FORWARD);
    condition self = {
        {forward, input.from_data ? NULL : backward}, input, pith_new_tensor(b, name, like, false)};
    pith_add_node(b, name, &self.node, sizeof self);
    return self.output;
}
