/* The encoder's part of the gap between the ELBO and the likelihood (Cremer et al., 2018): what
 * each row gains when its own means and variances are fitted, starting from the encoder's. */
#ifndef PITH_INFER_ENCODER_GAP_H
#define PITH_INFER_ENCODER_GAP_H

#include "infer/chains.h"

typedef struct pith_row_fits {
    /* Each [rows][2][units]: the shifts and log-scales of the noise, in the terms of chains.h. */
    pith_trainable fitted;
    float *gradient;
    double *sums; /* [rows][2] of the loss, and of the gain */
    size_t step;
} pith_row_fits;

/* From the chains' pool, which the caller checks. */
pith_row_fits pith_new_row_fits(pith_chains *chains);

/* Adds each row's negative ELBO under the encoder to *loss, and its gain to *gap. It overwrites the
 * chains' points. */
pith_status pith_fit_rows(pith_chains *chains, pith_row_fits *fits, double *loss, double *gap,
                          pith_error *error);

#endif
