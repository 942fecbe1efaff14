/* What the parts of training share. */
#ifndef PITH_TRAIN_TRAIN_H
#define PITH_TRAIN_TRAIN_H

#include "infer/batches.h"
#include "infer/score.h"
#include "schema/split.h"

typedef struct pith_step {
    const pith_reader *reader;
    size_t rows; /* already picked */
    double lr;   /* before its warm-up */
    double beta;
    const float *noise; /* or NULL */
    bool update;
} pith_step;

/* From within a team's job. Adds the losses, summed over rows, to `sums`. False, with nothing
 * changed, if they are not finite. */
bool pith_take_step(pith_model *model, const pith_step *step, pith_losses *sums);

pith_losses pith_mean_losses(pith_losses sums, double rows);

pith_status pith_diverged(const pith_model *model, pith_error *error);

/* After a forward pass: its losses, summed over rows. Sets the weights that the backward pass
 * reads. */
pith_losses pith_weigh_objective(pith_pass *pass, double beta);

/* The backward pass. It updates the parameters whose policy is fused, and leaves the gradients of
 * the other trained ones in their slots ... */
void pith_find_gradients(pith_model *model, pith_pass *pass);

/* ... from where this takes them into Adam. */
void pith_apply_gradients(pith_model *model, pith_pass *pass);

/* What the stored gradients must be multiplied by to meet clip_norm: at most 1. */
float pith_clipping_factor(const pith_model *model, pith_pass *pass);

/* Like pith_open_checked_data, for training: refuses a model for inference and empty data, and
 * adapts a new model. */
pith_status pith_open_training_data(pith_model *model, const pith_data *data, pith_reader *reader,
                                    pith_error *error);

/* Each is [features], and lives in the model until it is next trained or calibrated. */
typedef struct pith_outlier_counts {
    const double *count;
    const double *first_row; /* stored; where `count` is above 0 */
} pith_outlier_counts;

pith_outlier_counts pith_count_outliers(pith_model *model, const pith_reader *reader);

/* Tells `say` what training makes of the data that a user would not expect: the cells and rows that
 * it leaves out. Stops at the first failure of `say`. */
typedef pith_status (*pith_say_fn)(void *context, const char *notice, pith_error *error);
pith_status pith_report_screening(pith_model *model, const pith_reader *reader,
                                  const pith_row_split *split, pith_say_fn say, void *context,
                                  pith_error *error);

/* Early stopping: takes note of a finished epoch's loss on the held-out rows. */
pith_status pith_watch_loss(pith_model *model, const pith_selection *rows, double loss,
                            pith_error *error);

/* Of the number of rows and a sample of them; never 0. `scratch` holds a row. */
uint32_t pith_fingerprint(const pith_data *data, float *scratch);

void pith_record_epoch(pith_model *model, const pith_epoch *epoch);

#endif
