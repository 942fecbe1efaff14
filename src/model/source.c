/* Gathers a batch from the caller's data. */
#include "model/nodes.h"

enum { ROWS_AHEAD = 6 }; /* shuffled rows come from main memory */

static void gather(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)context, (void)worker;
    const pith_graph *g = pass->graph;
    const pith_data *data = &pass->reader->data;
    const size_t end = rows.first + rows.count, width = g->target.width;
    for (size_t row = rows.first, fetched = row; row < end; row++) {
        for (; fetched < min_size(row + ROWS_AHEAD, end); fetched++)
            pith_prefetch_row(data, g->picked[fetched]);
        float *values = pith_values_at(&g->target, row);
        if (!pith_read_row(pass->reader, g->picked[row], values))
            pass->bad_value = true;
        if (pass->binarize)
            pass->kernels->binarize(pith_pass_noise(pass, PITH_STREAM_BINARIZE),
                                    (pass->first_row + row) * width, values, width);
        if (pass->config->classes)
            g->labels[row] = data->labels[g->picked[row]];
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    size_t cost = pass->binarize ? PITH_COST_EXP : PITH_COST_COPY;
    pith_share_out(pass, pass->rows, 1, pass->graph->target.width * cost, gather, node);
}

pith_tensor pith_add_source(pith_builder *b)
{
    pith_tensor like = {.width = b->config->features, .activation = PITH_LINEAR, .from_data = true};
    pith_tensor target = pith_new_tensor(b, "batch", like, false);
    pith_node node = {.forward = forward};
    pith_add_node(b, "batch", &node, sizeof node);
    return target;
}
