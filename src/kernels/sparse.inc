/* The forward product that skips zeros: a row of sums stays in registers while its mask is walked.
 */

enum {
    FETCHED = 2 * PITH_LINE, /* floats of each upcoming block, for each row */
    ROWS_AHEAD = 4           /* of a, which another core may have written */
};

/* The panels are `first` and `second` vectors wide. Constant strides save two multiplications for
 * each non-zero. */
SPECIALISED void add_row(const pith_sparse_product *p, const float *a, size_t k, vec *sums,
                         size_t first, size_t second)
{
    const float factor = a[k];
    const float *line = p->b[0] + k * first * LANES;
    const float *other = second ? p->b[1] + k * second * LANES : line;
    OPAQUE(line);
    OPAQUE(other);
    UNROLL
    for (size_t v = 0; v < first + second; v++) {
        if (v == first)
            IN_ORDER();
        const float *b = v < first ? line + v * LANES : other + (v - first) * LANES;
        sums[v] = vec_fma_by(vec_load(b), factor, sums[v]);
    }
}

SPECIALISED void sparse_rows(const pith_sparse_product *job, size_t first, size_t second)
{
    const pith_sparse_product p = *job; /* a copy, which no store can alias */
    const size_t vectors = first + second;
    for (size_t row = 0; row < p.rows; row++) {
        vec sums[2 * PANEL_VECTORS];
        if (p.start) {
            const float *start = p.start + row * p.start_stride;
            OPAQUE(start);
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[v] = vec_load(start + v * LANES);
        } else {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[v] = vec_set(0);
        }
        if ((row + 1) * FETCHED <= p.upcoming_count) {
            UNROLL
            for (size_t at = 0; at < FETCHED; at += PITH_LINE) {
                __builtin_prefetch(p.upcoming[0] + row * FETCHED + at);
                if (second)
                    __builtin_prefetch(p.upcoming[1] + row * FETCHED + at);
            }
        }

        const float *a = p.a + row * p.a_stride;
        OPAQUE(a);
        if (row + ROWS_AHEAD < p.rows) {
            UNROLL
            for (size_t k = 0; k < PITH_BLOCK; k += PITH_LINE)
                __builtin_prefetch(a + ROWS_AHEAD * p.a_stride + k);
        }
        for (uint64_t mask = p.masks[row]; mask; mask &= mask - 1) { /* two at a time */
            add_row(&p, a, lowest_bit(mask), sums, first, second);
            mask &= mask - 1;
            if (!mask)
                break;
            add_row(&p, a, lowest_bit(mask), sums, first, second);
        }

        float *c = p.c + row * p.c_stride;
        OPAQUE(c);
        if (p.relu) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[v] = vec_max(vec_set(0), sums[v]);
        }
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            vec_store(c + v * LANES, sums[v]);
    }
}

static void sparse_product(const pith_sparse_product *job)
{
    const size_t vectors = job->columns / LANES;
#define ONE(constant) sparse_rows(job, constant, 0)
#define TWO(constant)                                                                              \
    sparse_rows(job, (PANEL_VECTORS + (constant)) / 2, (PANEL_VECTORS + (constant)-1) / 2)
    if (!job->b[1]) {
        WITH_CONSTANT(vectors, PANEL_VECTORS, ONE)
    } else if (PAIRED) { /* two are never narrower than one could be */
        WITH_CONSTANT(vectors + 1 - PANEL_VECTORS, PANEL_VECTORS + 1, TWO)
    }
#undef ONE
#undef TWO
}
