/* The backward products that skip zeros. They walk lists, which are made once for many panels. */

enum { UNITS_AHEAD = 6 };

_Static_assert(sizeof(float[LIST_ROWS][PANEL_VECTORS][LANES]) <= UINT16_MAX, "offsets must fit");

static void list_nonzeros(const float *x, size_t stride, size_t rows, const uint64_t *masks,
                          size_t mask_stride, size_t b_stride, pith_lists lists)
{
    const uint32_t row_place = (uint32_t)(b_stride * sizeof(float)) + (1U << 16);
    pith_nonzero *next = lists.nonzeros + lists.bounds[0];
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

/* With `dot`, each load of b feeds two multiply-adds. */
SPECIALISED void add_nonzero(const pith_nonzero *nonzero, const float *b, vec *sums,
                             const vec *weights, const float *before, float *dot, bool with_dots,
                             size_t vectors)
{
    const float *line = (const float *)((const char *)b + (uint16_t)nonzero->place);
    OPAQUE(line);
    const float factor = nonzero->value;
    if (!with_dots) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[v] = vec_fma_by(vec_load(line + v * LANES), factor, sums[v]);
        return;
    }
    /* One chain of dependent multiply-adds would be too long for the core to overlap. */
    const bool two_chains = vectors > 3;
    vec chains[2] = {vec_load(before)};
    UNROLL
    for (size_t v = 0; v < vectors; v++) {
        const vec x = vec_get_once(line + v * LANES, LANES);
        vec *chain = &chains[two_chains && v % 2];
        sums[v] = vec_fma_by(x, factor, sums[v]);
        *chain = two_chains && v == 1 ? vec_mul(x, weights[v]) : vec_fma(x, weights[v], *chain);
    }
    vec_store(dot, two_chains ? vec_add(chains[0], chains[1]) : chains[0]);
}

SPECIALISED void list_rows(const pith_list_product *job, bool with_dots, size_t vectors)
{
    /* Copies, which no store can alias. */
    const pith_list_product p = *job;
    const pith_adam_step step = p.step ? *p.step : (pith_adam_step){0};
    const pith_nonzero *next = p.lists.nonzeros + p.lists.bounds[0];
    /* Fresh dots start from zeros that are read again and again. */
    float zeros[2 * LANES] = {0};
    float *dot = with_dots ? p.dots + p.lists.bounds[0] * LANES : zeros;
    const float *before = p.fresh_dots ? zeros : dot;
    const size_t step_dot = with_dots ? LANES : 0, step_before = p.fresh_dots ? 0 : step_dot;
    for (size_t i = 0, at = 0; i < p.lists.count; i++, at += vectors * LANES) {
        /* Without dots, the registers of the weights hold the sums of every second non-zero. */
        vec sums[PANEL_VECTORS], held[PANEL_VECTORS];
        UNROLL
        for (size_t v = 0; v < vectors; v++) {
            sums[v] = vec_set(0);
            held[v] = with_dots ? vec_load(p.trained.weights + at + v * LANES) : vec_set(0);
        }
        /* Other cores have read these weights, and must give them up before Adam can write. */
        if (p.step && i + UNITS_AHEAD < p.lists.count) {
            UNROLL
            for (size_t v = 0; v < vectors * LANES; v += PITH_LINE)
                __builtin_prefetch(p.trained.weights + at + UNITS_AHEAD * vectors * LANES + v, 1);
        }
        const pith_nonzero *end = p.lists.nonzeros + p.lists.bounds[i + 1];
        if ((end - next) % 2) {
            add_nonzero(next++, p.b, sums, held, before, dot, with_dots, vectors);
            before += step_before;
            dot += step_dot;
        }
        for (; next != end; next += 2, before += 2 * step_before, dot += 2 * step_dot) {
            add_nonzero(next, p.b, sums, held, before, dot, with_dots, vectors);
            add_nonzero(next + 1, p.b, with_dots ? sums : held, held, before + step_dot,
                        dot + step_dot, with_dots, vectors);
        }
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[v] = with_dots ? sums[v] : vec_add(sums[v], held[v]);
        if (p.start) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[v] = vec_add(sums[v], vec_load(p.start + at + v * LANES));
        }
        if (p.step) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                adam_vector(&step, p.trained, at + v * LANES, sums[v], LANES);
        } else {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                vec_store(p.c + at + v * LANES, sums[v]);
        }
    }
}

static void list_product(const pith_list_product *job)
{
#define PLAIN(constant) list_rows(job, false, constant)
#define WITH_DOTS(constant) list_rows(job, true, constant)
    if (job->dots) {
        WITH_CONSTANT(job->columns / LANES, PANEL_VECTORS, WITH_DOTS)
    } else {
        WITH_CONSTANT(job->columns / LANES, PANEL_VECTORS, PLAIN)
    }
#undef PLAIN
#undef WITH_DOTS
}

static void scatter_dots(pith_lists lists, float *dots, float *dx, size_t stride)
{
    /* The totals replace the vectors, a vector of them at a time. */
    const size_t first = lists.bounds[0], count = lists.bounds[lists.count] - first;
    float *totals = dots + first * LANES;
    for (size_t i = 0; i < count; i += LANES) {
        vec block[LANES];
        UNROLL
        for (size_t v = 0; v < LANES; v++)
            block[v] = vec_load(totals + (i + v) * LANES);
        vec_transpose(block);
        UNROLL
        for (size_t v = LANES - 1; v > 0; v--) /* as a tree, which shortens the chain */
            block[v & (v - 1)] = vec_add(block[v & (v - 1)], block[v]);
        vec_store(totals + i, block[0]);
    }
    const pith_nonzero *next = lists.nonzeros + first;
    for (size_t i = 0; i < lists.count; i++) {
        for (const pith_nonzero *end = lists.nonzeros + lists.bounds[i + 1]; next < end; next++)
            dx[(next->place >> 16) * stride + i] = *totals++;
    }
}
