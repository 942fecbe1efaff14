/* NEON. arch/scalar/vec.h states the contract. */
#ifndef PITH_NEON_VEC_H
#define PITH_NEON_VEC_H

#include <arm_neon.h>
#include <sleef.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LANES 4
typedef float32x4_t vec;
typedef uint32x4_t vec_mask;

static inline vec vec_set(float x) { return vdupq_n_f32(x); }
static inline vec vec_load(const float *p) { return vld1q_f32(p); }
static inline void vec_store(float *p, vec v) { vst1q_f32(p, v); }
static inline vec vec_load_part(const float *p, size_t count)
{
    vec v = vld1q_lane_f32(p, vec_set(0), 0);
    if (count > 1)
        v = vld1q_lane_f32(p + 1, v, 1);
    if (count > 2)
        v = vld1q_lane_f32(p + 2, v, 2);
    return v;
}
static inline void vec_store_part(float *p, vec v, size_t count)
{
    vst1q_lane_f32(p, v, 0);
    if (count > 1)
        vst1q_lane_f32(p + 1, v, 1);
    if (count > 2)
        vst1q_lane_f32(p + 2, v, 2);
}
static inline vec vec_load_bytes(const uint8_t *p)
{
    uint32_t four;
    memcpy(&four, p, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(four)))));
}

static inline vec vec_add(vec a, vec b) { return vaddq_f32(a, b); }
static inline vec vec_sub(vec a, vec b) { return vsubq_f32(a, b); }
static inline vec vec_mul(vec a, vec b) { return vmulq_f32(a, b); }
static inline vec vec_div(vec a, vec b) { return vdivq_f32(a, b); }
static inline vec vec_sqrt(vec a) { return vsqrtq_f32(a); }
static inline vec vec_abs(vec a) { return vabsq_f32(a); }
static inline vec vec_fma(vec a, vec b, vec c) { return vfmaq_f32(c, a, b); }
static inline vec vec_fma_by(vec a, float b, vec c) { return vfmaq_n_f32(c, a, b); }
static inline vec vec_min(vec a, vec b) { return vminq_f32(a, b); }
static inline vec vec_max(vec a, vec b) { return vmaxq_f32(a, b); }

static inline vec_mask vec_less(vec a, vec b) { return vcltq_f32(a, b); }
static inline vec_mask vec_equal(vec a, vec b) { return vceqq_f32(a, b); }
static inline vec vec_select(vec_mask mask, vec yes, vec no) { return vbslq_f32(mask, yes, no); }
static inline uint32_t vec_nonzero_bits(vec a)
{
    static const uint32_t bits[LANES] = {1, 2, 4, 8};
    return vaddvq_u32(vbicq_u32(vld1q_u32(bits), vec_equal(a, vec_set(0))));
}

static inline float vec_sum(vec a) { return vaddvq_f32(a); }

static inline void vec_transpose(vec rows[LANES])
{
    float32x4x2_t top = vtrnq_f32(rows[0], rows[1]), bottom = vtrnq_f32(rows[2], rows[3]);
    for (int i = 0; i < 2; i++) {
        rows[i] = vcombine_f32(vget_low_f32(top.val[i]), vget_low_f32(bottom.val[i]));
        rows[i + 2] = vcombine_f32(vget_high_f32(top.val[i]), vget_high_f32(bottom.val[i]));
    }
}

static inline vec vec_exp(vec a) { return Sleef_expf4_u10advsimd(a); }
static inline vec vec_log(vec a) { return Sleef_logf4_u35advsimd(a); }
static inline vec vec_tanh(vec a) { return Sleef_tanhf4_u35advsimd(a); }
static inline vec vec_sincospi(vec a, vec *cosine)
{
    Sleef_float32x4_t_2 both = Sleef_sincospif4_u35advsimd(a);
    *cosine = both.y;
    return both.x;
}

#endif
