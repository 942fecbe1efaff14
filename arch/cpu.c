#include "cpu.h"

#include "kernels/table.h"

#define ARM_FLUSH_TO_ZERO (1U << 24) /* in AArch64's FPCR and ARMv7's FPSCR alike */

#if defined(__aarch64__) || defined(__ARM_FP)
static const pith_kernels *neon_table(pith_isa isa)
{
    if (isa == PITH_ISA_NEON_INORDER)
        return &pith_kernels_neon_inorder;
    return isa == PITH_ISA_NEON ? &pith_kernels_neon : NULL;
}
#endif

#if defined(__x86_64__)
#include <immintrin.h>

static const pith_kernels *vector_table(pith_isa isa)
{
    /* These also check that the system saves the wide registers. */
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                  __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    if (isa == PITH_ISA_AVX2 && avx2)
        return &pith_kernels_avx2;
    return isa == PITH_ISA_AVX512 && avx512 ? &pith_kernels_avx512 : NULL;
}

uint64_t pith_cpu_enter_fast_mode(void)
{
    unsigned mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
}

void pith_cpu_restore_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }
void pith_cpu_relax(void) { _mm_pause(); }

#elif defined(__aarch64__)

static const pith_kernels *vector_table(pith_isa isa) { return neon_table(isa); }

uint64_t pith_cpu_enter_fast_mode(void)
{
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    pith_cpu_restore_mode(ARM_FLUSH_TO_ZERO);
    return mode;
}

void pith_cpu_restore_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" ::"r"(mode)); }
void pith_cpu_relax(void) { __asm__ volatile("yield"); }

#elif defined(__arm__) && defined(__ARM_FP)
#include "os/cpu.h"

static const pith_kernels *vector_table(pith_isa isa)
{
    return pith_arm32_has_neon() ? neon_table(isa) : NULL;
}

uint64_t pith_cpu_enter_fast_mode(void)
{
    uint32_t mode;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
    pith_cpu_restore_mode(ARM_FLUSH_TO_ZERO);
    return mode;
}

void pith_cpu_restore_mode(uint64_t mode)
{
    __asm__ volatile("vmsr fpscr, %0" ::"r"((uint32_t)mode));
}
/* ARMv6, for which 32-bit Raspberry Pi OS compiles, has no yield. */
void pith_cpu_relax(void) { __asm__ volatile("nop"); }

#else
#include <fenv.h>

/* Any other CPU runs the portable table or the scalar one. ISO C cannot flush denormals, so they
 * stay. */
static const pith_kernels *vector_table(pith_isa isa)
{
    (void)isa;
    return NULL;
}

uint64_t pith_cpu_enter_fast_mode(void)
{
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    return (uint64_t)mode;
}

void pith_cpu_restore_mode(uint64_t mode) { fesetround((int)mode); }
void pith_cpu_relax(void) {}

#endif

const pith_kernels *pith_cpu_table(pith_isa isa)
{
#ifdef PITH_HAS_PORTABLE_TABLE
    if (isa == PITH_ISA_PORTABLE)
        return &pith_kernels_portable;
#endif
    return isa == PITH_ISA_SCALAR ? &pith_kernels_scalar : vector_table(isa);
}
