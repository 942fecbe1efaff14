/* NEON, on AArch64 and on ARMv7 with VFPv4. arch/scalar/vec.h states the contract. */
#ifndef PITH_NEON_VEC_H
#define PITH_NEON_VEC_H

#include <arm_neon.h>
#include <sleef.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 4
typedef float32x4_t vec;
typedef uint32x4_t vec_mask;

static inline vec vec_set(float x) { return vdupq_n_f32(x); }
static inline vec vec_load(const float *p) { return vld1q_f32(p); }
static inline void vec_store(float *p, vec v) { vst1q_f32(p, v); }
/* Lanes 1 and 2 go to p[count / 2] and p[count - 1], which exist for any count: no branches. */
static inline vec vec_load_part(const float *p, size_t count)
{
    static const uint32_t index[LANES] = {0, 1, 2, 3};
    vec v = vld1q_lane_f32(p + count - 1, vld1q_lane_f32(p + count / 2, vld1q_dup_f32(p), 1), 2);
    return vbslq_f32(vcltq_u32(vld1q_u32(index), vdupq_n_u32((uint32_t)count)), v, vec_set(0));
}
static inline void vec_store_part(float *p, vec v, size_t count)
{
    vst1q_lane_f32(p + count - 1, v, 2);
    vst1q_lane_f32(p + count / 2, v, 1);
    vst1q_lane_f32(p, v, 0);
}
static inline vec vec_load_bytes(const uint8_t *p)
{
    uint32_t four;
    __builtin_memcpy(&four, p, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four)))));
}

static inline vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
static inline vec vec_sub(vec a, vec b) { return vsubq_f32(a, b); }
static inline vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
static inline vec vec_abs(vec a) { return vabsq_f32(a); }
static inline vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
static inline vec vec_fma_by(vec a, float b, vec c)
{
#ifdef __aarch64__
    /* Keeps b a plain load and a lane. A broadcasting load would occupy a multiply-add pipe. */
    __asm__("" : "+w"(b));
#endif
    return vfmaq_f32(c, a, vec_set(b));
}
static inline vec vec_min(vec a, vec b) { return vminq_f32(a, b); }
static inline vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }

static inline vec_mask vec_less(vec a, vec b) { return vcltq_f32(a, b); }
static inline vec_mask vec_equal(vec a, vec b) { return vceqq_f32(a, b); }
static inline vec vec_select(vec_mask mask, vec yes, vec no) { return vbslq_f32(mask, yes, no); }

/* From the 8-bit estimates of 1 / x and 1 / sqrt(x), which are all that ARMv7 has. One Newton step
 * and a correction by the exact residual bring the results within an ulp. Zero and infinity make
 * that residual NaN. */
static inline vec unless_nan(vec a, vec other) { return vec_select(vec_equal(a, a), a, other); }
static inline vec vec_near_div(vec a, vec b)
{
    vec inverse = vrecpeq_f32(b);
    inverse = vec_mul(inverse, vrecpsq_f32(b, inverse));
    vec rough = vec_mul(a, inverse);
    return unless_nan(vec_fma(vfmsq_f32(a, b, rough), inverse, rough), rough);
}
static inline vec vec_near_sqrt(vec a)
{
    vec inverse = vrsqrteq_f32(a);
    inverse = vec_mul(inverse, vrsqrtsq_f32(vec_mul(a, inverse), inverse));
    vec rough = vec_mul(a, inverse);
    return unless_nan(vec_fma(vfmsq_f32(a, rough, rough), vmulq_n_f32(inverse, 0.5F), rough), a);
}

#ifdef __aarch64__
#define SLEEF(name) Sleef_##name##advsimd

static inline vec vec_div(vec a, vec b) { return vdivq_f32(a, b); }
static inline vec vec_sqrt(vec a) { return vsqrtq_f32(a); }
static inline float vec_sum(vec a) { return vaddvq_f32(a); }
static inline uint32_t sum_words(uint32x4_t a) { return vaddvq_u32(a); }
#else
#define SLEEF(name) Sleef_##name##neonvfpv4

static inline vec vec_div(vec a, vec b) { return vec_near_div(a, b); }
static inline vec vec_sqrt(vec a) { return vec_near_sqrt(a); }
static inline float vec_sum(vec a)
{
    float32x2_t halves = vpadd_f32(vget_low_f32(a), vget_high_f32(a));
    return vget_lane_f32(vpadd_f32(halves, halves), 0);
}
static inline uint32_t sum_words(uint32x4_t a)
{
    uint32x2_t halves = vadd_u32(vget_low_u32(a), vget_high_u32(a));
    return vget_lane_u32(vpadd_u32(halves, halves), 0);
}
#endif

static inline uint32_t vec_nonzero_bits(vec a)
{
    static const uint32_t bits[LANES] = {1, 2, 4, 8};
    return sum_words(vbicq_u32(vld1q_u32(bits), vec_equal(a, vec_set(0))));
}

static inline void vec_transpose(vec rows[LANES])
{
    float32x4x2_t top = vtrnq_f32(rows[0], rows[1]), bottom = vtrnq_f32(rows[2], rows[3]);
    for (int i = 0; i < 2; i++) {
        rows[i] = vcombine_f32(vget_low_f32(top.val[i]), vget_low_f32(bottom.val[i]));
        rows[i + 2] = vcombine_f32(vget_high_f32(top.val[i]), vget_high_f32(bottom.val[i]));
    }
}

static inline vec vec_from_exponent(vec a)
{
    return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a), 23));
}
static inline vec vec_exp(vec a) { return SLEEF(expf4_u10)(a); }
static inline vec vec_log(vec a) { return SLEEF(logf4_u35)(a); }
static inline vec vec_sincospi(vec a, vec *cosine)
{
    Sleef_float32x4_t_2 both = SLEEF(sincospif4_u35)(a);
    *cosine = both.y;
    return both.x;
}

#endif
