/* What evaluation and inference share: going through rows a pass at a time. */
#ifndef PITH_INFER_BATCHES_H
#define PITH_INFER_BATCHES_H

#include "kernels/permutation.h"
#include "model/model.h"

#define PITH_POLL_SECONDS 0.05 /* between calls of the caller's callbacks */

/* Positions `rows` of the data in the order `order`. */
typedef struct pith_selection {
    const pith_reader *reader; /* NULL where no data is read */
    pith_permutation order;
    span rows;
} pith_selection;

static inline pith_selection pith_all_rows(const pith_reader *reader)
{
    return (pith_selection){.reader = reader, .rows = {0, reader->data.rows}};
}

/* The stored row that is number `index` of the selection. */
static inline size_t pith_selected_row(const pith_selection *s, size_t index)
{
    return pith_stored_row(&s->reader->data, pith_permute(&s->order, s->rows.first + index));
}

/* The pass has its rows picked; its first_row counts within the selection. */
typedef void (*pith_batch_fn)(pith_model *model, pith_pass *pass, void *context);

/* `draws` is how many each row will get. Fails at a bad value, or if the caller cancels. */
pith_status pith_for_batches(pith_model *model, const pith_selection *selection, size_t draws,
                             pith_batch_fn batch, void *context, pith_error *error);

/* Encodes the pass's rows and decodes `draws` draws of each, as many at a time as fit. Returns each
 * row's importance-sampled NLL, which lives in the model until the next call, and adds the rows'
 * mean reconstruction losses to *reconstruction. */
const double *pith_importance_sample(pith_model *model, pith_pass *pass, size_t draws,
                                     double *reconstruction);

pith_status pith_evaluate_selection(pith_model *model, const pith_selection *selection,
                                    uint32_t samples, uint64_t seed, pith_evaluation *result,
                                    pith_error *error);

#endif
