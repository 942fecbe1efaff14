#include "synthetic.h"

pith_data spot_rows(size_t rows)
{
    float *values = FLOATS(rows * SPOT_PIXELS), *next = values;
    int32_t *labels = scratch(rows, sizeof *labels);
    for (size_t row = 0; row < rows; row++) {
        float across = 1.2F * random_normal(), down = 1.2F * random_normal();
        labels[row] = (across > 0) + 2 * (down > 0);
        for (int y = 0; y < SPOT_SIDE; y++)
            for (int x = 0; x < SPOT_SIDE; x++)
                *next++ = 1 / (1 + expf(3 * (hypotf(x - 3.5F - across, y - 3.5F - down) - 2.5F)));
    }
    pith_data data = float_rows(values, rows, SPOT_PIXELS);
    data.labels = labels;
    return data;
}

pith_data coin_rows(size_t rows)
{
    float *values = FLOATS(rows * SPOT_PIXELS);
    for (size_t i = 0; i < rows * SPOT_PIXELS; i++)
        values[i] = random_chance(0.5);
    return float_rows(values, rows, SPOT_PIXELS);
}

float *cluster_points(size_t rows, size_t dimensions, size_t clusters, int32_t *labels)
{
    float *points = normal_floats(rows * dimensions);
    const float *centres = normal_floats(clusters * dimensions);
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < dimensions; i++)
            points[row * dimensions + i] += 10 * centres[row % clusters * dimensions + i];
        if (labels)
            labels[row] = (int32_t)(row % clusters);
    }
    return points;
}

pith_model *fitted_model(const pith_data *train, const pith_data *test, const char *settings)
{
    char all[512];
    snprintf(all, sizeof all, "hidden=32 latent=2 batch-size=32 lr=0.01 %s", settings);
    describe_case("%s", settings);
    pith_model *model = model_of(train->features, all);
    OK(pith_fit(model, train, test, NULL, NULL, &last_error));
    return model;
}

double squared_distance(const float *a, const float *b, size_t dimensions)
{
    double sum = 0;
    for (size_t i = 0; i < dimensions; i++)
        sum += ((double)a[i] - b[i]) * ((double)a[i] - b[i]);
    return sum;
}
