/* Four lanes in the vector extension of GCC and Clang, for any CPU: SSE2 on x86-64.
 * arch/scalar/vec.h states the contract. */
#ifndef PITH_PORTABLE_VEC_H
#define PITH_PORTABLE_VEC_H

#include <math.h>
#include <sleef.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LANES 4
typedef float vec __attribute__((vector_size(16)));
typedef int32_t vec_mask __attribute__((vector_size(16)));
typedef uint32_t vec_bits __attribute__((vector_size(16)));

static inline vec vec_set(float x) { return (vec){x, x, x, x}; }
static inline vec vec_load(const float *p)
{
    vec v;
    memcpy(&v, p, sizeof v);
    return v;
}
static inline void vec_store(float *p, vec v) { memcpy(p, &v, sizeof v); }
static inline vec vec_load_part(const float *p, size_t count)
{
    return (vec){p[0], count > 1 ? p[1] : 0, count > 2 ? p[2] : 0, 0};
}
/* Lanes 2 and 1 go to places that exist for any count, and are overwritten if they do not belong.
 */
static inline void vec_store_part(float *p, vec v, size_t count)
{
    p[count - 1] = v[2];
    p[count / 2] = v[1];
    p[0] = v[0];
}
static inline vec vec_load_bytes(const uint8_t *p)
{
    return __builtin_convertvector(((vec_mask){p[0], p[1], p[2], p[3]}), vec);
}

static inline vec vec_add(vec a, vec b) { return a + b; }
static inline vec vec_sub(vec a, vec b) { return a - b; }
static inline vec vec_mul(vec a, vec b) { return a * b; }
static inline vec vec_div(vec a, vec b) { return a / b; }
static inline vec vec_abs(vec a) { return (vec)((vec_mask)a & INT32_MAX); }
static inline vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
static inline vec vec_fma_by(vec a, float b, vec c) { return a * b + c; }

static inline vec_mask vec_less(vec a, vec b) { return a < b; }
static inline vec_mask vec_equal(vec a, vec b) { return a == b; }
static inline vec vec_select(vec_mask mask, vec yes, vec no)
{
    return (vec)((mask & (vec_mask)yes) | (~mask & (vec_mask)no));
}

static inline float vec_sum(vec a) { return (a[0] + a[2]) + (a[1] + a[3]); }

static inline void vec_transpose(vec rows[LANES])
{
    const vec low01 = {rows[0][0], rows[1][0], rows[0][1], rows[1][1]};
    const vec high01 = {rows[0][2], rows[1][2], rows[0][3], rows[1][3]};
    const vec low23 = {rows[2][0], rows[3][0], rows[2][1], rows[3][1]};
    const vec high23 = {rows[2][2], rows[3][2], rows[2][3], rows[3][3]};
    rows[0] = (vec){low01[0], low01[1], low23[0], low23[1]};
    rows[1] = (vec){low01[2], low01[3], low23[2], low23[3]};
    rows[2] = (vec){high01[0], high01[1], high23[0], high23[1]};
    rows[3] = (vec){high01[2], high01[3], high23[2], high23[3]};
}

static inline vec vec_from_exponent(vec a) { return (vec)((vec_bits)a << 23); }

/* The extension has no operators for the rest. */
#ifdef __SSE2__
#include <immintrin.h>

static inline vec vec_sqrt(vec a) { return _mm_sqrt_ps(a); }
static inline vec vec_min(vec a, vec b) { return _mm_min_ps(a, b); }
static inline vec vec_max(vec a, vec b) { return _mm_max_ps(a, b); }
static inline uint32_t vec_nonzero_bits(vec a) { return (uint32_t)_mm_movemask_ps((vec)(a != 0)); }

static inline vec vec_exp(vec a) { return Sleef_expf4_u10sse2(a); }
static inline vec vec_log(vec a) { return Sleef_logf4_u35sse2(a); }
static inline vec vec_sincospi(vec a, vec *cosine)
{
    Sleef___m128_2 both = Sleef_sincospif4_u35sse2(a);
    *cosine = both.y;
    return both.x;
}
#else
#define EACH_LANE(f, a) ((vec){f((a)[0]), f((a)[1]), f((a)[2]), f((a)[3])})

static inline vec vec_sqrt(vec a) { return EACH_LANE(sqrtf, a); }
static inline vec vec_min(vec a, vec b) { return vec_select(a < b, a, b); }
static inline vec vec_max(vec a, vec b) { return vec_select(a > b, a, b); }
static inline uint32_t vec_nonzero_bits(vec a)
{
    const vec_mask bits = (a != 0) & (vec_mask){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

static inline vec vec_exp(vec a) { return EACH_LANE(Sleef_expf_u10, a); }
static inline vec vec_log(vec a) { return EACH_LANE(Sleef_logf_u35, a); }
static inline vec vec_sincospi(vec a, vec *cosine)
{
    for (int lane = 0; lane < LANES; lane++) {
        const Sleef_float2 both = Sleef_sincospif_u35(a[lane]);
        a[lane] = both.x;
        (*cosine)[lane] = both.y;
    }
    return a;
}
#endif

#endif
