/* Kernels that bring operands into the form that the products read. */

SPECIALISED void transpose_block(const float *from, size_t from_stride, size_t rows, size_t columns,
                                 float *to, size_t to_stride)
{
    vec block[LANES];
    UNROLL
    for (size_t i = 0; i < LANES; i++, from += from_stride) {
        OPAQUE(from);
        block[i] = i < rows ? vec_get(from, columns) : vec_set(0);
    }
    vec_transpose(block);
    UNROLL
    for (size_t i = 0; i < LANES; i++, to += to_stride) {
        OPAQUE(to);
        if (i < columns)
            vec_store(to, block[i]);
    }
}

static void transpose(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                      size_t to_stride)
{
    FOR_VECTORS (r, rows_left, rows) {
        FOR_VECTORS (c, columns_left, columns) {
            const float *source = from + r * from_stride + c;
            float *target = to + c * to_stride + r;
            if (rows_left >= LANES && columns_left >= LANES)
                transpose_block(source, from_stride, LANES, LANES, target, to_stride);
            else
                transpose_block(source, from_stride, rows_left, columns_left, target, to_stride);
        }
    }
}

static void pack(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                 size_t to_stride)
{
    enum { AHEAD = 8 }; /* rows; a core foresees few of them at a long stride */
    for (size_t r = 0; r < rows; r++, from += from_stride, to += to_stride) {
        const float *ahead = r + AHEAD < rows ? from + AHEAD * from_stride : from;
#define STEP(c, left)                                                                              \
    (__builtin_prefetch(ahead + (c)), vec_store(to + (c), vec_get(from + (c), left)))
        EACH_VECTOR(columns, STEP);
#undef STEP
    }
}

/* Transposes a 64 by 64 matrix of bits by swapping ever smaller off-diagonal blocks. */
static void transpose_bits(uint64_t words[PITH_BLOCK])
{
    uint64_t low_halves = UINT32_MAX;
    UNROLL
    for (unsigned size = PITH_BLOCK / 2; size > 0; size /= 2) {
        for (unsigned corner = 0; corner < PITH_BLOCK; corner += 2 * size) {
            uint64_t *upper = words + corner, *lower = upper + size;
            for (unsigned i = 0; i < size; i++) {
                uint64_t differing = ((upper[i] >> size) ^ lower[i]) & low_halves;
                upper[i] ^= differing << size;
                lower[i] ^= differing;
            }
        }
        low_halves ^= low_halves << (size / 2);
    }
}

static inline uint64_t nonzero_mask(const float *x, size_t columns)
{
    uint64_t mask = 0;
    if (columns == PITH_BLOCK) {
        UNROLL
        for (size_t c = 0; c < PITH_BLOCK; c += LANES)
            mask |= (uint64_t)vec_nonzero_bits(vec_load(x + c)) << c;
    } else {
        FOR_VECTORS (c, left, columns)
            mask |= (uint64_t)vec_nonzero_bits(vec_get(x + c, left)) << c;
    }
    return mask;
}

static size_t find_nonzeros(const float *x, size_t stride, size_t rows, size_t columns,
                            uint64_t *row_masks, uint64_t *column_masks)
{
    size_t count = 0;
    for (size_t r = 0; r < rows; r++, x += stride) {
        uint64_t mask = nonzero_mask(x, columns);
        row_masks[r] = mask;
        count += (size_t)__builtin_popcountll(mask);
    }
    if (column_masks && count / 2 < PITH_BLOCK) { /* few bits are quicker one by one */
        memset(column_masks, 0, PITH_BLOCK * sizeof *column_masks);
        for (size_t r = 0; r < rows; r++) {
            for (uint64_t mask = row_masks[r]; mask; mask &= mask - 1)
                column_masks[lowest_bit(mask)] |= UINT64_C(1) << r;
        }
    } else if (column_masks) {
        memcpy(column_masks, row_masks, rows * sizeof *row_masks);
        memset(column_masks + rows, 0, (PITH_BLOCK - rows) * sizeof *row_masks);
        transpose_bits(column_masks);
    }
    return count;
}
