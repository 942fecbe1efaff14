/* Hamiltonian Monte Carlo over the codes of a group of rows.
 *
 * A chain's position is the noise e of a draw from the encoder's posterior q, so that the encoder
 * gives each unit its scale. With cost(e) = -log(p(x, z) / q(z)), the target at temperature t is
 *   N(e) * exp(-t * cost(e)),
 * which runs from q at 0 to the true posterior at 1. */
#ifndef PITH_INFER_CHAINS_H
#define PITH_INFER_CHAINS_H

#include "base/pool.h"
#include "infer/batches.h"

#define PITH_LONGEST_STEP 0.5F /* a turn of the standard normal's own motion, in radians */

/* A point for each chain. The arrays are [rows][chains][units], and `cost` is [rows][chains]. */
typedef struct pith_points {
    float *position, *gradient, *cost;
} pith_points;

typedef struct pith_chains {
    pith_model *model; /* a handle whose passes give the gradient by the code */
    pith_reader reader;
    size_t count, units; /* chains for each row, and the latent's */
    size_t most_rows;    /* in a group */
    uint64_t seed;
    bool binarize;
    memory_pool pool; /* released with the chains */

    span group;
    uint64_t round; /* calls of pith_run_chains on it so far; each has noise of its own */
    pith_points now, trial;
    float *momentum, *noise; /* shaped like a position */
    float *energy, *stride;  /* shaped like a cost */
    float *step, *accepted;  /* [rows]: the step size, and the last move's chance of success */
} pith_chains;

/* Rows may have missing cells if `with_gaps`, whatever the model allows. */
pith_status pith_open_chains(pith_model *model, const pith_data *data, size_t count, uint64_t seed,
                             bool with_gaps, pith_chains *chains, pith_error *error);
void pith_close_chains(pith_chains *chains);

/* Moves on to the next group of rows; false after the last. */
bool pith_next_group(pith_chains *chains);

/* Some rows of the group, encoded, with their part of each array. */
typedef struct pith_chain_batch {
    const pith_chains *all;
    pith_pass *pass;
    size_t first; /* row, within the group */
    size_t size;  /* chains in all */
    pith_points now, trial;
    float *step, *accepted;
} pith_chain_batch;

typedef void (*pith_chain_fn)(const pith_chain_batch *batch, void *context);

/* Runs `work` on each batch of the group, several at once. Fails if the caller cancels. */
pith_status pith_run_chains(pith_chains *chains, pith_chain_fn work, void *context,
                            pith_error *error);

/* Fills an array that is shaped like a position with fresh standard normals; once in a round. */
void pith_draw_normals(const pith_chain_batch *batch, float *values);

/* Runs the latent's section on these positions, which leaves their codes in the context. */
void pith_place_codes(const pith_chain_batch *batch, const float *position);

/* Fills in the points' costs and, if asked, gradients. */
void pith_find_costs(const pith_chain_batch *batch, pith_points points, bool with_gradient);

/* One Metropolis move of each chain from `now`, which has its cost and gradient. It draws normals.
 */
void pith_move_chains(const pith_chain_batch *batch, float temperature, size_t leaps);

/* After a move at temperature 1: changes each row's step size, by less as `moves` grows. */
void pith_adapt_steps(const pith_chain_batch *batch, size_t moves);

#endif
