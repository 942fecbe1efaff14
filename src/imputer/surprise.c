/* How odd each cell is, given the rest of its row. */
#include "imputer/imputer.h"

enum { GROUPS = 32 }; /* of columns, which are hidden in turn; in a wide table, several at once */

/* Every row has some small surprises, and a contradiction a large one. So the first nats are
 * free, and the rest is squared. */
static float charge(float nats)
{
    const float free_nats = 2, most = 7, excess = fminf(fmaxf(nats - free_nats, 0), most);
    return excess * excess;
}

static void hide_group(const pith_pass *pass, size_t group, size_t groups)
{
    for (size_t row = 0; row < pass->rows; row++) {
        pith_cell *cells = pith_cells_at(pass, row);
        for (size_t j = 0; j < pass->config->features; j++)
            cells[j].hidden = j % groups == group;
    }
}

static float cost_of(const pith_pass *pass, size_t row, size_t feature)
{
    const pith_head head = pith_head_of(pass, row, feature);
    return isnan(head.cell.value) ? 0 : pith_head_cost(&head, 0, NULL);
}

void pith_find_surprises(pith_pass *pass)
{
    const size_t features = pass->config->features, groups = min_size(features, GROUPS);
    for (size_t row = 0; row < pass->rows; row++)
        pith_read_cells(pass, row);
    hide_group(pass, 0, 1);
    pith_predict_cells(pass);
    for (size_t row = 0; row < pass->rows; row++) {
        for (size_t j = 0; j < features; j++)
            pith_spare_floats(pass, row)[j] = cost_of(pass, row, j);
    }
    for (size_t group = 0; group < groups; group++) {
        hide_group(pass, group, groups);
        pith_predict_cells(pass);
        for (size_t row = 0; row < pass->rows; row++) {
            float *surprises = pith_spare_floats(pass, row);
            for (size_t j = group; j < features; j += groups)
                surprises[j] = (float)pass->config->surprise_cost *
                               charge(cost_of(pass, row, j) - surprises[j]);
        }
    }
}
