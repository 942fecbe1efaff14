/* A context, which is the memory that one caller runs a graph in, and one pass through it. */
#ifndef PITH_GRAPH_PASS_H
#define PITH_GRAPH_PASS_H

#include "graph/node.h"
#include "kernels/panels.h"
#include "kernels/streams.h"
#include "threads/team.h"

typedef struct pith_context {
    size_t most_rows, most_draw_rows; /* in one pass: rows, and rows times draws */
    pith_node **nodes;                /* [operations]; NULL for one that is wholly fused away */

    /* The graph's named values. Those that the encoder makes outlive the decoder, so that it can
     * run again on other draws. */
    pith_view target, preceding, posterior, draw, code, output, logits, cells, predictions;

    /* What a pass is given: */
    size_t *picked;  /* [rows] stored rows of the data */
    int32_t *labels; /* [rows] */
    /* What the forward pass leaves, until the backward pass starts: */
    float *row_loss;  /* [draws][rows] the reconstruction loss */
    float *log_ratio; /* [draws][rows] log q(z) - log p(z); zeros without a prior */
    float *kl;        /* [rows][latent]; zeros without a prior */
    /* [draws][rows][latent] each unit's part of log_ratio, if the KL is estimated from it */
    float *ratio_terms;
    /* What the objective hands to the backward pass: */
    float *row_weight; /* [draws][rows] of row_loss */
    float *kl_weight;  /* [latent] of kl */

    /* Scratch for the calls that run passes: */
    float *batch_kl;  /* [latent] kl, summed over a step's rows */
    double *per_unit; /* [3][latent], for evaluation */
    double *per_row;  /* [3][most_rows], for importance sampling */
} pith_context;

/* How an autoregressive decoder chooses values. */
typedef struct pith_sweep {
    bool draws;      /* the values are drawn, with the pass's seed; else they are typical ones */
    bool uses_known; /* a cell of the context's `target` that is not NaN is taken as it is */
} pith_sweep;

typedef struct pith_pass {
    const pith_config *config;
    const pith_graph *graph;
    const pith_context *context;
    const pith_kernels *kernels;
    pith_team *team;
    const struct pith_reader *reader;
    const struct pith_codebook *codebook;

    size_t rows, draws;
    size_t round_row;      /* of row 0, among those of the passes that run at the same time */
    bool training;         /* layers act as in training: noise is added, and penalties count */
    bool backward_follows; /* so nodes keep what it needs, and may overwrite the output */
    bool uneven_weights;   /* row_weight will not be 1 / draws throughout */
    bool binarize;
    pith_sweep sweep;
    bool cells_given; /* the imputer's: it neither reads nor hides them */

    /* Noise comes from the streams of this seed and step, where row 0 of the pass is `first_row`.
     * The latent noise of draw d and row r is the stream's vector number
     *   (first_draw + d) * draw_pitch + (same_draws ? 0 : first_row + r). */
    uint64_t seed, step, first_row, first_draw, draw_pitch;
    bool same_draws;
    bool at_centre;           /* there is no noise, and the KL is left as it is */
    const float *given_noise; /* [draws][rows][latent] to use instead, or NULL */

    float *costs; /* [rows][features] to add each feature's cost to, or NULL */

    atomic_bool bad_value; /* a row held something that the model cannot take */
    double penalty;        /* summed over rows, by the forward pass */

    float ratio_weight;         /* of log_ratio, relative to row_weight */
    const pith_adam_step *adam; /* for the parameters with PITH_UPDATE_FUSED */
} pith_pass;

static inline pith_noise pith_pass_noise(const pith_pass *pass, uint8_t purpose)
{
    return (pith_noise){pass->seed, pass->step, purpose};
}

/* Going backward: the weight of one draw's log_ratio. An estimated KL is its mean over the draws,
 * and has one weight for all units. */
static inline float pith_ratio_weight(const pith_pass *pass, size_t at)
{
    const pith_context *c = pass->context;
    return pass->ratio_weight * c->row_weight[at] +
           (c->ratio_terms ? c->kl_weight[0] / (float)pass->draws : 0);
}

static inline size_t pith_view_rows(const pith_view *view, const pith_pass *pass)
{
    return view->per_draw ? pass->rows * pass->draws : pass->rows;
}

static inline pith_rows pith_some_rows(const pith_view *view, span rows)
{
    return (pith_rows){pith_values_at(view, rows.first), rows.count, view->width, view->stride};
}

/* Runs the sections from `first` to `last`, both included. */
void pith_run_forward(pith_pass *pass, pith_section first, pith_section last);

/* The same for the operations from `first` up to, but without, `end`. */
void pith_run_ops(pith_pass *pass, pith_id first, pith_id end);

/* After a forward pass, and once the context's weights are set. Stored gradients are added to. */
void pith_run_backward(pith_pass *pass);

/* Copies some rows of a gradient, starting at column `first_column` of `from`, to all of `to`'s
 * columns, and clears the padding. */
void pith_copy_gradient(const pith_pass *pass, const pith_view *from, size_t first_column,
                        const pith_view *to, span rows);

/* Clears one row of a gradient from its width to the end of that vector. */
void pith_clear_padding(const pith_kernels *kernels, const pith_view *view, size_t row);

#endif
