/* Checks data against a model, and prepares to read it on the model's scales. */
#include "base/error.h"
#include "base/reserved.h"
#include "likelihoods/likelihood.h"
#include "model/model.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

void pith_get_scaling(const pith_model *model, const float **offset, const float **factor)
{
    *offset = model->weights->scales.offset;
    *factor = model->weights->scales.factor;
}

double pith_get_full_scale(const pith_model *model, const pith_data *data)
{
    const double trained = model->weights->scales.pixels.full_scale;
    return model->weights->config.scaling == PITH_SCALE_IMAGE ? pith_match_full_scale(trained, data)
                                                              : trained;
}

pith_status pith_check_labels(const pith_model *model, const int32_t *labels, const size_t *select,
                              size_t rows, pith_error *error)
{
    uint32_t classes = model->weights->config.classes;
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

static bool same_names(pith_names a, pith_names b)
{
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = strcmp(a.text[i], b.text[i]) == 0;
    return same;
}

static pith_status check_categories(const pith_schema *own, const pith_data *data,
                                    pith_error *error)
{
    const pith_schema *theirs = data->schema;
    for (size_t j = 0; own && theirs && theirs != own && theirs->categories &&
                       j < min_size(own->width, theirs->width);
         j++) {
        if (!same_names(own->categories ? own->categories[j] : (pith_names){0},
                        theirs->categories[j]))
            return PITH_FAIL(error, PITH_BAD_DATA,
                             "the categories of %s are not numbered as the model's; read the data "
                             "for this model",
                             pith_name_column(data, j).text);
    }
    return PITH_OK;
}

static pith_status check_form(const pith_model *model, const pith_data *data, pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_data, data, error));
    if (data->features != model->weights->config.features)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "the data has %zu features in a row; the model takes %" PRIu32,
                         data->features, model->weights->config.features);
    if ((unsigned)data->type > PITH_F64)
        return PITH_FAIL(error, PITH_INVALID, "the data's type is %d", (int)data->type);
    if (data->rows && !data->values)
        return PITH_FAIL(error, PITH_INVALID, "the data has %zu rows but no values", data->rows);
    if (!(data->full_scale >= 0 && data->full_scale <= FLT_MAX))
        return PITH_FAIL(error, PITH_INVALID, "full_scale is %g", data->full_scale);
    if (data->schema && (!data->schema->width || data->features % data->schema->width))
        return PITH_FAIL(error, PITH_INVALID, "the data has %zu features, but its schema has %zu",
                         data->features, data->schema->width);
    PITH_TRY(check_categories(model->weights->schema, data, error));
    return pith_check_labels(model, data->labels, data->select, data->rows, error);
}

pith_reader pith_training_reader(const pith_model *model)
{
    const pith_likelihood_kind *likelihood = pith_likelihood_of(&model->weights->config);
    return (pith_reader){
        .kernels = model->weights->kernels,
        .scales = &model->weights->scales,
        .codebook = &model->weights->codebook,
        .scaler = {model->weights->scales.offset, model->weights->scales.factor, 1},
        .to_model_units = 1,
        .low = likelihood->low,
        .high = likelihood->high,
        .allow_nan = model->weights->config.missing};
}

static void prepare_for_pixels(const pith_model *model, pith_reader *reader)
{
    const pith_data *data = &reader->data;
    const pith_pixel_range range = model->weights->scales.pixels;
    const double full_scale = pith_get_full_scale(model, data);
    const bool whole_range = range.black == 0 && range.white == 1;
    /* A pixel brighter than any in training is as bright as can be. Floats past a scale of 0 to 1
     * are another matter: they are in the wrong units. */
    reader->clips =
        reader->low == 0 && (full_scale != 1 || !whole_range || pith_type_maximum(data->type) > 0);
    const bool per_pixel =
        !whole_range || model->weights->config.invert || model->weights->config.normalize;
    if (reader->low < 0) {
        const double scale = per_pixel ? range.full_scale : full_scale;
        reader->black = (float)(range.black * scale);
        reader->white = (float)(range.white * scale);
    }
    if (per_pixel) {
        reader->to_model_units = (float)(range.full_scale / full_scale);
        return;
    }
    reader->scaler = (pith_scaler){.common_factor = (float)(1 / full_scale)};
    reader->plain_bytes = data->type == PITH_U8 &&
                          UINT8_MAX * reader->scaler.common_factor <= reader->high &&
                          !(data->schema && data->schema->missing_number_count);
}

pith_status pith_open_data(pith_model *model, const pith_data *data, pith_reader *reader,
                           pith_error *error)
{
    PITH_TRY(check_form(model, data, error));
    *reader = pith_training_reader(model);
    reader->data = *data;
    if (!data->schema ||
        (!data->schema->categories && model->weights->schema && model->weights->schema->categories))
        reader->data.schema = model->weights->schema;
    if (model->weights->config.scaling == PITH_SCALE_IMAGE)
        prepare_for_pixels(model, reader);
    return PITH_OK;
}

pith_status pith_open_checked_data(pith_model *model, const pith_data *data, pith_reader *reader,
                                   pith_error *error)
{
    PITH_TRY(pith_open_data(model, data, reader, error));
    return pith_check_values(reader, model->context.target.values, error);
}
