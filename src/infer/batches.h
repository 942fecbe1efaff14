/* What evaluation and inference share: going through rows a pass at a time. */
#ifndef PITH_INFER_BATCHES_H
#define PITH_INFER_BATCHES_H

#include "kernels/permutation.h"
#include "model/model.h"

#define PITH_POLL_SECONDS 0.05 /* between calls of the caller's callbacks */

/* Apart from every step of training, so that the two never share noise. */
#define PITH_EVALUATION_STEP ((UINT64_C(1) << 56) - 1)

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
typedef void (*pith_batch_fn)(const pith_model *model, pith_pass *pass, void *context);

typedef struct pith_batch_job {
    /* May run for several batches at once, each in a context of its own. */
    pith_batch_fn run;
    /* Or NULL. Follows `run` for one batch at a time, in order, and so may add up what it left. */
    pith_batch_fn collect;
    void *context;
    size_t draws; /* how often each row is decoded, as a measure of the work; 0 counts as 1 */
    size_t draws_at_once; /* for which a batch leaves room in one pass; 0 counts as 1 */
} pith_batch_job;

/* The most rows in the batches that run at once. */
static inline size_t pith_round_rows(const pith_model *model)
{
    return max_size(model->context.most_rows,
                    model->thread_contexts ? model->team.size * model->thread_contexts->most_rows
                                           : 0);
}

/* Fails at a bad value, or if the caller cancels. */
pith_status pith_for_batches(pith_model *model, const pith_selection *selection, pith_batch_job job,
                             pith_error *error);

/* What pith_importance_sample leaves in the pass's context. Each is [rows]. */
typedef struct pith_row_estimates {
    double *nll, *reconstruction;
} pith_row_estimates;

static inline pith_row_estimates pith_estimates_of(const pith_pass *pass)
{
    return (pith_row_estimates){pass->context->per_row, pass->context->per_row + pass->rows};
}

/* Draws of a row that a pass should take together. The pixels' network shares work among them. */
static inline size_t pith_draws_at_once(const pith_model *model, size_t draws)
{
    return model->weights->graph.sweeper == PITH_NONE ? 1 : min_size(draws, PITH_SCORE_DRAWS);
}

/* Encodes the pass's rows and decodes `draws` draws of each, as many at a time as fit. */
pith_row_estimates pith_importance_sample(pith_pass *pass, size_t draws);

pith_status pith_evaluate_selection(pith_model *model, const pith_selection *selection,
                                    uint32_t samples, uint64_t seed, pith_evaluation *result,
                                    pith_error *error);

#endif
