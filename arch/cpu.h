/* What the rest of the library needs to know of the processor. */
#ifndef PITH_ARCH_CPU_H
#define PITH_ARCH_CPU_H

#include "pith/kernels.h"

/* NULL unless this build has the table and this CPU runs it. */
const pith_kernels *pith_cpu_table(pith_isa isa);

/* Makes this thread round to nearest, trap on nothing and flush denormals, into which the moments
 * of idle weights would otherwise decay. Returns the mode to restore. */
uint64_t pith_cpu_enter_fast_mode(void);
void pith_cpu_restore_mode(uint64_t mode);

/* One turn of a spin loop. */
void pith_cpu_relax(void);

#endif
