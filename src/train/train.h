/* What the parts of training share. */
#ifndef PITH_TRAIN_TRAIN_H
#define PITH_TRAIN_TRAIN_H

#include "infer/batches.h"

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

/* After a forward pass: its losses, summed over rows and without penalties. Sets the weights that
 * the backward pass reads. */
pith_losses pith_weigh_objective(pith_pass *pass, double beta);

/* The validation rows, with no reader. The positions before them in the same order train. */
pith_selection pith_held_out(const pith_config *config, size_t rows);

/* Early stopping: takes note of a finished epoch's held-out loss. */
void pith_watch_loss(pith_model *model, double loss);

/* Puts the best weights in place, if any are kept, or the last ones back. */
void pith_use_best(pith_model *model, bool best);

void pith_record_epoch(pith_model *model, const pith_epoch *epoch);

#endif
