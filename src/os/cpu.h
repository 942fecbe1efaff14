/* CPU features that only the system can tell. arch/tables.c asks the processor for the others. */
#ifndef PITH_OS_CPU_H
#define PITH_OS_CPU_H

#include <stdbool.h>

/* Whether this is a 32-bit ARM with NEON and fused multiply-add. */
bool pith_arm32_has_neon(void);

/* Whether every core is an ARM core that runs in order. All count, so that the answer does not
 * depend on where a thread happens to run. */
bool pith_cores_run_in_order(void);

#endif
