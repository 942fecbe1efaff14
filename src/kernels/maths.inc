/* The two functions that run on every unit of every row. A call into SLEEF spills all vector
 * registers and covers ranges that are not needed here, which takes three times as long.
 *
 * The coefficients minimise the largest relative error. With rounding, that is below 4e-7. NaN
 * comes through. */

/* coefficients[0] + coefficients[1] * x + ... */
SPECIALISED vec polynomial(const float *coefficients, size_t degree, vec x)
{
    vec sum = vec_set(coefficients[degree]);
    UNROLL
    for (size_t i = degree; i > 0; i--)
        sum = vec_fma(sum, x, vec_set(coefficients[i - 1]));
    return sum;
}

/* exp(-|x|), which cannot overflow; 0 where that would be denormal. It is 2^n * exp(r), with n
 * whole and |r| <= log(2) / 2. */
static inline vec vec_decay(vec x)
{
    static const float exp_near_zero[] = {
        1, 0.999999702F, 0.499991506F, 0.166676372F, 0.0418979786F, 0.00829030667F};
    /* Adding this rounds to a whole number, and leaves n + 127 in the low bits. */
    const vec shifter = vec_set(0x1.8p23F + 127);
    const vec size = vec_min(vec_set(88), vec_abs(x));
    const vec shifted = vec_fma_by(size, -(float)M_LOG2E, shifter), n = vec_sub(shifter, shifted);
    /* Here n is negated. log(2) comes in two parts, and n times the first is exact. */
    const float high = 0x1.62e4p-1F, low = (float)(M_LN2 - 0x1.62e4p-1);
    const vec r = vec_fma_by(n, low, vec_fma_by(n, high, vec_sub(vec_set(0), size)));
    return vec_mul(polynomial(exp_near_zero, 5, r), vec_from_exponent(shifted));
}

/* x * P(x * x) / Q(x * x) up to |x| = 8.7, from where tanh rounds to 1. */
static inline vec vec_tanh(vec x)
{
    static const float above[] = {1, 0.1340321F, 0.00352193345F, 2.10436774e-5F, 1.3961972e-8F};
    static const float below[] = {1, 0.467365354F, 0.0259772055F, 3.32874828e-4F, 8.02384818e-7F};
    const vec square = vec_min(vec_set(8.7F * 8.7F), vec_mul(x, x));
    const vec y = vec_div(vec_mul(x, polynomial(above, 4, square)), polynomial(below, 4, square));
    return vec_max(vec_set(-1), vec_min(vec_set(1), y));
}
