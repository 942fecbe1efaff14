/* Noise. A stream comes in blocks of one size on every table, so that all draw the same numbers. */
#include "kernels/philox.h"

enum { COUNTERS = 16, NOISE_BLOCK = 4 * COUNTERS };

static void uniform_block(pith_noise stream, uint64_t block, float *y)
{
    uint64_t first = block * COUNTERS;
    uint32_t words[NOISE_BLOCK];
    /* Shaped so that the compiler gives each counter a lane. */
    for (uint32_t i = 0; i < COUNTERS; i++) {
        philox4x32_ctr_t bits =
            pith_random_bits(stream, (uint32_t)(first >> 32), (uint32_t)first + i);
        UNROLL
        for (uint32_t word = 0; word < 4; word++)
            words[word * COUNTERS + i] = bits.v[word];
    }
    for (size_t i = 0; i < NOISE_BLOCK; i++)
        y[i] = ((float)(int32_t)(words[i] >> 9) + 0.5F) * 0x1p-23F;
}

/* Box and Muller's transform, with radii from the first half and angles from the second. */
static void normal_block(pith_noise stream, uint64_t block, float *y)
{
    uniform_block(stream, block, y);
    float *second = y + NOISE_BLOCK / 2;
    for (size_t i = 0; i < NOISE_BLOCK / 2; i += LANES) {
        vec radius = vec_sqrt(vec_mul(vec_log(vec_load(y + i)), vec_set(-2)));
        vec cosine, sine = vec_sincospi(vec_mul(vec_load(second + i), vec_set(2)), &cosine);
        vec_store(y + i, vec_mul(radius, cosine));
        vec_store(second + i, vec_mul(radius, sine));
    }
}

typedef enum noise_use { UNIFORM, NORMAL, BINARIZE, DROP, JITTER } noise_use;

SPECIALISED vec use_noise(noise_use use, vec noise, float amount, const float *y, size_t left)
{
    if (use == UNIFORM || use == NORMAL)
        return noise;
    vec v = vec_get(y, left);
    if (use == BINARIZE)
        return vec_select(vec_equal(v, v), vec_keep(vec_less(noise, v), vec_set(1)), v);
    if (use == DROP)
        return vec_select(vec_less(noise, vec_set(amount)), vec_set(0), v);
    return vec_fma_by(noise, amount, v);
}

SPECIALISED void apply_noise(noise_use use, pith_noise stream, uint64_t first, float amount,
                             float *y, size_t count)
{
    while (count > 0) {
        float block[NOISE_BLOCK];
        if (use == NORMAL || use == JITTER)
            normal_block(stream, first / NOISE_BLOCK, block);
        else
            uniform_block(stream, first / NOISE_BLOCK, block);
        size_t skipped = (size_t)(first % NOISE_BLOCK);
        size_t taken = min_size(NOISE_BLOCK - skipped, count);
        FOR_VECTORS (i, left, taken) {
            vec noise = vec_get(block + skipped + i, left);
            vec_put(y + i, use_noise(use, noise, amount, y + i, left), left);
        }
        first += taken;
        y += taken;
        count -= taken;
    }
}

static void uniform(pith_noise stream, uint64_t first, float *y, size_t count)
{
    apply_noise(UNIFORM, stream, first, 0, y, count);
}

static void normal(pith_noise stream, uint64_t first, float *y, size_t count)
{
    apply_noise(NORMAL, stream, first, 0, y, count);
}

static void binarize(pith_noise stream, uint64_t first, float *y, size_t count)
{
    apply_noise(BINARIZE, stream, first, 0, y, count);
}

static void drop(pith_noise stream, uint64_t first, float share, float *y, size_t count)
{
    apply_noise(DROP, stream, first, share, y, count);
}

static void jitter(pith_noise stream, uint64_t first, float sigma, float *y, size_t count)
{
    apply_noise(JITTER, stream, first, sigma, y, count);
}
