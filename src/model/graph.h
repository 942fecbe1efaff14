/* A model as a list of nodes over planned buffers, and one pass through them. */
#ifndef PITH_MODEL_GRAPH_H
#define PITH_MODEL_GRAPH_H

#include "kernels/panels.h"
#include "kernels/streams.h"
#include "model/reader.h"
#include "threads/team.h"

/* Activations, [rows][stride]. With several draws, draw d of row r is row d * rows + r. */
typedef struct pith_tensor {
    float *values;
    /* By the value before the activation, with zeros from `width` to the end of its vector. The
     * node that reads a tensor writes this. */
    float *gradient;
    size_t width, stride;
    pith_activation activation; /* that made the values */
    bool per_draw;              /* it has a row for every draw */
    bool from_data;             /* so it has no gradient */
    size_t values_buffer, gradient_buffer;
} pith_tensor;

/* A tensor under PyTorch's name and in its layout: some columns of a matrix. Element (row, column)
 * of those is number
 *   row * row_step + (column % period) * column_step + column / period. */
typedef struct pith_parameter {
    pith_tensor_info info;
    pith_matrix matrix;
    span columns;
    size_t row_step, period, column_step;
    size_t fan_in; /* it starts uniform within 1 / sqrt(fan_in); at zero if this is 0 */
} pith_parameter;

typedef struct pith_pass pith_pass;

/* The head of each node's own struct. Either may be NULL; they may start parallel loops. */
typedef struct pith_node {
    void (*forward)(struct pith_node *node, pith_pass *pass);
    void (*backward)(struct pith_node *node, pith_pass *pass);
} pith_node;

typedef struct pith_graph {
    size_t most_rows, most_draw_rows; /* in one pass */
    size_t multiply_adds;             /* of one row's forward pass, counting zeros */

    pith_node **nodes; /* encoder, latent (none in an AE), decoder, likelihood */
    size_t latent_node, decoder_node, likelihood_node, node_count;
    pith_matrix *matrices;
    size_t matrix_count;
    pith_parameter *parameters;
    size_t parameter_count;
    pith_matrix output_bias, log_variance; /* which pith_adapt sets; the second may be empty */

    /* `target` and `posterior` outlive the decoder, so that it can run again on other draws. */
    pith_tensor target, posterior, code, output;

    /* What a pass is given: */
    size_t *picked;  /* [rows] stored rows of the data */
    int32_t *labels; /* [rows] */
    /* What the forward pass leaves: */
    float *row_loss;  /* [draws][rows] reconstruction, then as much scratch */
    float *log_ratio; /* [draws][rows] log q(z) - log p(z); zeros in an AE */
    float *kl;        /* [rows][latent]; zeros in an AE */
    /* What the objective hands to the backward pass: */
    float *row_weight; /* [draws][rows] of the reconstruction */
    float *kl_weight;  /* [latent] */
} pith_graph;

struct pith_pass {
    const pith_config *config;
    const pith_graph *graph;
    const pith_kernels *kernels;
    pith_team *team;
    const pith_reader *reader;

    size_t rows, draws;
    bool training; /* a backward pass follows */
    bool binarize;

    /* Noise comes from the streams of this seed and step, where row 0 of the pass is `first_row`.
     * The latent noise of draw d and row r is the stream's vector number
     *   (first_draw + d) * draw_pitch + (same_draws ? 0 : first_row + r). */
    uint64_t seed, step, first_row, first_draw, draw_pitch;
    bool same_draws;
    const float *given_noise; /* [draws][rows][latent] to use instead, or NULL */

    float *costs; /* [rows][features] to add each feature's cost to, or NULL */

    atomic_bool bad_value; /* a row held something that the model cannot take */

    float ratio_weight;         /* of log_ratio, relative to row_weight */
    const pith_adam_step *adam; /* NULL to store gradients and change nothing */
    double penalty;             /* summed over rows, by the backward pass */
};

static inline pith_noise pith_pass_noise(const pith_pass *pass, uint8_t purpose)
{
    return (pith_noise){pass->seed, pass->step, purpose};
}

static inline size_t pith_tensor_rows(const pith_tensor *tensor, const pith_pass *pass)
{
    return tensor->per_draw ? pass->rows * pass->draws : pass->rows;
}

static inline float *pith_values_at(const pith_tensor *tensor, size_t row)
{
    return tensor->values + row * tensor->stride;
}

static inline float *pith_gradient_at(const pith_tensor *tensor, size_t row)
{
    return tensor->gradient + row * tensor->stride;
}

/* Runs nodes first .. end - 1. */
void pith_run_forward(pith_pass *pass, size_t first, size_t end);

/* Runs every node backward, then Adam on the gradients that were stored. */
void pith_run_backward(pith_pass *pass);

/* Work on the items of `share`. `worker` indexes per-thread scratch. */
typedef void (*pith_share_fn)(void *context, pith_pass *pass, span share, unsigned worker);

/* Cuts `count` items, at multiples of `unit`, into as many shares as are worth a thread's while,
 * given that an item costs about as much as `cost` multiply-adds. Results must not depend on the
 * cuts. */
void pith_share_out(pith_pass *pass, size_t count, size_t unit, size_t cost, pith_share_fn work,
                    void *context);

typedef void (*pith_half_fn)(void *context, pith_pass *pass, size_t half, span share,
                             unsigned worker);

/* The same for each of one or two halves of a layer's columns. The first half goes to the first
 * threads, and the second to the rest. */
void pith_share_halves(pith_pass *pass, size_t halves, size_t count, size_t unit, size_t cost,
                       pith_half_fn work, void *context);

/* What one element of a simple vector loop, and of one with an exponential, costs. */
enum { PITH_COST_COPY = 8, PITH_COST_EXP = 48 };

#endif
