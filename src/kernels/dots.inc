/* The product with a transposed matrix, by dot products: cheaper than transposing it for few rows.
 */

enum { DOT_COLUMNS = 4, DOT_ROWS = ACCUMULATORS > 16 ? 3 : 2 };

SPECIALISED void dot_step(const float *a, size_t a_stride, const float *const b[DOT_COLUMNS],
                          size_t k, size_t left, vec sums[][DOT_COLUMNS], size_t height)
{
    vec lines[DOT_ROWS];
    UNROLL
    for (size_t r = 0; r < height; r++)
        lines[r] = vec_get_once(a + r * a_stride + k, left);
    UNROLL
    for (size_t j = 0; j < DOT_COLUMNS; j++) {
        vec other = vec_get_once(b[j] + k, left);
        UNROLL
        for (size_t r = 0; r < height; r++)
            sums[r][j] = vec_fma(lines[r], other, sums[r][j]);
    }
}

/* Past the last column it repeats that column, and drops the result. */
SPECIALISED void dot_tile(const pith_product *p, size_t row, size_t column, size_t height)
{
    const float *a = p->a + row * p->a_stride, *b[DOT_COLUMNS];
    vec sums[DOT_ROWS][DOT_COLUMNS];
    UNROLL
    for (size_t j = 0; j < DOT_COLUMNS; j++) {
        b[j] = p->b + min_size(column + j, p->columns - 1) * p->b_stride;
        UNROLL
        for (size_t r = 0; r < height; r++)
            sums[r][j] = vec_set(0);
    }
    size_t k = 0;
    for (; k + LANES <= p->depth; k += LANES)
        dot_step(a, p->a_stride, b, k, LANES, sums, height);
    if (k < p->depth)
        dot_step(a, p->a_stride, b, k, p->depth - k, sums, height);
    float dots[DOT_ROWS][DOT_COLUMNS];
    UNROLL
    for (size_t r = 0; r < height; r++) {
        UNROLL
        for (size_t j = 0; j < DOT_COLUMNS; j++)
            dots[r][j] = vec_sum(sums[r][j]);
    }
    const float least = p->relu ? 0 : -INFINITY;
    for (size_t r = 0; r < height; r++) {
        for (size_t j = 0; j < DOT_COLUMNS && column + j < p->columns; j++) {
            float sum = dots[r][j];
            if (p->start)
                sum += p->start[(row + r) * p->start_stride + column + j];
            p->c[(row + r) * p->c_stride + column + j] = sum < least ? least : sum;
        }
    }
}

static void dot_product(const pith_product *p)
{
    for (size_t column = 0; column < p->columns; column += DOT_COLUMNS) {
        for (size_t row = 0; row < p->rows; row += DOT_ROWS) {
#define TILE(constant) dot_tile(p, row, column, constant)
            WITH_CONSTANT(min_size(DOT_ROWS, p->rows - row), DOT_ROWS, TILE)
#undef TILE
        }
    }
}
