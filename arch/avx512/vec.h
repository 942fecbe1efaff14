/* AVX-512 (F, BW, DQ and VL). arch/scalar/vec.h states the contract. */
#ifndef PITH_AVX512_VEC_H
#define PITH_AVX512_VEC_H

#include <immintrin.h>
#include <sleef.h>
#include <stddef.h>
#include <stdint.h>

#define LANES 16
typedef __m512 vec;
typedef __mmask16 vec_mask;

static inline vec_mask first_lanes(size_t count) { return (vec_mask)((1U << count) - 1); }

/* Keeps a value in a register; the compiler would rather load it again in each instruction. */
#define VEC_HOLD(v) __asm__("" : "+v"(v))

static inline vec vec_set(float x) { return _mm512_set1_ps(x); }
static inline vec vec_load(const float *p) { return _mm512_loadu_ps(p); }
static inline void vec_store(float *p, vec v) { _mm512_storeu_ps(p, v); }
static inline vec vec_load_part(const float *p, size_t count)
{
    return _mm512_maskz_loadu_ps(first_lanes(count), p);
}
static inline void vec_store_part(float *p, vec v, size_t count)
{
    _mm512_mask_storeu_ps(p, first_lanes(count), v);
}
static inline vec vec_load_bytes(const uint8_t *p)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)p)));
}

static inline vec vec_add(vec a, vec b) { return _mm512_add_ps(a, b); }
static inline vec vec_sub(vec a, vec b) { return _mm512_sub_ps(a, b); }
static inline vec vec_mul(vec a, vec b) { return _mm512_mul_ps(a, b); }
static inline vec vec_div(vec a, vec b) { return _mm512_div_ps(a, b); }
static inline vec vec_sqrt(vec a) { return _mm512_sqrt_ps(a); }
static inline vec vec_abs(vec a) { return _mm512_abs_ps(a); }
static inline vec vec_fma(vec a, vec b, vec c) { return _mm512_fmadd_ps(a, b, c); }
static inline vec vec_fma_by(vec a, float b, vec c) { return vec_fma(a, vec_set(b), c); }
static inline vec vec_min(vec a, vec b) { return _mm512_min_ps(a, b); }
static inline vec vec_max(vec a, vec b) { return _mm512_max_ps(a, b); }

static inline vec_mask vec_less(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ); }
static inline vec_mask vec_equal(vec a, vec b) { return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ); }
static inline vec vec_select(vec_mask mask, vec yes, vec no)
{
    return _mm512_mask_blend_ps(mask, no, yes);
}
static inline uint32_t vec_nonzero_bits(vec a)
{
    return _mm512_cmp_ps_mask(a, vec_set(0), _CMP_NEQ_UQ);
}

static inline float vec_sum(vec a) { return _mm512_reduce_add_ps(a); }

static inline __attribute__((always_inline)) void vec_transpose(vec rows[LANES])
{
    vec quads[16];
#pragma GCC unroll 4
    for (int i = 0; i < 16; i += 4) {
        vec low01 = _mm512_unpacklo_ps(rows[i], rows[i + 1]);
        vec high01 = _mm512_unpackhi_ps(rows[i], rows[i + 1]);
        vec low23 = _mm512_unpacklo_ps(rows[i + 2], rows[i + 3]);
        vec high23 = _mm512_unpackhi_ps(rows[i + 2], rows[i + 3]);
        quads[i] = _mm512_shuffle_ps(low01, low23, 0x44);
        quads[i + 1] = _mm512_shuffle_ps(low01, low23, 0xee);
        quads[i + 2] = _mm512_shuffle_ps(high01, high23, 0x44);
        quads[i + 3] = _mm512_shuffle_ps(high01, high23, 0xee);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        vec even_top = _mm512_shuffle_f32x4(quads[i], quads[i + 4], 0x88);
        vec odd_top = _mm512_shuffle_f32x4(quads[i], quads[i + 4], 0xdd);
        vec even_bottom = _mm512_shuffle_f32x4(quads[i + 8], quads[i + 12], 0x88);
        vec odd_bottom = _mm512_shuffle_f32x4(quads[i + 8], quads[i + 12], 0xdd);
        rows[i] = _mm512_shuffle_f32x4(even_top, even_bottom, 0x88);
        rows[i + 4] = _mm512_shuffle_f32x4(odd_top, odd_bottom, 0x88);
        rows[i + 8] = _mm512_shuffle_f32x4(even_top, even_bottom, 0xdd);
        rows[i + 12] = _mm512_shuffle_f32x4(odd_top, odd_bottom, 0xdd);
    }
}

static inline vec vec_from_exponent(vec a)
{
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23));
}
static inline vec vec_exp(vec a) { return Sleef_expf16_u10avx512f(a); }
static inline vec vec_log(vec a) { return Sleef_logf16_u35avx512f(a); }
static inline vec vec_sincospi(vec a, vec *cosine)
{
    Sleef___m512_2 both = Sleef_sincospif16_u35avx512f(a);
    *cosine = both.y;
    return both.x;
}

#endif
