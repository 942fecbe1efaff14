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

/* A block serves as many rows as it reaches. */
SPECIALISED void apply_noise(noise_use use, pith_noise stream, uint64_t first, float amount,
                             pith_rows rows)
{
    float block[NOISE_BLOCK];
    uint64_t number = UINT64_MAX; /* of the block that is there */
    for (size_t row = 0; row < rows.count; row++) {
        for (size_t done = 0, taken; done < rows.width; done += taken, first += taken) {
            if (number != first / NOISE_BLOCK) {
                number = first / NOISE_BLOCK;
                (use == NORMAL || use == JITTER ? normal_block : uniform_block)(stream, number,
                                                                                block);
            }
            const size_t skipped = (size_t)(first % NOISE_BLOCK);
            float *y = rows.values + row * rows.stride + done;
            taken = min_size(NOISE_BLOCK - skipped, rows.width - done);
            FOR_VECTORS (i, left, taken) {
                vec noise = vec_get(block + skipped + i, left);
                vec_put(y + i, use_noise(use, noise, amount, y + i, left), left);
            }
        }
    }
}

static void uniform(pith_noise stream, uint64_t first, float *y, size_t count)
{
    apply_noise(UNIFORM, stream, first, 0, pith_one_row(y, count));
}

static void normal(pith_noise stream, uint64_t first, float *y, size_t count)
{
    apply_noise(NORMAL, stream, first, 0, pith_one_row(y, count));
}

static void binarize(pith_noise stream, uint64_t first, pith_rows y)
{
    apply_noise(BINARIZE, stream, first, 0, y);
}

static void drop(pith_noise stream, uint64_t first, float share, pith_rows y)
{
    apply_noise(DROP, stream, first, share, y);
}

static void jitter(pith_noise stream, uint64_t first, float sigma, pith_rows y)
{
    apply_noise(JITTER, stream, first, sigma, y);
}
