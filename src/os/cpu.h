/* CPU features that only the system can tell. arch/cpu.c asks the processor for the others. */
#ifndef PITH_OS_CPU_H
#define PITH_OS_CPU_H

#include <stdbool.h>

/* Whether this is a 32-bit ARM with NEON and fused multiply-add. */
bool pith_arm32_has_neon(void);

#endif
