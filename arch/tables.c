/* Which kernel tables this build has and this CPU runs. */
#include "cpu.h"
#include "kernels/table.h"
#include "os/cpu.h"

#if defined(__aarch64__) || defined(__ARM_FP)
static const pith_kernels *neon_table(pith_isa isa)
{
    if (isa == PITH_ISA_NEON_INORDER)
        return &pith_kernels_neon_inorder;
    return isa == PITH_ISA_NEON ? &pith_kernels_neon : NULL;
}
#endif

#if defined(__x86_64__)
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
#elif defined(__aarch64__)
static const pith_kernels *vector_table(pith_isa isa) { return neon_table(isa); }
#elif defined(__arm__) && defined(__ARM_FP)
static const pith_kernels *vector_table(pith_isa isa)
{
    return pith_arm32_has_neon() ? neon_table(isa) : NULL;
}
#else
static const pith_kernels *vector_table(pith_isa isa)
{
    (void)isa;
    return NULL;
}
#endif

const pith_kernels *pith_cpu_table(pith_isa isa)
{
#ifdef PITH_HAS_PORTABLE_TABLE
    if (isa == PITH_ISA_PORTABLE)
        return &pith_kernels_portable;
#endif
    return isa == PITH_ISA_SCALAR ? &pith_kernels_scalar : vector_table(isa);
}
