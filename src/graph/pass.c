/* Walks a context's nodes. */
#include "graph/share.h"

#include <assert.h>
#include <string.h>

void pith_run_forward(pith_pass *pass, pith_section first, pith_section last)
{
    pith_run_ops(pass, pith_section_start(pass->graph, first), pass->graph->section_ends[last]);
}

void pith_run_ops(pith_pass *pass, pith_id first, pith_id end)
{
    assert(pass->rows <= pass->context->most_rows);
    assert(pass->rows * pass->draws <= pass->context->most_draw_rows);
    for (pith_id id = first; id < end; id++) {
        pith_node *node = pass->context->nodes[id];
        if (node && node->lowered.forward_in == id)
            node->kind->forward(node, pass);
    }
}

typedef struct accumulation {
    const pith_view *part;
    float *total;
} accumulation;

static void accumulate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const accumulation *a = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        pass->kernels->add_scaled(pith_gradient_at(a->part, row), 1,
                                  a->total + row * a->part->stride, a->part->width);
}

void pith_run_backward(pith_pass *pass)
{
    assert(pass->backward_follows);
    for (pith_id id = pass->graph->op_count; id-- > 0;) {
        pith_node *node = pass->context->nodes[id];
        if (!node || node->lowered.backward_in != id)
            continue;
        node->kind->backward(node, pass);
        for (size_t i = 0; i < PITH_MAX_INPUTS; i++) {
            if (node->lowered.flows[i] == PITH_FLOW_ACCUMULATE)
                pith_share_rows(pass, &node->in[i], PITH_COST_COPY, accumulate,
                                &(accumulation){&node->in[i], node->totals[i]});
        }
    }
}

void pith_copy_gradient(const pith_pass *pass, const pith_view *from, size_t first_column,
                        const pith_view *to, span rows)
{
    assert(first_column + to->width <= from->width);
    pass->kernels->pack(pith_gradient_at(from, rows.first) + first_column, from->stride, rows.count,
                        to->width, pith_gradient_at(to, rows.first), to->stride);
}

void pith_clear_padding(const pith_kernels *kernels, const pith_view *view, size_t row)
{
    const size_t padding = round_up(view->width, kernels->lanes) - view->width;
    memset(pith_gradient_at(view, row) + view->width, 0, padding * sizeof(float));
}
