/* The floating-point mode, and spinning. */
#include "cpu.h"

#define ARM_FLUSH_TO_ZERO (1U << 24) /* in AArch64's FPCR and ARMv7's FPSCR alike */

#if defined(__x86_64__)
#include <immintrin.h>

uint64_t pith_cpu_enter_fast_mode(void)
{
    unsigned mode = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return mode;
}

void pith_cpu_restore_mode(uint64_t mode) { _mm_setcsr((unsigned)mode); }
void pith_cpu_relax(void) { _mm_pause(); }

#elif defined(__aarch64__)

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

/* ISO C cannot flush denormals, so on any other CPU they stay. */
uint64_t pith_cpu_enter_fast_mode(void)
{
    int mode = fegetround();
    fesetround(FE_TONEAREST);
    return (uint64_t)mode;
}

void pith_cpu_restore_mode(uint64_t mode) { fesetround((int)mode); }
void pith_cpu_relax(void) {}

#endif
