/* What every pith header shares: the version, statuses and instruction sets.
 *
 * The library never prints, exits or keeps mutable globals. A call that can fail returns a status
 * and takes a last argument `error`, which may be NULL and is written only on failure. */
#ifndef PITH_BASE_H
#define PITH_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PITH_VERSION "0.1.0"
#define PITH_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum pith_status {
    PITH_OK = 0,
    PITH_INVALID,     /* a wrong argument or setting */
    PITH_BAD_DATA,    /* values that the model cannot take */
    PITH_BAD_FILE,    /* a damaged or foreign file */
    PITH_IO,          /* the system refused a read or a write */
    PITH_NO_MEMORY,   /* the arena is too small, or an allocation failed */
    PITH_UNSUPPORTED, /* this CPU or this build lacks what was asked for */
    PITH_DIVERGED,    /* the loss ran away */
    PITH_STOPPED      /* a callback asked to stop */
} pith_status;

typedef struct pith_error {
    char message[512]; /* names the field, row or file, and the value */
} pith_error;

typedef enum pith_isa {
    PITH_ISA_AUTO = 0, /* the fastest that this CPU runs */
    PITH_ISA_SCALAR,
    PITH_ISA_AVX2,
    PITH_ISA_AVX512,
    PITH_ISA_NEON,
    PITH_ISA_PORTABLE, /* 128-bit vectors: x86-64 without AVX2, and CPUs other than x86 and ARM */
    PITH_ISA_NEON_INORDER, /* NEON, tuned for cores that run in order, such as the Cortex-A53 */
    PITH_ISA_COUNT
} pith_isa;

typedef enum pith_activation {
    PITH_RELU = 0,
    PITH_TANH,
    PITH_SIGMOID,
    PITH_LINEAR /* for kernels; a model's hidden layers take one of the others */
} pith_activation;

/* The version of the library that is loaded, which may be newer than PITH_VERSION. */
PITH_API const char *pith_version(void);

/* "auto", "scalar", "avx2", "avx512", "neon", "portable" or "neon-inorder". */
PITH_API const char *pith_isa_name(pith_isa isa);
PITH_API pith_status pith_isa_parse(const char *name, pith_isa *isa, pith_error *error);
PITH_API bool pith_isa_available(pith_isa isa);
PITH_API pith_isa pith_isa_best(void);

/* Cores that this process may use, after its affinity mask and its cgroup's CPU quota. Where the
 * number of threads is left at 0, OMP_NUM_THREADS lowers it further. */
PITH_API unsigned pith_usable_cores(void);

#ifdef __cplusplus
}
#endif
#endif
