#include "graph/share.h"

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
    size_t tasks = min_size(threads * each, total / LEAST_SHARE);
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
    if (pass->team->present == 1)
        work(context, pass, (span){0, count}, 0);
    else
        share((sharing){pass, count, unit, .work = work, .context = context}, 1, cost);
}

void pith_share_halves(pith_pass *pass, size_t halves, size_t count, size_t unit, size_t cost,
                       pith_half_fn work, void *context)
{
    if (pass->team->present > 1) {
        share((sharing){pass, count, unit, .work_on_half = work, .context = context}, halves, cost);
        return;
    }
    for (size_t half = 0; half < halves; half++)
        work(context, pass, half, (span){0, count}, 0);
}
