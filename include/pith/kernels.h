/* The dispatched kernels, for use on their own. They run on the calling thread and allocate
 * nothing. Arrays need no alignment or padding, and any size from 0 up works. */
#ifndef PITH_KERNELS_H
#define PITH_KERNELS_H

#include "pith/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One instruction set's constant table. */
typedef struct pith_kernels pith_kernels;

/* Fails with PITH_UNSUPPORTED if this CPU or build lacks `isa`. */
PITH_API pith_status pith_kernels_select(pith_isa isa, const pith_kernels **kernels,
                                         pith_error *error);

/* c = activation(a . b + bias), or c + a . b. Matrices are row-major; a stride is the distance
 * between stored rows, in floats. */
typedef struct pith_gemm_args {
    size_t m, n, k;
    const float *a; /* [m][k], or [k][m] if transpose_a */
    size_t a_stride;
    bool transpose_a;
    const float *b; /* [k][n], or [n][k] if transpose_b */
    size_t b_stride;
    bool transpose_b;
    float *c; /* [m][n]; overlaps neither a nor b */
    size_t c_stride;
    const float *bias;          /* [n], or NULL */
    bool accumulate;            /* start from c instead of the bias */
    pith_activation activation; /* PITH_LINEAR for none */
} pith_gemm_args;

PITH_API void pith_gemm(const pith_kernels *kernels, const pith_gemm_args *args);

/* y may be x. */
PITH_API void pith_exp(const pith_kernels *kernels, const float *x, float *y, size_t count);
PITH_API void pith_sigmoid(const pith_kernels *kernels, const float *x, float *y, size_t count);

/* The summed binary cross-entropy and, in the same pass, its gradient by the logits. `gradient`
 * may be `logits`. A NaN target is left out. */
PITH_API float pith_bernoulli_loss(const pith_kernels *kernels, const float *logits,
                                   const float *targets, float *gradient, size_t count);

typedef struct pith_adam_args {
    double lr, beta1, beta2, epsilon; /* PyTorch's defaults are 1e-3, 0.9, 0.999, 1e-8 */
    double weight_decay;              /* decoupled, as in AdamW */
    uint64_t step;                    /* from 1 */
} pith_adam_args;

/* One step of PyTorch's Adam, with denormals flushed to zero. */
PITH_API void pith_adam(const pith_kernels *kernels, const pith_adam_args *args, float *weights,
                        float *mean, float *square, const float *gradient, size_t count);

/* One core's multiply-add peak in GFLOPS, measured in about 0.1 s; 0 without a clock. */
PITH_API double pith_measure_peak(const pith_kernels *kernels);

/* The share of non-zero inputs below which a layer skips zeros: the table's setting, and the one
 * measured here in about 0.5 s (which allocates; negative if that fails or there is no clock). */
PITH_API double pith_break_even(const pith_kernels *kernels);
PITH_API double pith_measure_break_even(const pith_kernels *kernels);

#ifdef __cplusplus
}
#endif
#endif
