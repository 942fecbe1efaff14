/* The backward products that skip zeros. They walk lists, which are made once for many panels. */

enum { UNITS_AHEAD = 6 }; /* by which fetching the weights leads Adam */

_Static_assert(sizeof(float[LIST_ROWS][PANEL_VECTORS][LANES]) <= UINT16_MAX, "offsets must fit");

static void list_nonzeros(const float *x, size_t stride, size_t rows, const uint64_t *masks,
                          size_t mask_stride, size_t b_stride, pith_lists lists)
{
    const uint32_t row_place = (uint32_t)(b_stride * sizeof(float)) + (1U << 16);
    pith_nonzero *next = lists.nonzeros;
    lists.bounds[0] = 0;
    for (size_t i = 0; i < lists.count; i++) {
        for (size_t block = 0; block * PITH_BLOCK < rows; block++) {
            const float *column = x + block * PITH_BLOCK * stride + i;
            const uint32_t first = (uint32_t)block * PITH_BLOCK * row_place;
            OPAQUE(column);
            for (uint64_t mask = masks[block * mask_stride + i]; mask; mask &= mask - 1) {
                const size_t row = lowest_bit(mask);
                *next++ = (pith_nonzero){first + (uint32_t)row * row_place, column[row * stride]};
            }
        }
        lists.bounds[i + 1] = (size_t)(next - lists.nonzeros);
    }
}

/* Over a panel's vectors. With a plain loop that runs once, Clang would keep the sums in memory. */
#define FOR_PANEL(v, vectors)                                                                      \
    UNROLL                                                                                         \
    for (size_t v = 0; (v) < PANEL_VECTORS; (v)++)                                                 \
        if ((v) < (vectors))

/* With dots, each load of b feeds two multiply-adds, and *dot = *before + b's row * weights. */
SPECIALISED void add_nonzero(const pith_nonzero *nonzero, const float *b, vec *sums,
                             const vec *weights, const float *before, float *dot, bool with_dots,
                             size_t vectors)
{
    const float *line = (const float *)((const char *)b + (uint16_t)nonzero->place);
    OPAQUE(line);
    const float factor = nonzero->value;
    if (!with_dots) {
        FOR_PANEL (v, vectors)
            sums[v] = vec_fma_by(vec_load(line + v * LANES), factor, sums[v]);
        return;
    }
    /* One chain of dependent multiply-adds would be too long for the core to overlap. */
    const size_t count = min_size(DOT_CHAINS, max_size(vectors / 2, 1));
    vec chains[DOT_CHAINS] = {vec_load(before)};
    FOR_PANEL (v, vectors) {
        const vec x = vec_get_once(line + v * LANES, LANES);
        vec *chain = &chains[v % count];
        sums[v] = vec_fma_by(x, factor, sums[v]);
        *chain = v > 0 && v < count ? vec_mul(x, weights[v]) : vec_fma(x, weights[v], *chain);
    }
    vec_store(dot, add_vectors(chains, count));
}

/* How far a product has got. Fresh dots start from zeros that are read again and again. */
typedef struct list_cursor {
    const pith_nonzero *next;
    const float *before;
    float *dot;
    size_t before_step;
} list_cursor;

/* Sums the list that goes up to `end`. */
SPECIALISED void sum_list(list_cursor *at, const pith_nonzero *end, const float *b,
                          const float *weights, vec *result, bool with_dots, size_t vectors)
{
    /* Without dots, the registers of the weights hold the sums of every second non-zero. */
    vec sums[PANEL_VECTORS], held[PANEL_VECTORS];
    FOR_PANEL (v, vectors) {
        sums[v] = vec_set(0);
        held[v] = with_dots ? vec_load(weights + v * LANES) : vec_set(0);
    }
    const size_t step = with_dots ? LANES : 0, before_step = with_dots ? at->before_step : 0;
    const size_t unroll = with_dots && DOTS_UNROLL == 1 ? 1 : 2;
    if ((size_t)(end - at->next) % unroll) {
        add_nonzero(at->next++, b, sums, held, at->before, at->dot, with_dots, vectors);
        at->before += before_step;
        at->dot += step;
    }
    for (; at->next != end;
         at->next += unroll, at->before += unroll * before_step, at->dot += unroll * step) {
        add_nonzero(at->next, b, sums, held, at->before, at->dot, with_dots, vectors);
        if (unroll == 2)
            add_nonzero(at->next + 1, b, with_dots ? sums : held, held, at->before + step,
                        at->dot + step, with_dots, vectors);
    }
    FOR_PANEL (v, vectors)
        result[v] = with_dots ? sums[v] : vec_add(sums[v], held[v]);
}

SPECIALISED void list_rows(const pith_list_product *job, size_t vectors)
{
    const pith_list_product p = *job; /* a copy, which no store can alias */
    float zeros[2 * LANES] = {0};
    list_cursor cursor = {.next = p.lists.nonzeros + p.lists.bounds[0],
                          .dot = p.dots ? p.dots : zeros,
                          .before_step = p.fresh_dots ? 0 : LANES};
    cursor.before = p.fresh_dots ? zeros : cursor.dot;
    for (size_t i = 0, at = 0; i < p.lists.count; i++, at += vectors * LANES) {
        /* Other cores have read these weights, and must give them up before Adam can write. */
        if (p.step && i + UNITS_AHEAD < p.lists.count) {
            UNROLL
            for (size_t v = 0; v < vectors * LANES; v += PITH_LINE)
                __builtin_prefetch(p.trained.weights + at + UNITS_AHEAD * vectors * LANES + v, 1);
        }
        if (p.upcoming.weights) {
            UNROLL
            for (size_t v = 0; v < vectors * LANES; v += PITH_LINE) {
                __builtin_prefetch(p.upcoming.weights + at + v, 1, 2);
                __builtin_prefetch(p.upcoming.mean + at + v, 0, 2);
                __builtin_prefetch(p.upcoming.square + at + v, 0, 2);
            }
        }
        vec sums[PANEL_VECTORS];
        const pith_nonzero *end = p.lists.nonzeros + p.lists.bounds[i + 1];
        if (p.dots)
            sum_list(&cursor, end, p.b, p.trained.weights + at, sums, true, vectors);
        else
            sum_list(&cursor, end, p.b, NULL, sums, false, vectors);
        if (p.start) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[v] = vec_add(sums[v], vec_load(p.start + at + v * LANES));
        }
        if (p.step) {
            /* Read here, so that it takes no registers from the loop above. */
            const pith_adam_step step = *p.step;
            adam_at(&step, p.trained, at, sums, vectors, LANES);
        } else {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                vec_store(p.c + at + v * LANES, sums[v]);
        }
    }
}

static void list_product(const pith_list_product *job)
{
#define ROWS(constant) list_rows(job, constant)
    WITH_CONSTANT(job->columns / LANES, PANEL_VECTORS, ROWS)
#undef ROWS
}

static void scatter_dots(pith_lists lists, float *dots, float *dx, size_t stride)
{
    /* The totals replace the vectors, a vector of them at a time. */
    const size_t count = lists.bounds[lists.count];
    float *totals = dots;
    for (size_t i = 0; i < count; i += LANES) {
        vec block[LANES];
        UNROLL
        for (size_t v = 0; v < LANES; v++)
            block[v] = vec_load(totals + (i + v) * LANES);
        vec_transpose(block);
        vec_store(totals + i, add_vectors(block, LANES));
    }
    const pith_nonzero *next = lists.nonzeros;
    for (size_t i = 0; i < lists.count; i++) {
        for (const pith_nonzero *end = lists.nonzeros + lists.bounds[i + 1]; next < end; next++)
            dx[(next->place >> 16) * stride + i] = *totals++;
    }
}
