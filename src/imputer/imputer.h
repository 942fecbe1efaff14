/* The imputer: a network that predicts any cells of a table's row from the others. It is an
 * autoregressive model without a fixed order (Uria et al., 2014), and trains beside the VAE:
 *
 *   cells.c    reads a row, and hides some of its cells
 *   linear.c   predicts each hidden number from the visible ones, by a multivariate normal
 *   network.c  corrects that, from the visible cells and those predictions
 *   heads.c    turns the network's outputs into each column's distribution */
#ifndef PITH_IMPUTER_IMPUTER_H
#define PITH_IMPUTER_IMPUTER_H

#include "graph/draft.h"
#include "graph/pass.h"
#include "schema/codebook.h"

/* A row of the graph's value `cells` starts with one for each feature. */
typedef struct pith_cell {
    float slot;           /* within its column; or -1 */
    float value;          /* a number's standard value, 0 for a category, or NaN if it is missing */
    float hidden;         /* 1 or 0 */
    float centre, spread; /* of a number that is not visible, by the linear prediction */
} pith_cell;

#define PITH_FARTHEST_INPUT 6.0F /* deviations */

static inline bool pith_is_visible(pith_cell cell)
{
    return cell.hidden == 0 && !isnan(cell.value);
}

static inline float pith_as_input(float value)
{
    return value < -PITH_FARTHEST_INPUT  ? -PITH_FARTHEST_INPUT
           : value > PITH_FARTHEST_INPUT ? PITH_FARTHEST_INPUT
                                         : value;
}

static inline pith_cell *pith_cells_at(const pith_pass *pass, size_t row)
{
    return (pith_cell *)pith_values_at(&pass->context->cells, row);
}

/* The rest of that row: [features + 1], free for the caller's use if the cells are given. */
static inline float *pith_spare_floats(const pith_pass *pass, size_t row)
{
    return (float *)(pith_cells_at(pass, row) + pass->config->features);
}

static inline size_t pith_number_columns(const pith_config *c)
{
    return c->features - c->category_columns;
}

/* ---- cells.c ---- */

pith_id pith_add_cells(pith_draft *d);

/* A visible cell that holds `value`, in the data's units; NaN for a missing one. */
pith_cell pith_make_cell(const pith_codebook *book, size_t feature, double value);

pith_cell pith_read_cell_of(const struct pith_reader *reader, size_t stored_row, size_t feature);

/* Fits the linear prediction to the data of the pass's reader. */
void pith_start_imputer(const pith_pass *pass);

/* Reads one of the pass's picked rows into its cells. */
void pith_read_cells(const pith_pass *pass, size_t row);

/* ---- linear.c ---- */

/* Adds the normal's parameters to the last operation. */
void pith_add_linear_parameters(pith_draft *d);

typedef struct pith_linear {
    float *means;     /* [numbers] */
    float *precision; /* [numbers][block]: a block's inverse covariance, for each of its columns */
} pith_linear;

/* Fits it to training data, by EM if cells are missing. */
void pith_fit_linear(pith_linear linear, const struct pith_reader *reader, size_t numbers);

/* Sets the centre and the spread of a row's numbers that are not visible. */
void pith_predict_linearly(pith_linear linear, const pith_config *config, const pith_codebook *book,
                           pith_cell *cells);

/* ---- network.c ---- */

/* Appends all of the imputer, and sets the graph's `cells` and `predictions`. Its last operation
 * leaves each row's loss in the context's per_row, and adds their sum to the pass's penalty. */
void pith_add_imputer(pith_draft *d);

/* From the context's cells as they stand, to its predictions. */
void pith_predict_cells(pith_pass *pass);

/* ---- heads.c ---- */

size_t pith_head_outputs(const pith_config *config);

/* What the network says of one cell that is not visible. */
typedef struct pith_head {
    const pith_pass *pass;
    const pith_coding *coding;
    pith_cell cell;
    size_t first;         /* of its outputs, in a row of them */
    const float *outputs; /* from there */
} pith_head;

pith_head pith_head_of(const pith_pass *pass, size_t row, size_t feature);

/* The negative log-likelihood of the cell's own value. Unless NULL, `gradient`, which is laid out
 * like head.outputs, gets `weight` times its gradient. */
float pith_head_cost(const pith_head *head, float weight, float *gradient);

/* In the data's units: the likeliest category, or the valid number nearest to the mean. */
double pith_head_guess(const pith_head *head);

/* A valid value, for this uniform and this standard normal noise. */
double pith_head_draw(const pith_head *head, float uniform, float noise);

/* ---- surprise.c ---- */

/* Reads the pass's picked rows, and leaves a cost for each cell in its row's spare floats. That
 * grows with how much less likely its value is given the other cells than on its own. */
void pith_find_surprises(pith_pass *pass);

#endif
