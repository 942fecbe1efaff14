/* Gathers a batch from the caller's data. */
#include "graph/share.h"
#include "model/assemble.h"
#include "model/reader.h"

enum { ROWS_AHEAD = 6 }; /* shuffled rows come from main memory */

static void gather(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_view *out = context;
    const pith_context *c = pass->context;
    const pith_data *data = &pass->reader->data;
    const size_t end = rows.first + rows.count, width = out->width;
    for (size_t row = rows.first, fetched = row; row < end; row++) {
        for (; fetched < min_size(row + ROWS_AHEAD, end); fetched++)
            pith_prefetch_row(data, c->picked[fetched]);
        float *values = pith_values_at(out, row);
        if (!pith_read_row(pass->reader, c->picked[row], values))
            pass->bad_value = true;
        if (pass->config->classes)
            c->labels[row] = data->labels[c->picked[row]];
    }
    if (pass->binarize)
        pass->kernels->binarize(pith_pass_noise(pass, PITH_STREAM_BINARIZE),
                                (pass->first_row + rows.first) * width, pith_some_rows(out, rows));
}

static void forward(pith_node *node, pith_pass *pass)
{
    size_t cost = pass->binarize ? PITH_COST_EXP : PITH_COST_COPY;
    pith_share_rows(pass, &node->out, cost, gather, &node->out);
}

static const pith_op_kind kind = {.name = "source", .forward = forward};

pith_id pith_add_source(pith_draft *d)
{
    pith_value rows = {
        .width = d->config->features, .image = d->config->shape, .skippable_zeros = true};
    return pith_add_op(d, &kind, "batch", PITH_NONE, PITH_NONE, rows);
}
