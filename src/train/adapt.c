/* Fits a model to the scale of its training data. */
#include "base/error.h"
#include "imputer/imputer.h"
#include "schema/outliers.h"
#include "train/train.h"

#include <math.h>
#include <string.h>

#define LEAST_DEVIATION 1e-3 /* of the pixels' range, for images that are all the same */

/* Of each feature's values as the model sees them, without those that are missing. */
typedef struct moments {
    double *count, *mean, *variance;
} moments;

static moments measure(pith_model *model, const pith_reader *reader)
{
    const size_t features = reader->data.features;
    moments m = {model->trainer->per_feature, model->trainer->per_feature + features,
                 model->trainer->per_feature + 2 * features};
    float *values = model->context.target.values;
    memset(model->trainer->per_feature, 0, 3 * features * sizeof(double));
    for (size_t row = 0; row < reader->data.rows; row++) {
        pith_read_row(reader, pith_stored_row(&reader->data, row), values);
        for (size_t j = 0; j < features; j++) { /* Welford's update */
            if (isnan(values[j]))
                continue;
            double step = values[j] - m.mean[j];
            m.mean[j] += step / ++m.count[j];
            m.variance[j] += step * (values[j] - m.mean[j]);
        }
    }
    for (size_t j = 0; j < features; j++)
        m.variance[j] /= fmax(m.count[j], 1);
    return m;
}

/* Moves each pixel's offset to its mean, and scales all by one deviation. Stray pixels count as
 * black or white. */
static void normalize_pixels(pith_model *model, const pith_data *data)
{
    pith_scales *scales = &model->weights->scales;
    pith_reader unit = pith_training_reader(model);
    unit.data = *data;
    unit.low = 0;
    unit.high = 1;
    unit.clips = true;
    const moments m = measure(model, &unit);
    double variance = 0;
    for (size_t j = 0; j < data->features; j++)
        variance += m.variance[j] / (double)data->features;
    const double deviation = fmax(sqrt(variance), LEAST_DEVIATION);
    for (size_t j = 0; j < data->features; j++) {
        scales->offset[j] = (float)(scales->offset[j] + m.mean[j] / scales->factor[j]);
        scales->factor[j] = (float)(scales->factor[j] / deviation);
    }
}

static void scale_pixels(pith_model *model, const pith_data *data)
{
    pith_scales *scales = &model->weights->scales;
    const pith_pixel_range range = scales->pixels = pith_find_pixel_range(data);
    const double zero =
        (model->weights->config.invert ? range.white : range.black) * range.full_scale;
    const double one =
        (model->weights->config.invert ? range.black : range.white) * range.full_scale;
    for (size_t j = 0; j < data->features; j++) {
        scales->offset[j] = (float)zero;
        scales->factor[j] = (float)(1 / (one - zero));
    }
    if (model->weights->config.normalize)
        normalize_pixels(model, data);
}

static pith_status scale_columns(pith_model *model, const pith_data *data, pith_error *error)
{
    pith_weights *w = model->weights;
    w->scales.robust = true;
    const size_t unfit = pith_standardise(&w->scales, data, w->config.missing);
    if (unfit < data->features)
        return PITH_FAIL(error, PITH_BAD_DATA, "the values of %s are too large for a float",
                         pith_name_column(data, unfit).text);
    return PITH_OK;
}

/* Element i of `vector` serves features i, i + width, ...: one feature, a channel, or all. */
static void start_from_data(const pith_model *model, const pith_matrix *vector, moments m,
                            double (*start)(const pith_config *, double mean, double variance))
{
    const size_t features = model->weights->config.features;
    for (size_t i = 0; i < vector->width; i++) {
        double mean = 0, variance = 0, count = 0;
        for (size_t j = i; j < features; j += vector->width) {
            mean += m.mean[j];
            variance += m.variance[j];
            count++;
        }
        vector->trained.weights[i] =
            (float)start(&model->weights->config, mean / count, variance / count);
    }
}

static pith_status start_parameters(pith_model *model, const pith_reader *reader, pith_error *error)
{
    const pith_config *c = &model->weights->config;
    const pith_graph *g = &model->weights->graph;
    bool wanted = c->missing;
    for (pith_id id = 0; id < g->parameter_count; id++)
        wanted |= g->parameters[id].start_from_data != NULL;
    if (!wanted)
        return PITH_OK;
    const moments m = measure(model, reader);
    size_t empty = 0;
    while (empty < c->features && m.count[empty] == 0)
        empty++;
    if (empty == c->features)
        return PITH_FAIL(error, PITH_BAD_DATA, "every value of the training data is missing");
    for (pith_id id = 0; id < g->parameter_count; id++) {
        if (g->parameters[id].start_from_data && !g->parameters[id].frozen)
            start_from_data(model, &model->weights->matrices[id], m,
                            g->parameters[id].start_from_data);
    }
    return PITH_OK;
}

static pith_status code_columns(pith_model *model, const pith_reader *reader, pith_error *error)
{
    pith_weights *w = model->weights;
    PITH_TRY(pith_fill_codebook(&w->codebook, &w->config, &w->scales, &reader->data, error));
    /* Among sensors a far value is the fault. Among records, which have categories, it is a large
     * amount, and would lift the threshold past every odd combination. */
    for (size_t j = 0; w->scales.robust && w->config.categories && j < w->config.features; j++) {
        const pith_column_type type = w->codebook.columns[j].type;
        if (type == PITH_COLUMN_SPIKY || type == PITH_COLUMN_HEAVY_TAILED)
            pith_scale_as_amount(&w->scales, &reader->data, j);
    }
    const pith_pass pass = pith_new_pass(model, reader);
    if (w->config.imputer_width)
        pith_start_imputer(&pass);
    return PITH_OK;
}

static pith_status take_scales(pith_model *model, const pith_data *data, pith_reader *reader,
                               pith_error *error)
{
    if (model->weights->config.scaling == PITH_SCALE_IMAGE)
        scale_pixels(model, data);
    else if (model->weights->config.shape.width) /* only for drawing the outputs */
        model->weights->scales.pixels = pith_find_pixel_range(data);
    if (model->weights->config.scaling == PITH_SCALE_STANDARD)
        PITH_TRY(scale_columns(model, data, error));
    PITH_TRY(pith_open_data(model, data, reader, error));
    reader->hides_outliers = true;
    PITH_TRY(code_columns(model, reader, error));
    PITH_TRY(pith_check_values(reader, model->context.target.values, error));
    return start_parameters(model, reader, error);
}

/* A model from pith_create_from keeps its units, and learns only which values are usual now. */
static pith_status rescreen_columns(pith_model *model, const pith_data *data, pith_reader *reader,
                                    pith_error *error)
{
    PITH_TRY(pith_open_checked_data(model, data, reader, error));
    reader->hides_outliers = true;
    pith_weights *w = model->weights;
    bool other_units = false;
    for (size_t j = 0; j < data->features; j++) {
        const float factor = w->scales.factor[j];
        pith_rescreen(&w->scales, &reader->data, j, w->config.missing);
        other_units |= w->scales.factor[j] != factor;
    }
    if (other_units && w->config.freeze != PITH_FREEZE_DECODER)
        PITH_TRY(code_columns(model, reader, error));
    pith_widen_codebook(&w->codebook, &w->scales, &reader->data);
    model->trainer->state.adapted = true;
    return PITH_OK;
}

static pith_status adapt(pith_model *model, const pith_data *data, pith_reader *reader,
                         pith_error *error)
{
    if (model->trainer->state.steps)
        return PITH_FAIL(error, PITH_INVALID, "a trained model keeps the scaling that it has");
    if (model->weights->scales.robust && !model->trainer->state.adapted)
        return rescreen_columns(model, data, reader, error);
    PITH_TRY(pith_open_data(model, data, reader, error));
    const pith_data described = reader->data;
    pith_status status = take_scales(model, &described, reader, error);
    model->trainer->state.adapted = status == PITH_OK;
    if (status != PITH_OK)
        pith_reset_scales(&model->weights->scales, data->features);
    return status;
}

pith_outlier_counts pith_count_outliers(pith_model *model, const pith_reader *reader)
{
    const pith_data *data = &reader->data;
    float *values = model->context.target.values;
    double *count = memset(model->trainer->per_feature, 0, data->features * sizeof *count);
    double *first_row = count + data->features;
    for (size_t row = 0; model->weights->scales.robust && row < data->rows; row++) {
        const size_t stored = pith_stored_row(data, row);
        pith_scale_row(&model->weights->scales, data, stored, values);
        for (size_t j = 0; j < data->features; j++)
            if (pith_is_outlier(&model->weights->scales, j, values[j]))
                first_row[j] = count[j]++ > 0 ? fmin(first_row[j], (double)stored) : (double)stored;
    }
    return (pith_outlier_counts){count, first_row};
}

/* Where many cells of later training data lie past a column's fences, the data has moved. */
static void follow_data(pith_model *model, const pith_reader *reader)
{
    if (!model->weights->scales.robust || reader->data.rows < PITH_FEWEST_SCREENED)
        return;
    const double *outliers = pith_count_outliers(model, reader).count;
    for (size_t j = 0; j < reader->data.features; j++)
        if (outliers[j] > 2 * ceil(PITH_OUTLIER_SHARE * (double)reader->data.rows))
            pith_follow_data(&model->weights->scales, &reader->data, j);
}

static pith_status check_trainable(const pith_model *model, const pith_data *data,
                                   pith_error *error)
{
    if (model->options.inference_only)
        return PITH_FAIL(error, PITH_INVALID, "a model with inference_only cannot be trained");
    if (data->rows == 0)
        return PITH_FAIL(error, PITH_BAD_DATA, "there are no rows to train on");
    return PITH_OK;
}

pith_status pith_adapt(pith_model *model, const pith_data *data, pith_error *error)
{
    pith_reader reader;
    PITH_TRY(check_trainable(model, data, error));
    return adapt(model, data, &reader, error);
}

pith_status pith_open_training_data(pith_model *model, const pith_data *data, pith_reader *reader,
                                    pith_error *error)
{
    PITH_TRY(check_trainable(model, data, error));
    if (!model->trainer->state.adapted)
        return adapt(model, data, reader, error);
    PITH_TRY(pith_open_checked_data(model, data, reader, error));
    reader->hides_outliers = true;
    follow_data(model, reader);
    pith_widen_codebook(&model->weights->codebook, &model->weights->scales, &reader->data);
    return PITH_OK;
}
