/* Create, train, run, save and load auto-encoders.
 *
 * A model lives in one arena. Creating, saving, loading and setting notes may allocate, as may
 * the start of pith_fit and of MCMC; a training step, evaluation and inference never do. One thread
 * at a time may use a model; pith_share gives another thread its own way in to the same weights.
 * Every call leaves the caller's floating-point mode as it was. */
#ifndef PITH_PITH_H
#define PITH_PITH_H

#include "pith/base.h"
#include "pith/config.h"
#include "pith/schema.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pith_model pith_model;

/* ---- Data ---- */

/* Standardising subtracts a column's mean in double precision; all else is done in floats. */
typedef enum pith_type { PITH_F32 = 0, PITH_U8, PITH_U16, PITH_F64 } pith_type;

/* A view of rows that the caller owns, in the caller's own units. Zero the fields you do not use.
 */
typedef struct pith_data {
    const void *values; /* aligned for its type */
    pith_type type;
    size_t rows;
    size_t features;
    size_t stride;         /* values from one row to the next; 0 means `features`. Less than that
                              makes overlapping windows of a time series */
    const int32_t *labels; /* one per stored row, or NULL. A conditional model needs them */
    const size_t *select;  /* [rows] indices of the stored rows to use, or NULL for 0 .. rows - 1 */
    double full_scale;     /* under PITH_SCALE_IMAGE, the value of full intensity. 0 takes it from
                              the training images, and then from pith_get_full_scale */
    const pith_schema *schema; /* what the columns and labels mean, or NULL */
    const uint64_t *lines;     /* for messages: each stored row's line in its file, or NULL */
    bool packed; /* `type` was picked to save memory, so it says nothing of the pixels' range */
    unsigned char reserved[31 - 2 * sizeof(void *)];
} pith_data;

/* Full intensity judged from the values: 1 if none is above 1, else an integer type's maximum, else
 * (floats above 1) 0. */
PITH_API double pith_data_full_scale(const pith_data *data);

/* Copies row `row` of the view into values[features], unscaled. */
PITH_API void pith_data_row(const pith_data *data, size_t row, float *values);

/* The settings for training on `train`: the defaults that suit its values and its schema, under a
 * user's choices as pith_config_choose takes them. `test` may be NULL. `conditional` takes the
 * number of classes from the schema. The result has passed pith_config_check. */
PITH_API pith_status pith_config_for_data(pith_config *config, const pith_data *train,
                                          const pith_data *test, bool conditional,
                                          const char *const *names, const char *const *texts,
                                          size_t count, pith_error *error);

/* ---- Set-up ---- */

/* How a model runs; none of it is stored in its file. All zeros, or a NULL pointer, is the
 * default. */
typedef struct pith_options {
    pith_isa isa;
    unsigned threads;      /* at most this many; 0 for as many as the job can profit from. Never
                              more than pith_usable_cores(). The bits do not depend on it */
    void *arena;           /* any alignment; must outlive the model. NULL allocates one */
    size_t arena_bytes;    /* the size of `arena` */
    bool inference_only;   /* no room for training: a third of the memory; saves weights only */
    bool keep_gradients;   /* store every gradient, for pith_get_gradient */
    bool separate_buffers; /* no two buffers share memory; for checking the planner */
    /* Asked on the calling thread, some 20 times a second, in long evaluation and inference calls.
     * True ends the call with PITH_STOPPED. */
    bool (*cancelled)(void *user);
    void *cancelled_user;
    uint64_t reserved[7];
    bool no_fusion; /* every operation runs on its own; for checking the fused ones */
} pith_options;

/* The exact size of arena that pith_create needs for these arguments on this machine. */
PITH_API pith_status pith_arena_bytes(const pith_config *config, const pith_options *options,
                                      size_t *bytes, pith_error *error);

typedef struct pith_buffer_info {
    const char *name; /* valid during the callback */
    size_t offset, bytes;
    bool persistent;    /* lives as long as the model */
    unsigned first_use; /* else live from this stage of a step ... */
    unsigned last_use;  /* ... to this one */
} pith_buffer_info;

/* Calls `visit` for each buffer of the arena, in order of offset. */
PITH_API pith_status pith_arena_layout(const pith_config *config, const pith_options *options,
                                       void (*visit)(const pith_buffer_info *buffer, void *user),
                                       void *user, pith_error *error);

/* Everything in it is valid during the callback. */
typedef struct pith_operation_info {
    const char *name, *kind;
    size_t width; /* of its output; 0 if it only adds to the loss */
    size_t input_count, parameter_count;
    const char *const *inputs; /* the names of the operations that produce them */
    const char *const *parameters;
    const char *const *updates; /* of each parameter: "fused", "stored", "masked" or "frozen" */
    /* The operation that does its work: itself, or one that it is fused into. NULL if the work is
     * not needed. */
    const char *forward_in, *backward_in;
} pith_operation_info;

/* Calls `visit` for each operation of the model, in the order of the forward pass. */
PITH_API pith_status pith_list_operations(const pith_config *config, const pith_options *options,
                                          void (*visit)(const pith_operation_info *operation,
                                                        void *user),
                                          void *user, pith_error *error);

/* A model with weights drawn from config->seed, as PyTorch's layers draw theirs. */
PITH_API pith_status pith_create(const pith_config *config, const pith_options *options,
                                 pith_model **model, pith_error *error);

/* Fine-tuning. The settings for a new run from `source`, under a user's choices: its epochs,
 * validation and patience are the defaults for `train`, it has a short lr_warmup and no freeze or
 * kl_warmup, and the rest are the source's. `test` may be NULL. */
PITH_API pith_status pith_config_from(pith_config *config, const pith_model *source,
                                      const pith_data *train, const pith_data *test,
                                      const char *const *names, const char *const *texts,
                                      size_t count, pith_error *error);

/* A model with copies of the weights, scaling and schema of `source`, and no training behind it.
 * Refuses a `config` that differs from the source's in a setting of the groups "data" or "model",
 * other than dropout and missing. */
PITH_API pith_status pith_create_from(const pith_model *source, const pith_config *config,
                                      const pith_options *options, pith_model **model,
                                      pith_error *error);

/* Another handle on the weights of `model`, with only working memory of its own, so that each of
 * several threads can evaluate, score, encode and decode at once. It is inference_only, takes the
 * model's isa, and has one thread unless options->threads asks for more. Destroy it before `model`.
 * A call that changes the model, such as training, calibrating or setting a tensor or a note,
 * changes it for every handle, and must not overlap a call on any of them. */
PITH_API pith_status pith_share(const pith_model *model, const pith_options *options,
                                pith_model **shared, pith_error *error);

/* The exact size of arena that pith_share needs for these arguments. */
PITH_API pith_status pith_share_bytes(const pith_model *model, const pith_options *options,
                                      size_t *bytes, pith_error *error);

/* Ends the model's threads and frees what pith allocated. Accepts NULL. */
PITH_API void pith_destroy(pith_model *model);

PITH_API const pith_config *pith_get_config(const pith_model *model);

/* The schema of the model's training data, which belongs to the model. Where none was set, it is
 * that of a bare array of the model's size. */
PITH_API const pith_schema *pith_get_schema(const pith_model *model);

/* Keeps a copy, which is saved with the model. Refuses one that does not fit its settings. */
PITH_API pith_status pith_set_schema(pith_model *model, const pith_schema *schema,
                                     pith_error *error);

/* What a model can do. Ask for these rather than for its kind or its likelihood, so that your code
 * also suits later ones. */
typedef enum pith_capability {
    PITH_HAS_POSTERIOR = 1,       /* so log-variances, a KL term and an estimate of the NLL */
    PITH_HAS_PRIOR = 2,           /* so pith_sample and pith_sample_codes work */
    PITH_HAS_SPHERICAL_PRIOR = 4, /* of unit variance about 0, and the same in every direction */
    PITH_HAS_DENSITY = 8, /* a continuous likelihood: it has a scale, and losses may be negative */
    PITH_HAS_AUTOREGRESSION = 16, /* values depend on those before them, and samples are draws */
    PITH_HAS_IMPUTER = 32         /* so pith_draw_missing and pith_sample_rows work */
} pith_capability;

/* The sum of the pith_capability flags of a model with these settings. */
PITH_API uint64_t pith_capabilities(const pith_config *config);

typedef struct pith_info {
    pith_isa isa;
    unsigned threads;
    size_t arena_bytes;
    size_t parameters;
    uint64_t steps;
    uint32_t epochs;       /* finished */
    uint32_t best_epoch;   /* whose weights early stopping keeps; 0 for none */
    bool stopped_early;    /* patience ran out */
    bool resumable;        /* it was not made inference_only */
    double full_scale;     /* of the training images: outputs run up to this ... */
    double zero_level;     /* ... from this, which is 0 unless they had negative values */
    uint64_t capabilities; /* as pith_capabilities gives them */
    uint64_t reserved[6];
} pith_info;

PITH_API void pith_get_info(const pith_model *model, pith_info *info);

/* ---- Training ---- */

/* Means per row, in nats. For a VAE, loss = reconstruction + kl: the negative ELBO at beta 1. */
typedef struct pith_losses {
    double loss, reconstruction, kl;
    double objective; /* what training minimises: with beta, free bits, weighting and penalties */
} pith_losses;

/* Takes the scaling, the starting scale of a continuous likelihood and, with mean_bias, the output
 * bias from `data`. The first training call does this with its own rows, so call it yourself only
 * before training on batches too small to judge from. */
PITH_API pith_status pith_adapt(pith_model *model, const pith_data *data, pith_error *error);

/* One Adam step for each batch_size rows, in order. A bad value is refused before any weight
 * changes. The lr schedule and KL warm-up count epochs, so they belong to pith_fit: here `lr`
 * and `beta` apply in full. `losses` may be NULL. */
PITH_API pith_status pith_train_step(pith_model *model, const pith_data *batch, pith_losses *losses,
                                     pith_error *error);

/* One step, of at most batch_size rows, on given noise [samples][rows][latent] (NULL draws it): for
 * comparing with another framework. Gradients are those of the objective summed over rows. With
 * `update` false, which needs keep_gradients, the model stays as it is. */
PITH_API pith_status pith_replay_step(pith_model *model, const pith_data *batch, const float *noise,
                                      bool update, pith_losses *losses, pith_error *error);

typedef struct pith_epoch {
    uint32_t epoch; /* from 1 */
    /* NaN where there were no such rows */
    float loss, reconstruction, kl;
    float test_loss, test_reconstruction, test_kl;
    float validation_loss;
    float seconds; /* of the training pass alone. Not saved: 0 for epochs read from a file */
} pith_epoch;

typedef enum pith_event {
    PITH_EVENT_STEPS, /* some 20 times a second; `epoch` holds the running means */
    PITH_EVENT_EPOCH, /* an epoch is trained and tested */
    PITH_EVENT_NOTICE /* `notice` is something that the user should hear */
} pith_event;

typedef struct pith_progress {
    pith_event event;
    pith_epoch epoch;
    size_t rows_done, rows; /* of this epoch */
    const char *notice;
} pith_progress;

/* Runs on the calling thread, between steps. It may save or evaluate the model. False stops. */
typedef bool (*pith_progress_fn)(const pith_progress *progress, void *user);

/* Trains until config.epochs are done in total, or patience runs out. `test` and `progress` may be
 * NULL. Early stopping watches the validation rows, else `test`, and leaves the best weights in
 * use. After PITH_STOPPED, or a save and a load, another call goes on with the same bits as an
 * unbroken run. After PITH_DIVERGED the weights are not worth saving. A model that has done its
 * epochs refuses other data.
 *
 * Gross outliers in standardised columns count as missing cells. Copies of a row are never on both
 * sides of the hold-out, and rows labelled as anomalies are left out; only data that has either
 * makes this call allocate, once, for a list of its rows. */
PITH_API pith_status pith_fit(pith_model *model, const pith_data *train, const pith_data *test,
                              pith_progress_fn progress, void *user, pith_error *error);

/* Changes the total that pith_fit trains to. */
PITH_API pith_status pith_set_epochs(pith_model *model, uint32_t epochs, pith_error *error);

/* Change config.lr and config.beta from the next step on. Call them between training calls, or from
 * the progress callback. Schedules and warm-ups scale the new value as they did the old, and a
 * saved model keeps it. A value that pith_config_check refuses changes nothing. */
PITH_API pith_status pith_set_lr(pith_model *model, double lr, pith_error *error);
PITH_API pith_status pith_set_beta(pith_model *model, double beta, pith_error *error);

/* How many of `rows` training rows pith_fit holds out, and, if `indices` is not NULL, which: a
 * seeded choice, or the tail of a time series. Data with copies of rows, or with rows labelled as
 * anomalies, is split otherwise. */
PITH_API size_t pith_validation_rows(const pith_model *model, size_t rows, size_t *indices);

/* If the model was fitted to `data`, lists in rows[data->rows] the stored rows that trained, and
 * then those that were held out. Otherwise both counts are 0. May allocate. */
PITH_API pith_status pith_list_fitted_rows(pith_model *model, const pith_data *data, size_t *rows,
                                           size_t *training, size_t *held_out, pith_error *error);

/* Finished epochs, oldest first. Runs past PITH_MAX_HISTORY epochs keep evenly spaced ones and the
 * last. */
#define PITH_MAX_HISTORY 1024
PITH_API const pith_epoch *pith_history(const pith_model *model, size_t *count);

/* pith_epoch lies in arrays, so its size is fixed. This holds one, with room to grow. */
typedef struct pith_epoch_info {
    pith_epoch epoch;
    bool best; /* early stopping keeps its weights */
    uint64_t reserved[16];
} pith_epoch_info;

/* Item `index` of the history; false past the last. */
PITH_API bool pith_epoch_at(const pith_model *model, size_t index, pith_epoch_info *info);

/* ---- Evaluation and inference ---- */

#define PITH_ACTIVE_VARIANCE 0.01 /* a unit is active if its mean varies more than this */

/* The arrays are [latent] and belong to the model until its next evaluation or pith_fit. */
typedef struct pith_evaluation {
    size_t rows;
    double loss, reconstruction, kl; /* with z sampled, once per row or `samples` times */
    double nll;                      /* importance-sampled; NaN without `samples` */
    uint32_t active_units;
    const double *kl_per_unit;
    const double *variance_per_unit; /* of the posterior mean, over rows */
    uint64_t reserved[4];
} pith_evaluation;

/* `samples` above 0 estimates the NLL from exactly that many draws per row, up to PITH_MAX_BATCH.
 */
PITH_API pith_status pith_evaluate(pith_model *model, const pith_data *data, uint32_t samples,
                                   uint64_t seed, pith_evaluation *result, pith_error *error);

/* means[rows][latent], taken through any flow; and log_variances likewise unless NULL, as it must
 * be for PITH_AE and with a flow. */
PITH_API pith_status pith_encode(pith_model *model, const pith_data *data, float *means,
                                 float *log_variances, pith_error *error);

/* codes[rows][latent] to the decoder's means out[rows][features], in the training data's units. A
 * conditional model needs labels[rows]. With PITH_HAS_AUTOREGRESSION, each mean is given typical
 * values before it, which are the same at every call. */
PITH_API pith_status pith_decode(pith_model *model, const float *codes, const int32_t *labels,
                                 size_t rows, float *out, pith_error *error);

/* The same, except that with PITH_HAS_AUTOREGRESSION the values are drawn, one after another. */
PITH_API pith_status pith_generate(pith_model *model, const float *codes, const int32_t *labels,
                                   size_t rows, uint64_t seed, float *out, pith_error *error);

/* Decodes the posterior means into out[rows][features], in the units of `data`. */
PITH_API pith_status pith_reconstruct(pith_model *model, const pith_data *data, float *out,
                                      pith_error *error);

/* The rows and their reconstructions, scaled as the model sees them, so that a large offset costs
 * no digits. Both are [rows][features]; `rebuilt` may be NULL. In `seen`, a missing cell and a
 * category are NaN. */
PITH_API pith_status pith_reconstruct_scaled(pith_model *model, const pith_data *data, float *seen,
                                             float *rebuilt, pith_error *error);

/* pith_generate on draws from the prior or, with PITH_HAS_IMPUTER, pith_sample_rows. Without
 * labels, a conditional model takes its classes in turn. */
PITH_API pith_status pith_sample(pith_model *model, size_t rows, const int32_t *labels,
                                 uint64_t seed, float *out, pith_error *error);

/* codes[rows][latent]: the draws from the prior that pith_sample decodes for this seed. */
PITH_API pith_status pith_sample_codes(pith_model *model, size_t rows, uint64_t seed, float *codes,
                                       pith_error *error);

/* codes[rows][latent]: one draw from each row's posterior. */
PITH_API pith_status pith_sample_posterior(pith_model *model, const pith_data *data, uint64_t seed,
                                           float *codes, pith_error *error);

/* The model sees (value - offset[j]) * factor[j], except in a constant column, which it sees as 0
 * or 10 from that, and far out in a column with a far state. Both are [features] and belong to the
 * model. */
PITH_API void pith_get_scaling(const pith_model *model, const float **offset, const float **factor);

/* The value of full intensity in `data`, as the model reads it: that of the training images, unless
 * these are plainly in other units, such as bytes for a model trained on floats from 0 to 1. */
PITH_API double pith_get_full_scale(const pith_model *model, const pith_data *data);

/* ---- Tables. A category is its number in the schema, here and in every other output ---- */

/* What training found the feature to be; PITH_COLUMN_AUTO if the model does not tell types apart.
 */
PITH_API pith_column_type pith_get_column_type(const pith_model *model, size_t feature);

/* Copies the rows to out[rows][features], with the best guess in each missing cell: the likeliest
 * category, or the valid number nearest to the mean. A model without an imputer takes its
 * reconstruction. A column that had no values in training stays NaN. */
PITH_API pith_status pith_impute(pith_model *model, const pith_data *data, double *out,
                                 pith_error *error);

/* The same, with one plausible draw of each row's missing cells. */
PITH_API pith_status pith_draw_missing(pith_model *model, const pith_data *data, uint64_t seed,
                                       double *out, pith_error *error);

/* Draws out[rows][features], within the training data's ranges and decimals. Unless NULL,
 * given[features] fixes those that are not NaN. Labels are as in pith_sample. */
PITH_API pith_status pith_sample_rows(pith_model *model, size_t rows, const double *given,
                                      const int32_t *labels, uint64_t seed, double *out,
                                      pith_error *error);

/* ---- Hamiltonian Monte Carlo over the code. Each call allocates once, at its start ---- */

#define PITH_MAX_MCMC_STEPS (1U << 20)
#define PITH_MAX_CHAINS 64U

/* Zero the fields you do not use. */
typedef struct pith_anneal_settings {
    uint32_t steps;  /* temperatures between the encoder's posterior and the true one */
    uint32_t chains; /* for each row; 0 means 4. Rows of over 16,384 values may get fewer */
    uint64_t seed;
    /* Or NULL. [rows][latent], the codes from which this model drew the rows. The chains then run
     * in reverse, and `nll` errs low where it would otherwise err high. */
    const float *true_codes;
    bool nll_only; /* leaves `loss` and `encoder_gap` NaN, and saves the time of some 25 steps */
    uint64_t reserved[4];
} pith_anneal_settings;

/* Means per row, in nats. */
typedef struct pith_annealing {
    size_t rows;
    double nll;
    double loss;        /* the negative ELBO */
    double encoder_gap; /* of loss - nll, what goes if each row's posterior is fitted to it alone */
    double acceptance;  /* the share of the moves */
    uint64_t reserved[4];
} pith_annealing;

/* Estimates the NLL by annealed importance sampling. */
PITH_API pith_status pith_anneal(pith_model *model, const pith_data *data,
                                 const pith_anneal_settings *settings, pith_annealing *result,
                                 pith_error *error);

/* Moves each row's code `steps` times, given its known cells; NaN marks the others, for any model.
 * codes[rows][latent] gets the last draw. out[rows][features] gets the decoder's means over the
 * second half of the draws, in the units of `data`. Either may be NULL. */
PITH_API pith_status pith_refine(pith_model *model, const pith_data *data, uint32_t steps,
                                 uint64_t seed, float *codes, float *out, pith_error *error);

/* ---- Anomalies ---- */

#define PITH_SCORE_DRAWS 32

/* scores[rows], higher for stranger rows: the NLL in nats from PITH_SCORE_DRAWS draws that are the
 * same for every row, plus what tail_cost, centres and surprise_cost add. A missing cell counts as
 * its feature's usual cost, and a row with under half the cells of a usual training row scores NaN.
 * `excess`, unless NULL, gets [rows][features]: each feature's cost above its usual one. Usual
 * costs are 0 until pith_calibrate sets them. */
PITH_API pith_status pith_score(pith_model *model, const pith_data *data, float *scores,
                                float *excess, pith_error *error);

/* Sets dead[j] for each column that had values in training and has stopped giving them: in all of
 * `data`, or for a long run of rows. Both arrays are [features / window]; start them from zeros,
 * and pass them again with each piece of a stream. `runs` counts each column's last missing cells.
 */
PITH_API pith_status pith_find_dead_columns(pith_model *model, const pith_data *data, size_t *runs,
                                            bool *dead, pith_error *error);

typedef enum pith_calibration_source {
    PITH_FROM_GIVEN = 0, /* rows passed to pith_calibrate */
    PITH_FROM_VALIDATION,
    PITH_FROM_TEST,
    PITH_FROM_TRAINING /* so fresh rows may pass the threshold more often */
} pith_calibration_source;

typedef struct pith_calibration {
    double threshold;    /* a higher score is an anomaly */
    double false_alarms; /* the rate to expect: the one asked for, or the least these rows allow */
    size_t rows;         /* 0: not calibrated */
    double asked;        /* the last rate asked for, or 0; further training keeps it */
    pith_calibration_source source;
} pith_calibration;

/* Sets the threshold and the usual costs from normal rows that the model did not train on. Rows
 * labelled as anomalies, and gross outliers, are passed over. Allocates a score per row. Further
 * training clears the threshold. */
PITH_API pith_status pith_calibrate(pith_model *model, const pith_data *held_out,
                                    double false_alarms, pith_error *error);

/* The same, given pith_fit's data: on its validation rows, else on those of `test` that are not
 * copies of training rows, else on the training rows. Of many rows it takes only as many as the
 * rate needs. */
PITH_API pith_status pith_calibrate_fitted(pith_model *model, const pith_data *train,
                                           const pith_data *test, double false_alarms,
                                           pith_error *error);
PITH_API pith_calibration pith_get_calibration(const pith_model *model);

/* pith_calibration is returned by value, so its size is fixed. This holds it, with room to grow. */
typedef struct pith_calibration_info {
    pith_calibration calibration;
    const float *usual_cost; /* [features], from which `excess` counts; it belongs to the model */
    uint64_t reserved[16];
} pith_calibration_info;

PITH_API void pith_get_calibration_info(const pith_model *model, pith_calibration_info *info);

/* ---- Weights, in PyTorch's names and layouts ---- */

typedef struct pith_tensor_info {
    char name[48];
    unsigned rank;
    size_t shape[4];
    size_t count; /* the product of the shape */
} pith_tensor_info;

/* False past the last tensor. */
PITH_API bool pith_tensor_at(const pith_model *model, size_t index, pith_tensor_info *info);
PITH_API pith_status pith_get_tensor(const pith_model *model, const char *name, float *values,
                                     size_t count, pith_error *error);
PITH_API pith_status pith_set_tensor(pith_model *model, const char *name, const float *values,
                                     size_t count, pith_error *error);
/* Of the last step; needs keep_gradients. Zeros for a tensor that is not trained. */
PITH_API pith_status pith_get_gradient(const pith_model *model, const char *name, float *values,
                                       size_t count, pith_error *error);

/* ---- The model file ---- */

#define PITH_FORMAT_VERSION 2

/* UTF-8 text that travels in the model's file, such as column names. A NULL text removes the note.
 * pith_get_note gives NULL, or text that belongs to the model until the note changes. */
PITH_API pith_status pith_set_note(pith_model *model, const char *key, const char *text,
                                   pith_error *error);
PITH_API const char *pith_get_note(const pith_model *model, const char *key);

/* Replaces `path` atomically: whatever happens, it holds the old file or the new one, whole. */
PITH_API pith_status pith_save(const pith_model *model, const char *path, pith_error *error);

/* The file's bytes; release them with free(). */
PITH_API pith_status pith_save_memory(const pith_model *model, void **bytes, size_t *size,
                                      pith_error *error);

/* Reads pith's files, and a PyTorch state_dict under pith's tensor names. The model keeps no
 * pointer into `bytes`. */
PITH_API pith_status pith_load(const char *path, const pith_options *options, pith_model **model,
                               pith_error *error);
PITH_API pith_status pith_load_memory(const void *bytes, size_t size, const pith_options *options,
                                      pith_model **model, pith_error *error);

/* A file's settings, for sizing an arena before loading. */
PITH_API pith_status pith_load_config(const char *path, pith_config *config, pith_error *error);
PITH_API pith_status pith_load_config_memory(const void *bytes, size_t size, pith_config *config,
                                             pith_error *error);

#ifdef __cplusplus
}
#endif
#endif
