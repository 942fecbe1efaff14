/* Each row's label, one-hot. */
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

static void encode_labels(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_view *out = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        const size_t label = (size_t)pass->context->labels[row % pass->rows];
        assert(label < out->width);
        float *values = memset(pith_values_at(out, row), 0, out->width * sizeof *values);
        values[label] = 1;
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_COPY, encode_labels, &node->out);
}

static const pith_op_kind kind = {.name = "one_hot", .forward = forward};

pith_id pith_add_labels(pith_draft *d, const char *name, bool per_draw)
{
    pith_value output = {
        .width = d->config->classes, .per_draw = per_draw, .skippable_zeros = true};
    return pith_add_op(d, &kind, name, PITH_NONE, PITH_NONE, output);
}
