/* Fits a new model to its data's scale, and checks later data against the model. */
#include "base/error.h"
#include "model/model.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void pith_get_scaling(const pith_model *model, const float **offset, const float **factor)
{
    *offset = model->offset;
    *factor = model->factor;
}

pith_scaler pith_training_scaler(const pith_model *model)
{
    return (pith_scaler){model->offset, model->factor, 1};
}

pith_status pith_check_labels(const pith_model *model, const int32_t *labels, const size_t *select,
                              size_t rows, pith_error *error)
{
    uint32_t classes = model->config.classes;
    if (classes && rows && !labels)
        return PITH_FAIL(error, PITH_BAD_DATA, "this model is conditional, and needs labels");
    for (size_t row = 0; classes && row < rows; row++) {
        size_t stored = select ? select[row] : row;
        if (labels[stored] < 0 || (uint32_t)labels[stored] >= classes)
            return PITH_FAIL(error, PITH_BAD_DATA,
                             "row %zu (counted from 1) has label %" PRId32
                             "; this model knows 0 to %" PRIu32,
                             stored + 1, labels[stored], classes - 1);
    }
    return PITH_OK;
}

static pith_status check_form(const pith_model *model, const pith_data *data, pith_error *error)
{
    if (data->features != model->config.features)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "the data has %zu features in a row; the model takes %" PRIu32,
                         data->features, model->config.features);
    if ((unsigned)data->type > PITH_F64)
        return PITH_FAIL(error, PITH_INVALID, "the data's type is %d", (int)data->type);
    if (data->rows && !data->values)
        return PITH_FAIL(error, PITH_INVALID, "the data has %zu rows but no values", data->rows);
    if (!(data->full_scale >= 0 && data->full_scale <= FLT_MAX))
        return PITH_FAIL(error, PITH_INVALID, "full_scale is %g", data->full_scale);
    return pith_check_labels(model, data->labels, data->select, data->rows, error);
}

static double full_scale_of(const pith_state *state, const pith_data *data)
{
    double maximum = pith_type_maximum(data->type);
    if (data->full_scale > 0)
        return data->full_scale;
    return maximum > 0 && !state->binary_integers ? maximum : state->full_scale;
}

pith_status pith_open_data(pith_model *model, const pith_data *data, pith_reader *reader,
                           pith_error *error)
{
    PITH_TRY(check_form(model, data, error));
    const pith_config *c = &model->config;
    bool bounded = c->likelihood == PITH_BERNOULLI;
    *reader = (pith_reader){.kernels = model->kernels,
                            .data = *data,
                            .scaler = pith_training_scaler(model),
                            .low = bounded ? 0 : -FLT_MAX,
                            .high = bounded ? 1 + 2 * FLT_EPSILON : FLT_MAX,
                            .allow_nan = c->missing};
    if (c->scaling == PITH_SCALE_IMAGE) {
        reader->scaler =
            (pith_scaler){.common_factor = (float)(1 / full_scale_of(&model->state, data))};
        reader->plain_bytes =
            data->type == PITH_U8 && UINT8_MAX * reader->scaler.common_factor <= reader->high;
    }
    return PITH_OK;
}

pith_status pith_open_checked_data(pith_model *model, const pith_data *data, pith_reader *reader,
                                   pith_error *error)
{
    PITH_TRY(pith_open_data(model, data, reader, error));
    return pith_check_values(reader, model->graph.target.values, error);
}

/* Of each feature's finite values. */
typedef struct moments {
    double *count, *mean, *variance;
} moments;

static moments measure(pith_model *model, const pith_data *data)
{
    const size_t features = data->features;
    moments m = {model->per_feature, model->per_feature + features,
                 model->per_feature + 2 * features};
    float *values = model->graph.target.values;
    memset(model->per_feature, 0, 3 * features * sizeof(double));
    for (size_t row = 0; row < data->rows; row++) {
        pith_data_row(data, row, values);
        for (size_t j = 0; j < features; j++) { /* Welford's update */
            if (!isfinite(values[j]))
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

static void set_scaling(pith_model *model, const pith_data *data, moments m)
{
    pith_state *state = &model->state;
    if (model->config.scaling == PITH_SCALE_IMAGE) {
        state->full_scale = data->full_scale;
        state->binary_integers = pith_type_maximum(data->type) > 0 && data->full_scale == 1;
        for (size_t j = 0; j < data->features; j++)
            model->factor[j] = (float)(1 / data->full_scale);
    } else if (model->config.scaling == PITH_SCALE_STANDARD) {
        for (size_t j = 0; j < data->features; j++) {
            double deviation = sqrt(m.variance[j]);
            model->offset[j] = (float)m.mean[j];
            model->factor[j] = deviation > FLT_MIN ? (float)fmax(1 / deviation, FLT_MIN) : 1;
        }
    }
}

/* Element i of `vector` serves features i, i + width, ...: one feature, a channel, or all. */
static void start_from_data(const pith_model *model, const pith_matrix *vector, moments m,
                            double (*start)(const pith_config *, double mean, double variance))
{
    const size_t features = model->config.features;
    for (size_t i = 0; i < vector->width; i++) {
        double mean = 0, variance = 0, count = 0;
        for (size_t j = i; j < features; j += vector->width) {
            double factor = model->factor[j];
            mean += (m.mean[j] - model->offset[j]) * factor;
            variance += m.variance[j] * factor * factor;
            count++;
        }
        vector->trained.weights[i] = (float)start(&model->config, mean / count, variance / count);
    }
}

static double starting_bias(const pith_config *config, double mean, double variance)
{
    (void)variance;
    double share = fmin(fmax(mean, 1e-3), 1 - 1e-3);
    return config->likelihood == PITH_BERNOULLI ? log(share / (1 - share)) : mean;
}

static double starting_log_variance(const pith_config *config, double mean, double variance)
{
    (void)mean;
    return log(fmax(variance, config->variance_floor));
}

static pith_status adapt(pith_model *model, const pith_data *data, pith_reader *reader,
                         pith_error *error)
{
    const pith_config *c = &model->config;
    const pith_graph *g = &model->graph;
    if (model->state.steps)
        return PITH_FAIL(error, PITH_INVALID, "a trained model keeps the scaling that it has");
    /* Standardised values are finite where the raw ones are, so any scaling finds their faults. */
    pith_data judged = *data;
    PITH_TRY(check_form(model, data, error));
    if (c->scaling == PITH_SCALE_IMAGE && judged.full_scale == 0)
        judged.full_scale = fmax(pith_data_full_scale(data), 1);
    PITH_TRY(pith_open_checked_data(model, &judged, reader, error));

    moments m = {0};
    if (c->scaling == PITH_SCALE_STANDARD || c->mean_bias || c->missing || g->log_variance.width) {
        m = measure(model, data);
        size_t empty = 0;
        while (empty < data->features && m.count[empty] == 0)
            empty++;
        if (empty == data->features)
            return PITH_FAIL(error, PITH_BAD_DATA, "every value of the training data is missing");
    }
    set_scaling(model, &judged, m);
    if (c->mean_bias)
        start_from_data(model, &g->output_bias, m, starting_bias);
    start_from_data(model, &g->log_variance, m, starting_log_variance);
    model->state.adapted = true;
    return PITH_OK;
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
    return model->state.adapted ? pith_open_checked_data(model, data, reader, error)
                                : adapt(model, data, reader, error);
}
