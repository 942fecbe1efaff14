/* One instruction set's kernels, with their contracts. Unless a contract says otherwise, a kernel
 * takes any count from 0 up, needs no alignment and touches nothing past its arrays. */
#ifndef PITH_KERNELS_TABLE_H
#define PITH_KERNELS_TABLE_H

#include "kernels/embedding.h"
#include "pith/kernels.h"

#define PITH_LINE 16  /* floats in a cache line */
#define PITH_BLOCK 64 /* the depth that one mask of non-zeros covers */

/* Up to here the variance is exp(log-variance). Above, it goes on along its tangent and draws keep
 * their width, so that a wild unit has a finite loss and a gradient that brings it back. */
#define PITH_LOG_VARIANCE_CAP 12.0F

static inline float pith_log_sigma(float log_variance)
{
    return (log_variance < PITH_LOG_VARIANCE_CAP ? log_variance : PITH_LOG_VARIANCE_CAP) / 2;
}

/* One step's factors. With g the gradient:
 *   mean   += (g - mean) * mean_rate;  square = square * square_keep + g * g * square_rate;
 *   weight  = weight * keep - step_size * mean / (sqrt(square) * root_scale + epsilon). */
typedef struct pith_adam_step {
    float mean_rate, square_keep, square_rate, keep, step_size, root_scale, epsilon;
} pith_adam_step;

pith_adam_step pith_adam_factors(const pith_adam_args *args);

/* Weights and Adam's moments, all in one layout. */
typedef struct pith_trainable {
    float *weights, *mean, *square;
} pith_trainable;

/* c[rows][columns] = start + a[rows][depth] . b[depth][columns], summed in order of depth. */
typedef struct pith_product {
    size_t rows, depth, columns;
    const float *a; /* element (r, k) is a[r * a_stride + k * a_step] */
    size_t a_stride, a_step;
    const float *b; /* each row readable to the end of its last vector */
    size_t b_stride;
    const float *start; /* NULL for zeros, a bias with stride 0, or c itself */
    size_t start_stride;
    float *c;
    size_t c_stride;
    bool relu;
    /* Up to three arrays that the caller needs next, fetched a little at a time meanwhile. */
    const float *upcoming[3];
    size_t upcoming_count;
} pith_product;

/* The same product over the non-zeros of a[rows][up to PITH_BLOCK]. b is one panel or two: each is
 * [depth][a whole number of vectors], and the second is as wide as the first or a vector less. */
typedef struct pith_sparse_product {
    size_t rows, columns;  /* of both panels together */
    const uint64_t *masks; /* [rows]; a(r, k) takes part if bit k of masks[r] is set */
    const float *a;
    size_t a_stride;
    const float *b[2]; /* the second is NULL unless the table has `paired` panels */
    const float *start;
    size_t start_stride;
    float *c;
    size_t c_stride;
    bool relu;
    const float *upcoming[2]; /* what follows each panel, if upcoming_count is not 0 */
    size_t upcoming_count;
} pith_sparse_product;

typedef struct pith_nonzero {
    uint32_t
        place; /* its row * 2^16, plus the offset in bytes of the row of b that it multiplies */
    float value;
} pith_nonzero;

/* The non-zeros in some columns of a block of rows, column after column. A block has at most the
 * table's `list_rows`. */
typedef struct pith_lists {
    size_t count;
    pith_nonzero *nonzeros;
    size_t *bounds; /* [count + 1]; list i is nonzeros[bounds[i]] up to nonzeros[bounds[i + 1]] */
} pith_lists;

/* c[i][columns] = start[i] + the sum over list i of value * its row of b. With the lists of x's
 * columns and a panel of dy for b, that is a panel of the weights' gradient. */
typedef struct pith_list_product {
    pith_lists lists;
    size_t columns; /* a whole number of vectors, at most a panel's; also the stride of all but b */
    const float *b;
    const float *start; /* NULL for zeros, or c itself */
    float *c;
    /* With `step`, the result goes from registers into Adam for `trained`, and c is not written. */
    const pith_adam_step *step;
    pith_trainable trained;
    /* Or NULL. A vector for each non-zero, to which its row of b times row i of trained.weights
     * is added, from the weights before Adam. Its lanes add up to a part of dx. bounds[0] must
     * then be 0. */
    float *dots;
    bool fresh_dots; /* they count as zeros */
    /* Or NULLs. What the caller needs next, as many floats of each as c has. */
    pith_trainable upcoming;
} pith_list_product;

#define PITH_WINDOW                                                                                \
    4 /* a convolution's window is this wide and high; its stride is 2, its padding 1 */

/* The patches under windows first .. first + count - 1 of an image, counted line by line. */
typedef struct pith_patches {
    float *image; /* [height][width][channels] */
    size_t width, height, channels;
    size_t first, count;
    float *patches; /* [count][PITH_WINDOW][PITH_WINDOW][channels], `stride` apart */
    size_t stride;
} pith_patches;

/* Names an endless stream of noise, which can be entered anywhere and is the same, within
 * rounding, on every table. */
typedef struct pith_noise {
    uint64_t seed;
    uint64_t step; /* below 2^56 */
    uint8_t purpose;
} pith_noise;

/* [count][width], `stride` apart. */
typedef struct pith_rows {
    float *values;
    size_t count, width, stride;
} pith_rows;

static inline pith_rows pith_one_row(float *values, size_t width)
{
    const pith_rows row = {values, 1, width, width};
    return row;
}

/* An offset and a factor per feature or, if these are NULL, no offset and one factor for all. */
typedef struct pith_scaler {
    const float *offset, *factor;
    float common_factor;
} pith_scaler;

/* One row's Gaussian posterior; each is [count]. */
typedef struct pith_posterior {
    const float *mean, *log_variance;
    float *sigma;
    size_t count;
} pith_posterior;

/* What a draw z adds to the objective, besides dot(grad_z, z):
 *   ratio * log q(z) + prior * |z|^2 / 2.
 * A gradient that is `doubly` reparameterised leaves out how q itself depends on
 * its parameters, and multiplies what comes through z by `path`. */
typedef struct pith_draw_weighting {
    float ratio, prior, path;
    bool doubly;
} pith_draw_weighting;

/* A continuous likelihood over [count] features: with u = (output - target) * inverse_scale, a
 * feature costs constant + u * u / 2, or constant + |u| if laplace. */
typedef struct pith_residual {
    const float *inverse_scale, *constant;
    bool laplace;
    size_t count;
} pith_residual;

/* Penalties on [count] activations h = f(a):
 *   contractive * sum f'(a)^2 * norms + sparsity * sum |h|. */
typedef struct pith_penalty {
    pith_activation activation;
    float contractive, sparsity;
    const float *norms;
    size_t count;
} pith_penalty;

/* One row under batch or layer normalisation: [count / channels][channels] values x, which are
 * standardised as u = (x - mean) * scale. */
typedef struct pith_norm {
    size_t count, channels;    /* at least one channel */
    const float *mean, *scale; /* [channels], or one for all if `shared` */
    bool shared;
    const float *weight, *bias; /* [channels] */
} pith_norm;

typedef struct pith_norm_totals {
    float sum, product;
} pith_norm_totals;

struct pith_kernels {
    size_t lanes;         /* floats in a vector */
    size_t tile_columns;  /* the width at which `product` runs best */
    size_t panel_vectors; /* the widest panel */
    bool paired;          /* `sparse_product` has registers for two panels */
    size_t list_rows;     /* that many rows of a panel fit in L1; a multiple of PITH_BLOCK */
    float break_even;     /* the density below which skipping zeros pays */

    void (*product)(const pith_product *product);
    void (*sparse_product)(const pith_sparse_product *product);
    void (*list_product)(const pith_list_product *product);

    /* `product` by dot products, for a few rows: a_step is 1, and b is [columns][depth]. */
    void (*dot_product)(const pith_product *product);

    /* to[c][r] = from[r][c], or for `pack`, to[r][c] = from[r][c]. Both fill each row of `to` with
     * zeros to the end of its last vector. */
    void (*transpose)(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                      size_t to_stride);
    void (*pack)(const float *from, size_t from_stride, size_t rows, size_t columns, float *to,
                 size_t to_stride);

    /* Masks the non-zeros of x[rows][columns], both at most PITH_BLOCK, and returns their number.
     * Writes row_masks[rows] and, unless it is NULL, column_masks[PITH_BLOCK]. */
    size_t (*find_nonzeros)(const float *x, size_t stride, size_t rows, size_t columns,
                            uint64_t *row_masks, uint64_t *column_masks);

    /* Fills in the lists of x[rows][lists.count], for a b whose rows are b_stride floats apart.
     * masks[rows / PITH_BLOCK][mask_stride] has a mask for each column. */
    void (*list_nonzeros)(const float *x, size_t stride, size_t rows, const uint64_t *masks,
                          size_t mask_stride, size_t b_stride, pith_lists lists);
    /* dx[row][i] = the sum of the lanes of its dots, for each non-zero of each list i. It may read
     * lanes - 1 vectors past the last, and overwrites the dots. */
    void (*scatter_dots)(pith_lists lists, float *dots, float *dx, size_t stride);

    /* The first fills the patches, with zeros outside the image; the second adds them to it. */
    void (*gather_patches)(const pith_patches *patches);
    void (*scatter_patches)(const pith_patches *patches);

    void (*adam)(const pith_adam_step *step, pith_trainable trained, const float *gradient,
                 size_t count);

    /* In these, y may be x. */
    void (*exp)(const float *x, float *y, size_t count);
    void (*activate)(pith_activation activation, const float *x, float *y, size_t count);
    /* y = (x - offset) * factor, and whether all of y lies in [low, high] or, if allowed, is NaN.
     */
    bool (*normalise)(const pith_scaler *scaler, const float *x, float low, float high,
                      bool allow_nan, float *y, size_t count);
    /* y = x / factor + offset */
    void (*denormalise)(const pith_scaler *scaler, const float *x, float *y, size_t count);
    /* y = x * factor, with 0 for NaN */
    void (*scale)(const float *x, float factor, float *y, size_t count);

    void (*from_bytes)(const uint8_t *x, float factor, float *y, size_t count); /* y = x * factor */
    void (*add_scaled)(const float *x, float factor, float *y, size_t count); /* y += x * factor */
    void (*add_product)(const float *a, const float *b, float *y, size_t count); /* y += a * b */
    /* gradient *= f'(a), given h = f(a) */
    void (*chain)(pith_activation activation, const float *h, float *gradient, size_t count);
    /* Returns the penalty, adds its gradient by a to `gradient`, and f'(a)^2 to `slopes`. */
    float (*penalise)(const pith_penalty *penalty, const float *h, float *gradient, float *slopes);

    /* y = u * weight + bias */
    void (*norm_forward)(const pith_norm *norm, const float *x, float *y);
    /* Adds each channel's sum of dy to sums[channels], and of dy * u to products[channels], unless
     * both are NULL. Returns the row's sums of weight * dy and weight * dy * u. Without dy, u takes
     * its place and every weight counts as 1. */
    pith_norm_totals (*norm_sums)(const pith_norm *norm, const float *x, const float *dy,
                                  float *sums, float *products);
    /* dx = (dy * weight - offset - u * slope) * scale; offset and slope are shaped like mean. */
    void (*norm_backward)(const pith_norm *norm, const float *x, const float *dy,
                          const float *offset, const float *slope, float *dx);

    /* Each loss leaves NaN targets out and returns its sum. Unless NULL, `gradient` (which may be
     * `logits`) gets weight times the gradient, and each feature's cost is added to `costs`. */
    float (*bernoulli_loss)(const float *logits, const float *targets, float weight,
                            float *gradient, float *costs, size_t count);
    float (*residual_loss)(const pith_residual *residual, const float *outputs,
                           const float *targets, float *costs);
    /* Replaces `outputs` with weight times their gradient, and adds weight times the gradient by
     * log(scale) to `grad_log_scale`. */
    void (*residual_gradient)(const pith_residual *residual, float *outputs, const float *targets,
                              float weight, float *grad_log_scale);

    /* Writes sigma, and each unit's KL from the standard normal. */
    void (*kl)(const pith_posterior *posterior, float *kl);
    /* z = mean + sigma * noise. Returns log q(z) - log p(z). */
    float (*draw)(const pith_posterior *posterior, const float *noise, float *z);
    /* Writes the gradients of sum weights * kl. */
    void (*kl_gradient)(const pith_posterior *posterior, const float *weights, float *grad_mu,
                        float *grad_log_variance);
    /* Adds one draw's gradients. */
    void (*draw_gradient)(const pith_posterior *posterior, const float *noise, const float *grad_z,
                          pith_draw_weighting weights, float *grad_mu, float *grad_log_variance);

    /* These take elements first .. first + count - 1 of a stream. */
    void (*uniform)(pith_noise stream, uint64_t first, float *y, size_t count); /* in (0, 1) */
    void (*normal)(pith_noise stream, uint64_t first, float *y, size_t count);
    /* These take the same, row after row. y = 1 with probability y, else 0; NaN stays. */
    void (*binarize)(pith_noise stream, uint64_t first, pith_rows y);
    /* y = 0 with probability `share`. */
    void (*drop)(pith_noise stream, uint64_t first, float share, pith_rows y);
    /* y += sigma * normal */
    void (*jitter)(pith_noise stream, uint64_t first, float sigma, pith_rows y);

    /* Runs nothing but multiply-adds, and returns how many floating-point operations they were. */
    double (*saturate)(size_t rounds);

    pith_embedding_kernels embedding;
};

extern const pith_kernels pith_kernels_scalar, pith_kernels_avx2, pith_kernels_avx512,
    pith_kernels_neon, pith_kernels_neon_inorder, pith_kernels_portable;

#endif
