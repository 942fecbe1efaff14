/* Kernels for the analysis of codes. */

static float squared_distance(const float *a, const float *b, size_t count)
{
    vec sum = vec_set(0);
    FOR_VECTORS (i, left, count) {
        vec difference = vec_sub(vec_get(a + i, left), vec_get(b + i, left));
        sum = vec_fma(difference, difference, sum);
    }
    return vec_sum(sum);
}

#define EMBEDDING_KERNELS                                                                          \
    {                                                                                              \
        .squared_distance = squared_distance                                                       \
    }
