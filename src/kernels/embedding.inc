/* Kernels for neighbour search and t-SNE. */

/* Differences, not dot products: close points keep their precision, and equal ones give 0. */
static void distances(const float *columns, size_t stride, size_t dimensions, size_t count,
                      size_t first, float *out)
{
    for (size_t i = 0; i < count; i += LANES) {
        vec sums[PITH_QUERIES];
        UNROLL
        for (size_t q = 0; q < PITH_QUERIES; q++)
            sums[q] = vec_set(0);
        for (size_t j = 0; j < dimensions; j++) {
            const float *column = columns + j * stride;
            vec others = vec_load(column + i);
            UNROLL
            for (size_t q = 0; q < PITH_QUERIES; q++) {
                vec difference = vec_sub(others, vec_set(column[first + q]));
                sums[q] = vec_fma(difference, difference, sums[q]);
            }
        }
        UNROLL
        for (size_t q = 0; q < PITH_QUERIES; q++)
            vec_store(out + q * stride + i, sums[q]);
    }
}

static size_t first_below(const float *x, size_t count, float limit)
{
    FOR_VECTORS (i, left, count) {
        vec_mask below = vec_less(vec_get(x + i, left), vec_set(limit));
        uint32_t bits = vec_nonzero_bits(vec_keep(below, vec_set(1)));
        if (bits)
            return min_size(i + (size_t)__builtin_ctz(bits), count);
    }
    return count;
}

static inline vec one_plus_square(vec x, vec y) { return vec_fma(x, x, vec_fma(y, y, vec_set(1))); }

static pith_place attract(const pith_place *xy, pith_place at, const uint32_t *others,
                          const float *weights, size_t count)
{
    vec pull_x = vec_set(0), pull_y = vec_set(0);
    for (size_t i = 0; i < count; i += LANES) {
        float x[LANES], y[LANES];
        UNROLL
        for (size_t lane = 0; lane < LANES; lane++) {
            x[lane] = xy[others[i + lane]].x;
            y[lane] = xy[others[i + lane]].y;
        }
        __builtin_prefetch(others + i + PITH_LINKS_AHEAD);
        __builtin_prefetch(weights + i + PITH_LINKS_AHEAD);
        vec dx = vec_sub(vec_set(at.x), vec_load(x)), dy = vec_sub(vec_set(at.y), vec_load(y));
        vec strength = vec_div(vec_get(weights + i, count - i), one_plus_square(dx, dy));
        pull_x = vec_fma(strength, dx, pull_x);
        pull_y = vec_fma(strength, dy, pull_y);
    }
    return (pith_place){vec_sum(pull_x), vec_sum(pull_y)};
}

static float repel(const pith_masses *masses, const pith_place *at, pith_place *pushes,
                   size_t count)
{
    vec total = vec_set(0);
    for (size_t place = 0; place < count; place++) {
        vec push_x = vec_set(0), push_y = vec_set(0), sum = vec_set(0);
        FOR_VECTORS (i, left, masses->count) {
            vec dx = vec_sub(vec_set(at[place].x), vec_get(masses->x + i, left));
            vec dy = vec_sub(vec_set(at[place].y), vec_get(masses->y + i, left));
            vec q = vec_div(vec_set(1), one_plus_square(dx, dy));
            vec weighted = vec_mul(q, vec_get(masses->mass + i, left));
            vec strength = vec_mul(weighted, q);
            sum = vec_add(sum, weighted);
            push_x = vec_fma(strength, dx, push_x);
            push_y = vec_fma(strength, dy, push_y);
        }
        total = vec_add(total, sum);
        pushes[place].x += vec_sum(push_x);
        pushes[place].y += vec_sum(push_y);
    }
    return vec_sum(total);
}

#define EMBEDDING_KERNELS                                                                          \
    {                                                                                              \
        .distances = distances, .first_below = first_below, .attract = attract, .repel = repel     \
    }
