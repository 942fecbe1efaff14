/* Naming instruction sets, and choosing a table. */
#include "base/error.h"
#include "cpu.h"
#include "os/cpu.h"

#include <strings.h>

const char *pith_isa_name(pith_isa isa)
{
    static const char *const names[PITH_ISA_COUNT] = {"auto", "scalar",   "avx2",        "avx512",
                                                      "neon", "portable", "neon-inorder"};
    return (unsigned)isa < PITH_ISA_COUNT ? names[isa] : "unknown";
}

pith_status pith_isa_parse(const char *name, pith_isa *isa, pith_error *error)
{
    for (int i = 0; i < PITH_ISA_COUNT; i++) {
        if (strcasecmp(name, pith_isa_name((pith_isa)i)) == 0) {
            *isa = (pith_isa)i;
            return PITH_OK;
        }
    }
    return PITH_FAIL(error, PITH_INVALID,
                     "isa is '%s'; it takes auto|scalar|avx2|avx512|neon|portable|neon-inorder",
                     name);
}

bool pith_isa_available(pith_isa isa) { return isa == PITH_ISA_AUTO || pith_cpu_table(isa); }

pith_isa pith_isa_best(void)
{
    static const pith_isa fastest_first[] = {PITH_ISA_AVX512, PITH_ISA_AVX2, PITH_ISA_NEON,
                                             PITH_ISA_PORTABLE, PITH_ISA_SCALAR};
    if (pith_cpu_table(PITH_ISA_NEON_INORDER) && pith_cores_run_in_order())
        return PITH_ISA_NEON_INORDER;
    const pith_isa *isa = fastest_first;
    while (!pith_cpu_table(*isa))
        isa++;
    return *isa;
}

pith_status pith_kernels_select(pith_isa isa, const pith_kernels **kernels, pith_error *error)
{
    *kernels = pith_cpu_table(isa == PITH_ISA_AUTO ? pith_isa_best() : isa);
    if (!*kernels)
        return PITH_FAIL(error, PITH_UNSUPPORTED,
                         "isa %s is not available on this CPU; the best that it runs is %s",
                         pith_isa_name(isa), pith_isa_name(pith_isa_best()));
    return PITH_OK;
}
