/* A decoder in which each value also depends on those before it. It stands between the decoder's
 * output and the likelihood, and so suits any likelihood. */
#ifndef PITH_AUTOREGRESSIVE_AUTOREGRESSIVE_H
#define PITH_AUTOREGRESSIVE_AUTOREGRESSIVE_H

#include "graph/draft.h"
#include "graph/pass.h"

/* Each appends the operations from the graph's `output` and `preceding` to what the likelihood
 * takes, which it returns, and sets the graph's `sweeper`. */
pith_id pith_add_pixel_decoder(pith_draft *d);
pith_id pith_add_column_decoder(pith_draft *d);

/* After the decoder's section, on one draw a row: chooses the values one after another, and leaves
 * them in the context's `preceding`. Unless all are drawn, the start of each row of its `output`
 * gets their means. */
void pith_sweep_rows(pith_pass *pass, pith_sweep sweep);

/* For a sweeper: settles one feature of some rows, given the likelihood's outputs[rows.count].
 * Those are replaced by the chosen values. */
void pith_choose_values(const pith_pass *pass, span rows, size_t feature, float *outputs);

#endif
