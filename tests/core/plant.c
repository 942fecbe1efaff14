#include "plant.h"

double *cell_of(pith_data data, size_t row, size_t column)
{
    return (double *)data.values + row * data.features + column;
}

static pith_data blank_rows(size_t rows)
{
    return (pith_data){.values = scratch(rows * SENSORS, sizeof(double)),
                       .type = PITH_F64,
                       .rows = rows,
                       .features = SENSORS};
}

pith_data plant_rows(size_t rows)
{
    pith_data data = blank_rows(rows);
    for (size_t row = 0; row < rows; row++) {
        double load = random_normal();
        *cell_of(data, row, SPEED) = 1500 + 100 * load;
        *cell_of(data, row, FLOW) = 30 + 2 * load + 0.2 * random_normal();
        *cell_of(data, row, TEMPERATURE) = 60 + 2 * load + 0.5 * random_normal();
        *cell_of(data, row, SPARE) = 2 + 0.1 * random_normal();
    }
    return data;
}

pith_data faulty_rows(size_t rows)
{
    pith_data data = plant_rows(rows);
    for (size_t row = 0; row < rows; row++)
        *cell_of(data, row, FLOW) += 3;
    return data;
}

pith_data copy_of(pith_data data)
{
    pith_data copy = blank_rows(data.rows);
    memcpy((void *)copy.values, data.values, data.rows * SENSORS * sizeof(double));
    return copy;
}

static bool keep_notices(const pith_progress *progress, void *user)
{
    detector *d = user;
    if (progress->event == PITH_EVENT_NOTICE)
        strncat(d->notices, progress->notice, sizeof d->notices - strlen(d->notices) - 1);
    return true;
}

detector train_detector(const pith_data *train)
{
    pith_config config;
    OK(pith_config_for_data(&config, train, NULL, false, (const char *[]){"hidden"},
                            (const char *[]){"24"}, 1, &last_error));
    detector d = {.model = model_from(&config, (pith_options){.threads = 1})};
    OK(pith_fit(d.model, train, NULL, keep_notices, &d, &last_error));
    OK(pith_calibrate_fitted(d.model, train, NULL, 0.01, &last_error));
    return d;
}

bool *flags_of(pith_model *model, pith_data data)
{
    float *scores = FLOATS(data.rows);
    bool *flags = scratch(data.rows, sizeof *flags);
    OK(pith_score(model, &data, scores, NULL, &last_error));
    for (size_t row = 0; row < data.rows; row++)
        flags[row] = scores[row] > pith_get_calibration(model).threshold;
    return flags;
}

double share_flagged(pith_model *model, pith_data data)
{
    const bool *flags = flags_of(model, data);
    double count = 0;
    for (size_t row = 0; row < data.rows; row++)
        count += flags[row];
    return count / (double)data.rows;
}
