#include "graph/builder.h"
#include "graph/share.h"
#include "imputer/imputer.h"
#include "model/reader.h"

enum { CELL_FLOATS = sizeof(pith_cell) / sizeof(float) };
#define FARTHEST 1e3 /* deviations; squares of such values stay finite */

typedef struct cell_source {
    pith_node node;
    pith_linear linear;
} cell_source;

pith_cell pith_make_cell(const pith_codebook *book, size_t feature, double value)
{
    const pith_coding *c = &book->columns[feature];
    if (isnan(value))
        return (pith_cell){.slot = -1, .value = NAN};
    if (c->has_words)
        return (pith_cell){.slot = (float)pith_category_slot(c, value)};
    return (pith_cell){.slot = (float)pith_level_slot(book, c, value),
                       .value =
                           (float)fmin(fmax(pith_standard_value(c, value), -FARTHEST), FARTHEST)};
}

pith_cell pith_read_cell_of(const pith_reader *reader, size_t stored_row, size_t feature)
{
    const pith_coding *c = &reader->codebook->columns[feature];
    const double value = pith_known_cell(reader->scales, &reader->data, stored_row, feature);
    pith_cell cell = pith_make_cell(reader->codebook, feature, value);
    if (reader->hides_outliers && cell.slot < 0 && (value < c->low || value > c->high))
        cell.value = NAN;
    return cell;
}

void pith_read_cells(const pith_pass *pass, size_t row)
{
    pith_cell *cells = pith_cells_at(pass, row);
    for (size_t j = 0; j < pass->config->features; j++)
        cells[j] = pith_read_cell_of(pass->reader, pass->context->picked[row], j);
}

/* Each row hides its own share of the cells, and at least one. Small shares are the likelier, as
 * they are in use. */
static void hide_cells(const pith_pass *pass, size_t row)
{
    const size_t features = pass->config->features;
    pith_cell *cells = pith_cells_at(pass, row);
    float *noise = pith_spare_floats(pass, row);
    pass->kernels->uniform(pith_pass_noise(pass, PITH_STREAM_HIDING),
                           (pass->first_row + row) * (features + 1), noise, features + 1);
    const float share = noise[features] * sqrtf(noise[features]);
    size_t least = 0;
    for (size_t j = 0; j < features; j++) {
        cells[j].hidden = noise[j] < share;
        least = noise[j] < noise[least] ? j : least;
    }
    cells[least].hidden = 1;
}

static void prepare_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const cell_source *self = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        if (!pass->cells_given) {
            pith_read_cells(pass, row);
            hide_cells(pass, row);
        }
        pith_predict_linearly(self->linear, pass->config, pass->codebook, pith_cells_at(pass, row));
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, (size_t)4 * PITH_COST_EXP, prepare_rows, node);
}

static void prepare(pith_node *node, pith_builder *b)
{
    if (pith_number_columns(b->config))
        ((cell_source *)node)->linear = (pith_linear){pith_node_matrix(b, 0).trained.weights,
                                                      pith_node_matrix(b, 1).trained.weights};
}

static const pith_op_kind kind = {
    .name = "cells", .node_bytes = sizeof(cell_source), .prepare = prepare, .forward = forward};

pith_id pith_add_cells(pith_draft *d)
{
    const size_t width = (size_t)(CELL_FLOATS + 1) * d->config->features + 1;
    const pith_id cells =
        pith_add_op(d, &kind, "imputer.linear", PITH_NONE, PITH_NONE, (pith_value){.width = width});
    if (pith_number_columns(d->config))
        pith_add_linear_parameters(d);
    return cells;
}

void pith_start_imputer(const pith_pass *pass)
{
    const cell_source *self =
        (cell_source *)pass->context->nodes[pith_section_start(pass->graph, PITH_IMPUTER)];
    pith_fit_linear(self->linear, pass->reader, pith_number_columns(pass->config));
}
