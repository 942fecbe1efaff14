#include "graph/share.h"

enum {
    LEAST_SHARE = 1 << 16, /* multiply-adds; less costs more to hand over than to do */
    AMPLE_SHARE = 1 << 25, /* no loss in cutting finer, so that a slow thread can be relieved */
    SHARES_PER_THREAD = 4,
    TILE_LINES = 4
};

size_t pith_count_shares(const pith_pass *pass, size_t cost)
{
    const size_t threads = pass->team->present;
    if (threads == 1)
        return 1;
    const size_t each = max_size(min_size(cost / threads / AMPLE_SHARE, SHARES_PER_THREAD), 1);
    return max_size(min_size(threads * each, cost / LEAST_SHARE), 1);
}

typedef struct sharing {
    pith_pass *pass;
    size_t count, unit, shares;
    pith_share_fn work;
    void *context;
} sharing;

static void run_share(void *context, size_t task, unsigned worker)
{
    const sharing *s = context;
    s->work(s->context, s->pass, aligned_part(s->count, s->unit, s->shares, task), worker);
}

void pith_share_out(pith_pass *pass, size_t count, size_t unit, size_t cost, pith_share_fn work,
                    void *context)
{
    const size_t wanted = pith_count_shares(pass, mul_sizes(count, cost));
    if (wanted == 1) {
        work(context, pass, (span){0, count}, 0);
        return;
    }
    sharing s = {pass, count, unit, min_size(wanted, div_up(count, unit)), work, context};
    pith_team_for(pass->team, s.shares, run_share, &s);
}

typedef struct tiling {
    span lines;
    pith_panels panels;
    pith_tile_fn work;
    void *context;
} tiling;

/* Elements are counted a run of panels after another, and line by line within it. Returns how many
 * lines of `columns` come before an element, to the nearest whole tile of a product. */
static size_t lines_before(size_t element, span columns, size_t lines)
{
    if (element <= columns.first * lines)
        return 0;
    const size_t before = (element - columns.first * lines) / columns.count;
    return before >= lines ? lines
                           : min_size((before + TILE_LINES / 2) / TILE_LINES * TILE_LINES, lines);
}

static void run_tiles(void *context, pith_pass *pass, span elements, unsigned worker)
{
    const tiling *t = context;
    for (span run = {0, t->panels.together}; run.first < t->panels.count; run.first += run.count) {
        const span columns = pith_columns(t->panels, run);
        const size_t first = lines_before(elements.first, columns, t->lines.count);
        const size_t end = lines_before(elements.first + elements.count, columns, t->lines.count);
        if (first < end)
            t->work(t->context, pass, (span){t->lines.first + first, end - first}, run, worker);
    }
}

void pith_share_tiles(pith_pass *pass, span lines, pith_panels panels, size_t element_cost,
                      pith_tile_fn work, void *context)
{
    pith_share_out(pass, lines.count * panels.padded, 1, element_cost, run_tiles,
                   &(tiling){lines, panels, work, context});
}
