/* Notices columns that have stopped giving values. */
#include "base/error.h"
#include "model/model.h"

#include <math.h>

#define BY_CHANCE 1e-6 /* a run of missing cells that is less likely than this is a dead sensor */
enum { SHORTEST_RUN = 20, FEWEST_ROWS = 3 };

/* How many cells in a row must be missing, given the share that had a value in training. */
static double dead_after(double presence)
{
    return presence > 0 ? fmax(SHORTEST_RUN, log(BY_CHANCE) / log1p(-fmin(presence, 0.5)))
                        : INFINITY;
}

pith_status pith_find_dead_columns(pith_model *model, const pith_data *data, size_t *runs,
                                   bool *dead, pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    const pith_scales *scales = &model->weights->scales;
    const size_t columns = data->features / model->weights->config.window,
                 last = data->features - columns;
    float *values = model->context.target.values;
    for (size_t row = 0; scales->robust && row < data->rows; row++) {
        pith_scale_row(scales, &reader.data, pith_stored_row(data, row), values);
        for (size_t j = 0; j < columns; j++) {
            runs[j] = isnan(values[last + j]) ? runs[j] + 1 : 0;
            if (!runs[j] || dead[j])
                continue;
            const double presence = scales->presence[last + j];
            const bool all_of_them = runs[j] >= data->rows && data->rows >= FEWEST_ROWS;
            dead[j] = (double)runs[j] >= dead_after(presence) || (all_of_them && presence > 0.9);
        }
    }
    return PITH_OK;
}
