/* Diagnose a model, map and model its codes, and measure how its anomaly scores rank.
 *
 * Unlike training and inference, these calls allocate what they need, and free it before they
 * return. Results depend on the seed and the instruction set, never on the thread count. */
#ifndef PITH_ANALYSIS_H
#define PITH_ANALYSIS_H

#include "pith/pith.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zeros, or a NULL pointer, is the default. */
typedef struct pith_analysis_options {
    pith_isa isa;
    unsigned threads; /* at most this many; 0 for pith_usable_cores() */
    uint64_t seed;
    /* Asked on the calling thread, many times a second. True ends the call with PITH_STOPPED. */
    bool (*cancelled)(void *user);
    void *cancelled_user;
    uint64_t reserved[8];
} pith_analysis_options;

/* A view of at most `most` rows of `data`: all of them, or a seeded choice from each of `most`
 * equal stretches, in order. indices[most] becomes the view's `select`, so it must outlive it. */
PITH_API pith_data pith_subsample(const pith_data *data, size_t most, uint64_t seed,
                                  size_t *indices);

/* ---- Findings ---- */

typedef enum pith_severity {
    PITH_SEVERITY_NOTE = 0, /* the model works, and could be better */
    PITH_SEVERITY_PROBLEM
} pith_severity;

typedef struct pith_finding {
    /* "posterior_collapse", "partial_collapse", "overfitting", "few_rows", "unrelated_features",
     * "unused_code", "still_improving", "unused_capacity", "unlike_samples", "latent_holes" or
     * "blurry_output". Static, like the title. */
    const char *id;
    const char *title;
    pith_severity severity;
    char evidence[384]; /* whole sentences, with the figures */
    char remedy[384];   /* whole sentences; flags and commands stand in `backquotes` */
    uint64_t reserved[4];
} pith_finding;

#define PITH_MAX_FINDINGS 16

typedef struct pith_diagnosis {
    size_t count;                             /* 0: the model is healthy */
    pith_finding findings[PITH_MAX_FINDINGS]; /* problems before notes */
    /* What the findings rest on; NaN where it does not apply. */
    double explained;  /* the share of the data's variance that reconstructions keep */
    double hole_share; /* of the prior's draws, those that fall where no code does */
    double sharpness;  /* the reconstructions' edges over the data's: 1 is as sharp */
    /* How far the samples' means and deviations are from the data's, in the data's deviations; and
     * the samples' deviation over the one that they should have. */
    double sample_mismatch, sample_spread;
    uint64_t reserved[6];
} pith_diagnosis;

/* Diagnoses a model from its history, from `evaluation`, which pith_evaluate made on `data`, and
 * from a sample of `data`, so the cost hardly grows with the rows. `evaluation` stays valid.
 * `shape` is that of the data's images, for a model that stores none; it may be NULL. */
PITH_API pith_status pith_diagnose(pith_model *model, const pith_data *data,
                                   const pith_evaluation *evaluation, const pith_shape *shape,
                                   const pith_analysis_options *options, pith_diagnosis *diagnosis,
                                   pith_error *error);

/* For a progress callback at PITH_EVENT_EPOCH: true, with `finding` filled in, if the epoch's
 * losses show posterior collapse. Never true during KL warm-up, for a plain auto-encoder, or for a
 * model that learns its noise and so may rightly leave the code empty. It stays true while the
 * collapse lasts, so warn once. Allocates nothing. */
PITH_API bool pith_check_collapse(const pith_model *model, const pith_epoch *epoch,
                                  pith_finding *finding);

/* ---- Interpolation ---- */

typedef enum pith_path {
    PITH_PATH_LINEAR = 0,
    PITH_PATH_SPHERICAL /* turns about the origin at an even rate, while the length changes evenly.
                           Linear where no turn is defined: zero, parallel or opposite codes */
} pith_path;

/* codes[steps][latent] from `from` to `to`, both included. */
PITH_API void pith_interpolate_codes(const float *from, const float *to, size_t latent,
                                     size_t steps, pith_path path, float *codes);

/* Decodes the path between the codes of two rows into out[steps][features], in the training data's
 * units. A conditional model takes the label of the nearer end. */
PITH_API pith_status pith_interpolate(pith_model *model, const pith_data *data, size_t from,
                                      size_t to, size_t steps, pith_path path, float *out,
                                      pith_error *error);

/* ---- Maps of codes. Points are [rows][dimensions] and must be finite ---- */

#define PITH_MAX_POINTS (1U << 24)
#define PITH_MAX_DIMENSIONS 4096

/* xy[rows][2]: the two leading principal components, each with its largest loading positive.
 * explained[2], unless NULL, gets their shares of the variance. */
PITH_API pith_status pith_pca(const float *points, size_t rows, size_t dimensions, float *xy,
                              double *explained, pith_error *error);

/* xy[rows][2] by t-SNE, in time that grows about as rows log rows. `perplexity` 0 means 30; it is
 * lowered to what the rows allow. Points that are all the same map to the origin. */
PITH_API pith_status pith_tsne(const float *points, size_t rows, size_t dimensions,
                               double perplexity, const pith_analysis_options *options, float *xy,
                               pith_error *error);

/* The share of rows whose label wins the vote of their `neighbours` nearest other rows; a tie goes
 * to the label of the nearer one. Needs two rows. */
PITH_API pith_status pith_neighbour_accuracy(const float *points, const int32_t *labels,
                                             size_t rows, size_t dimensions, size_t neighbours,
                                             const pith_analysis_options *options, double *accuracy,
                                             pith_error *error);

/* ---- A Gaussian mixture over codes ---- */

#define PITH_MAX_COMPONENTS 1024

typedef struct pith_mixture {
    size_t components, dimensions;
    double *weights;       /* [components] */
    double *means;         /* [components][dimensions] */
    double *covariances;   /* [components][dimensions][dimensions] */
    double log_likelihood; /* mean per row, in nats, of these parameters on the fitted rows */
    uint32_t iterations;
    uint64_t reserved[4];
} pith_mixture;

/* All zeros, or a NULL pointer, is the default. */
typedef struct pith_mixture_settings {
    size_t components;         /* 0 picks up to 20 from the number of rows and dimensions */
    uint32_t iterations;       /* at most this many; 0 means 100 */
    double tolerance;          /* stop at a smaller gain per row; 0 means 1e-3, negative never */
    double regularization;     /* added to each variance; 0 means 1e-6 of the mean variance */
    const pith_mixture *start; /* else seeded k-means. It sets the number of components */
    /* Called with the log-likelihood of the start (iteration 0) and after each iteration. */
    void (*progress)(uint32_t iteration, double log_likelihood, void *user);
    void *progress_user;
    uint64_t reserved[4];
} pith_mixture_settings;

/* Expectation-maximisation with full covariances. Release the result with pith_mixture_free. */
PITH_API pith_status pith_mixture_fit(const float *points, size_t rows, size_t dimensions,
                                      const pith_mixture_settings *settings,
                                      const pith_analysis_options *options, pith_mixture *mixture,
                                      pith_error *error);
PITH_API void pith_mixture_free(pith_mixture *mixture);

/* points[rows][dimensions] drawn from the mixture. */
PITH_API pith_status pith_mixture_sample(const pith_mixture *mixture, size_t rows, uint64_t seed,
                                         float *points, pith_error *error);

/* Like pith_sample, but draws codes from a mixture fitted to the codes of `data` (to a seeded
 * sample of them, if there are many). It avoids the prior's holes, and works for a plain
 * auto-encoder. A conditional model gets a mixture per class. `components` 0 is the default. */
PITH_API pith_status pith_sample_mixture(pith_model *model, const pith_data *data,
                                         size_t components, size_t rows, const int32_t *labels,
                                         const pith_analysis_options *options, float *out,
                                         pith_error *error);

/* Like pith_sample, but accepts each draw from the prior in proportion to an estimate of how
 * densely the codes of `data` lie there, beside the prior's own density. `acceptance`, unless NULL,
 * gets the share of draws that were accepted. Needs 100 rows. */
PITH_API pith_status pith_sample_rejection(pith_model *model, const pith_data *data, size_t rows,
                                           const int32_t *labels,
                                           const pith_analysis_options *options, float *out,
                                           double *acceptance, pith_error *error);

/* ---- Anomaly scores ---- */

typedef struct pith_ranking {
    /* Equal scores form one threshold, as in scikit-learn. NaN unless both classes occur. */
    double roc_auc, average_precision;
    size_t rows, anomalies; /* that were counted */
    uint64_t reserved[4];
} pith_ranking;

/* A label above 0 marks an anomaly and 0 a normal row. Rows with a negative label or a NaN score
 * are left out. */
PITH_API pith_status pith_rank_scores(const float *scores, const int32_t *labels, size_t rows,
                                      pith_ranking *ranking, pith_error *error);

typedef struct pith_contribution {
    size_t column;
    float excess; /* nats above the column's usual cost, summed over the window */
} pith_contribution;

/* From one row of pith_score's `excess`, which is [window][columns]: up to `most` columns that cost
 * more than usual, largest first, into top[most]. Returns how many. Allocates nothing. */
PITH_API size_t pith_top_features(const float *excess, size_t columns, size_t window, size_t most,
                                  pith_contribution *top);

#ifdef __cplusplus
}
#endif
#endif
