/* Walks a graph, and shares each node's work among the threads. */
#include "model/graph.h"

#include <string.h>

enum {
    LEAST_SHARE = 1 << 16, /* multiply-adds; less costs more to hand over than to do */
    AMPLE_SHARE = 1 << 22, /* no loss in cutting finer, so that a slow thread can be relieved */
    SHARES_PER_THREAD = 4
};

typedef struct sharing {
    pith_pass *pass;
    size_t count, unit, shares; /* in each half */
    pith_share_fn work;         /* or else: */
    pith_half_fn work_on_half;
    void *context;
} sharing;

static void run_share(void *context, size_t task, unsigned worker)
{
    const sharing *s = context;
    span share = aligned_part(s->count, s->unit, s->shares, task % s->shares);
    if (s->work)
        s->work(s->context, s->pass, share, worker);
    else
        s->work_on_half(s->context, s->pass, task / s->shares, share, worker);
}

static void share(sharing s, size_t halves, size_t cost)
{
    size_t threads = s.pass->team->present, total = mul_sizes(s.count * halves, cost);
    size_t each = max_size(min_size(total / threads / AMPLE_SHARE, SHARES_PER_THREAD), 1);
    size_t tasks = threads > 1 ? min_size(threads * each, total / LEAST_SHARE) : 0;
    s.shares = max_size(min_size(div_up(tasks, halves), div_up(s.count, s.unit)), 1);
    if (tasks > 1) {
        pith_team_for(s.pass->team, s.shares * halves, run_share, &s);
        return;
    }
    for (size_t half = 0; half < halves; half++)
        run_share(&s, half, 0);
}

void pith_share_out(pith_pass *pass, size_t count, size_t unit, size_t cost, pith_share_fn work,
                    void *context)
{
    share((sharing){pass, count, unit, .work = work, .context = context}, 1, cost);
}

void pith_share_halves(pith_pass *pass, size_t halves, size_t count, size_t unit, size_t cost,
                       pith_half_fn work, void *context)
{
    share((sharing){pass, count, unit, .work_on_half = work, .context = context}, halves, cost);
}

void pith_run_forward(pith_pass *pass, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        pith_node *node = pass->graph->nodes[i];
        if (node->forward)
            node->forward(node, pass);
    }
}

static void clear_share(void *context, pith_pass *pass, span share, unsigned worker)
{
    (void)pass, (void)worker;
    const pith_matrix *matrix = context;
    memset(matrix->gradient + share.first, 0, share.count * sizeof(float));
}

static void update_share(void *context, pith_pass *pass, span share, unsigned worker)
{
    (void)worker;
    const pith_matrix *matrix = context;
    pass->kernels->adam(pass->adam, pith_trained_at(matrix, share.first),
                        matrix->gradient + share.first, share.count);
}

static void for_stored_gradients(pith_pass *pass, size_t cost, pith_share_fn work)
{
    for (size_t i = 0; i < pass->graph->matrix_count; i++) {
        pith_matrix *matrix = &pass->graph->matrices[i];
        if (matrix->gradient)
            pith_share_out(pass, pith_matrix_floats(matrix), PITH_LINE, cost, work, matrix);
    }
}

void pith_run_backward(pith_pass *pass)
{
    for_stored_gradients(pass, PITH_COST_COPY, clear_share);
    for (size_t i = pass->graph->node_count; i-- > 0;) {
        pith_node *node = pass->graph->nodes[i];
        if (node->backward)
            node->backward(node, pass);
    }
    if (pass->adam)
        for_stored_gradients(pass, PITH_COST_EXP, update_share);
}
