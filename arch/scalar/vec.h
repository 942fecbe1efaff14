/* The vector primitives that src/kernels is written over, at one lane. The comments here are the
 * contract for every instruction set. */
#ifndef PITH_SCALAR_VEC_H
#define PITH_SCALAR_VEC_H

#include <math.h>
#include <sleef.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 1
typedef float vec;
typedef bool vec_mask;

/* Memory needs no alignment. The _part forms touch only the first `count` floats, with
 * 0 < count < LANES, and load zeros into the other lanes. */
static inline vec vec_set(float x) { return x; }
static inline vec vec_load(const float *p) { return *p; }
static inline void vec_store(float *p, vec v) { *p = v; }
static inline vec vec_load_part(const float *p, size_t count) { return count ? *p : 0; }
static inline void vec_store_part(float *p, vec v, size_t count)
{
    if (count)
        *p = v;
}
static inline vec vec_load_bytes(const uint8_t *p) { return *p; }

static inline vec vec_add(vec a, vec b) { return a + b; }
static inline vec vec_sub(vec a, vec b) { return a - b; }
static inline vec vec_mul(vec a, vec b) { return a * b; }
static inline vec vec_div(vec a, vec b) { return a / b; }
static inline vec vec_sqrt(vec a) { return sqrtf(a); }
static inline vec vec_abs(vec a) { return fabsf(a); }
/* a * b + c, fused where the CPU can. The second form multiplies by one float: x86 broadcasts it,
 * NEON uses a lane. */
static inline vec vec_fma(vec a, vec b, vec c) { return a * b + c; }
static inline vec vec_fma_by(vec a, float b, vec c) { return a * b + c; }
/* A NaN in b comes through. */
static inline vec vec_min(vec a, vec b) { return a < b ? a : b; }
static inline vec vec_max(vec a, vec b) { return a > b ? a : b; }

/* Comparisons are false for NaN. */
static inline vec_mask vec_less(vec a, vec b) { return a < b; }
static inline vec_mask vec_equal(vec a, vec b) { return a == b; }
static inline vec vec_select(vec_mask mask, vec yes, vec no) { return mask ? yes : no; }
/* Bit i is set if lane i is not zero; NaN is not zero. */
static inline uint32_t vec_nonzero_bits(vec a) { return a != 0; }

static inline float vec_sum(vec a) { return a; }
/* Transposes a LANES by LANES block in place. */
static inline void vec_transpose(vec rows[LANES]) { (void)rows; }

/* 2^(e - 127), where e is the low 8 bits of a and the bit above them is clear; 0 if e is. */
static inline vec vec_from_exponent(vec a)
{
    union {
        float value;
        uint32_t bits;
    } word = {a};
    word.bits <<= 23;
    return word.value;
}
static inline vec vec_exp(vec a) { return Sleef_expf_u10(a); }
static inline vec vec_log(vec a) { return Sleef_logf_u35(a); }
/* Of pi times a. */
static inline vec vec_sincospi(vec a, vec *cosine)
{
    Sleef_float2 both = Sleef_sincospif_u35(a);
    *cosine = both.y;
    return both.x;
}

#endif
