/* Memory that training sweeps or samples all over. Everything else uses malloc. */
#ifndef PITH_OS_MEMORY_H
#define PITH_OS_MEMORY_H

#include <stddef.h>

/* Aligned to a cache line and, if large, on huge pages to spare the TLB. NULL on failure. */
void *pith_allocate_large(size_t bytes);

/* Accepts NULL. */
void pith_free_large(void *memory);

#endif
