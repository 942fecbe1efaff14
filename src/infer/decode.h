/* From a pass's rows to their codes, and from its codes to values. */
#ifndef PITH_INFER_DECODE_H
#define PITH_INFER_DECODE_H

#include "autoregressive/autoregressive.h"
#include "infer/batches.h"

/* A row's code is its posterior's mean, taken through any flow. After the encoder, this finds the
 * codes, which then start the rows of the view below. */
void pith_find_centres(pith_pass *pass);

static inline const pith_view *pith_centres_of(const pith_pass *pass)
{
    return pass->config->flow ? &pass->context->code : &pass->context->posterior;
}

/* Runs the decoder on the context's codes, one for each row. */
void pith_decode_pass(pith_pass *pass, pith_sweep sweep);

/* The same on the codes of the pass's picked rows. */
void pith_decode_rows(pith_pass *pass);

/* After either, once for each row: its features' means, in the model's units. */
const float *pith_row_means(const pith_pass *pass, size_t row);

#endif
