/* The dense product. Nothing is packed here: a is read an element at a time, at any strides. */

enum {
    TILE_COLUMNS = TILE_VECTORS * LANES,
    ACCUMULATORS = TILE_ROWS * TILE_VECTORS,
    SHALLOW = 8,  /* up to this depth, writing c is most of the work, and is done nearly in order */
    MOST_ROWS = 8 /* more would run out of registers for addresses */
};

/* Narrow tiles are taller, to keep the multiply-add pipelines full. */
#define TALLEST(vectors)                                                                           \
    (ACCUMULATORS / (vectors) < MOST_ROWS ? ACCUMULATORS / (vectors) : MOST_ROWS)

/* Where row r of a tile lies. A tile with fewer `rows` than its height repeats the last: a lower
 * one would be no faster, as it waits for its own sums. */
static inline size_t tile_row(size_t r, size_t rows, size_t stride)
{
    return min_size(r, rows - 1) * stride;
}

/* The tile of `height` rows and `vectors` vectors that covers `rows`, from `column` on. */
SPECIALISED void dense_tile(const pith_product *p, span rows, size_t column, size_t height,
                            size_t vectors)
{
    vec sums[MOST_ROWS][TILE_VECTORS];
    size_t a_rows[MOST_ROWS];
    const size_t last = p->columns - column - (vectors - 1) * LANES;
    UNROLL
    for (size_t r = 0; r < height; r++) {
        a_rows[r] = tile_row(r, rows.count, p->a_stride);
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = vec_set(0);
    }
    if (p->start) {
        const float *start = p->start + rows.first * p->start_stride + column;
        UNROLL
        for (size_t r = 0; r < height; r++) {
            OPAQUE(start);
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vec_get(start + v * LANES, v + 1 < vectors ? LANES : last);
            start += r + 1 < rows.count ? p->start_stride : 0;
        }
    }

    const size_t a_step = p->a_step, b_stride = p->b_stride;
    const float *a = p->a + rows.first * p->a_stride, *b = p->b + column;
    for (size_t k = p->depth; k > 0; k--, a += a_step, b += b_stride) {
        vec line[TILE_VECTORS];
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            line[v] = vec_get_once(b + v * LANES, LANES);
        UNROLL
        for (size_t r = 0; r < height; r++) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vec_fma_by(line[v], a[a_rows[r]], sums[r][v]);
        }
    }

    if (p->relu) {
        UNROLL
        for (size_t r = 0; r < height; r++) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vec_max(vec_set(0), sums[r][v]);
        }
    }
    const size_t c_stride = p->c_stride;
    float *c = p->c + rows.first * c_stride + column;
    UNROLL
    for (size_t r = 0; r < height; r++) {
        OPAQUE(c);
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            vec_put(c + v * LANES, sums[r][v], v + 1 < vectors ? LANES : last);
        c += r + 1 < rows.count ? c_stride : 0;
    }
}

/* Some rows of one strip of columns: full tiles, then up to two of half the height. */
SPECIALISED void dense_strip(const pith_product *p, span rows, size_t column, fetcher *ahead,
                             size_t vectors)
{
    const size_t height = TALLEST(vectors), half = div_up(height, 2), end = rows.first + rows.count;
    size_t row = rows.first;
    for (; row + height <= end; row += height) {
        fetch_some(ahead);
        dense_tile(p, (span){row, height}, column, height, vectors);
    }
    for (; row < end; row += half)
        dense_tile(p, (span){row, min_size(half, end - row)}, column, half, vectors);
}

static void dense_product(const pith_product *p)
{
    const size_t vectors = div_up(p->columns, LANES), strips = div_up(vectors, TILE_VECTORS);
    const size_t band = strips > 1 && p->depth <= SHALLOW ? ACCUMULATORS : p->rows;
    fetcher ahead = plan_fetch(p, strips * div_up(p->rows, MOST_ROWS));
    for (size_t row = 0; row < p->rows; row += band) {
        const span rows = {row, min_size(band, p->rows - row)};
        for (size_t strip = 0; strip < strips; strip++) {
            const span part = even_part(vectors, strips, strip);
            const size_t column = part.first * LANES;
#define STRIP(constant) dense_strip(p, rows, column, &ahead, constant)
            WITH_CONSTANT(part.count, TILE_VECTORS, STRIP)
#undef STRIP
        }
    }
}

static double saturate(size_t rounds)
{
    /* Volatile, so that the compiler can neither foresee the sums nor drop them. */
    volatile float opaque = 0.5F;
    vec sums[ACCUMULATORS], factor = vec_set(opaque);
    UNROLL
    for (size_t i = 0; i < ACCUMULATORS; i++)
        sums[i] = vec_set(opaque);
    for (size_t round = 0; round < rounds; round++) {
        UNROLL
        for (size_t i = 0; i < ACCUMULATORS; i++)
            sums[i] = vec_fma(factor, factor, sums[i]);
    }
    opaque = vec_sum(add_vectors(sums, ACCUMULATORS));
    return 2.0 * LANES * ACCUMULATORS * (double)rounds;
}
