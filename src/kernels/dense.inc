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

/* The tile of `height` rows and `vectors` vectors whose corner is (row, column). */
SPECIALISED void dense_tile(const pith_product *p, size_t row, size_t column, size_t height,
                            size_t vectors)
{
    vec sums[MOST_ROWS][TILE_VECTORS];
    const size_t last = p->columns - column - (vectors - 1) * LANES;
    UNROLL
    for (size_t r = 0; r < height; r++) {
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            sums[r][v] = vec_set(0);
    }
    if (p->start) {
        const float *start = p->start + row * p->start_stride + column;
        UNROLL
        for (size_t r = 0; r < height; r++, start += p->start_stride) {
            OPAQUE(start);
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vec_get(start + v * LANES, v + 1 < vectors ? LANES : last);
        }
    }

    const size_t a_stride = p->a_stride, a_step = p->a_step, b_stride = p->b_stride;
    const float *a = p->a + row * a_stride, *b = p->b + column;
    for (size_t k = p->depth; k > 0; k--, a += a_step, b += b_stride) {
        vec line[TILE_VECTORS];
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            line[v] = vec_get_once(b + v * LANES, LANES);
        UNROLL
        for (size_t r = 0; r < height; r++) {
            UNROLL
            for (size_t v = 0; v < vectors; v++)
                sums[r][v] = vec_fma_by(line[v], a[r * a_stride], sums[r][v]);
        }
    }

    const vec least = vec_set(p->relu ? 0 : -INFINITY);
    const size_t c_stride = p->c_stride;
    float *c = p->c + row * c_stride + column;
    UNROLL
    for (size_t r = 0; r < height; r++, c += c_stride) {
        OPAQUE(c);
        UNROLL
        for (size_t v = 0; v < vectors; v++)
            vec_put(c + v * LANES, vec_max(least, sums[r][v]), v + 1 < vectors ? LANES : last);
    }
}

/* Some rows of one strip of columns, in tiles of nearly equal height. */
SPECIALISED void dense_strip(const pith_product *p, span rows, size_t column, fetcher *ahead,
                             size_t vectors)
{
    size_t tiles = div_up(rows.count, TALLEST(vectors));
    size_t shorter = rows.count / tiles, taller = rows.count % tiles;
    for (size_t tile = 0, row = rows.first; tile < tiles; tile++) {
        size_t height = shorter + (tile < taller);
        fetch_some(ahead);
#define TILE(constant) dense_tile(p, row, column, constant, vectors)
        WITH_CONSTANT(height, TALLEST(vectors), TILE)
#undef TILE
        row += height;
    }
}

static void dense_product(const pith_product *p)
{
    const size_t vectors = div_up(p->columns, LANES), strips = div_up(vectors, TILE_VECTORS);
    const size_t band = strips > 1 && p->depth <= SHALLOW ? TILE_ROWS : p->rows;
    fetcher ahead = plan_fetch(p->upcoming, p->upcoming_count, strips * div_up(p->rows, MOST_ROWS));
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
    UNROLL
    for (size_t i = 0; i < ACCUMULATORS; i++)
        opaque = vec_sum(sums[i]);
    return 2.0 * LANES * ACCUMULATORS * (double)rounds;
}
