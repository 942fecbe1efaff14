/* What the options and the model ask of a dataset. */
#include "io/dataset/request.h"
#include "io/image/picture.h"

static bool same_size(pith_shape a, pith_shape b)
{
    return a.width == b.width && a.height == b.height;
}

static pith_status check_shape(const char *option, pith_shape shape, pith_error *error)
{
    bool given = shape.width || shape.height || shape.channels;
    shape.channels = shape.channels ? shape.channels : 1;
    if (given && (!shape_values(shape) || shape_values(shape) > PITH_MAX_WIDTH))
        return PITH_FAIL(error, PITH_INVALID, "%s is %ux%ux%u; an image holds 1 to %u values",
                         option, shape.width, shape.height, shape.channels, PITH_MAX_WIDTH);
    return PITH_OK;
}

static pith_status follow_model(read_request *request, pith_error *error)
{
    pith_read_options *options = &request->options;
    const pith_config *config = pith_get_config(options->model);
    pith_dataset *view;
    PITH_TRY(pith_dataset_of_model(options->model, &view, error));
    dataset *model = request->model = (dataset *)view;
    request->classes = config->classes;
    if (options->codes) {
        request->width = config->latent;
        options->window = 1;
        model->shape = (pith_shape){0};
        pith_list_free(&model->header);
        pith_list_free(&model->columns);
        pith_list_count_up(&model->columns, PITH_CODE_PREFIX, 0, request->width);
        return model->columns.failed ? OUT_OF_MEMORY(error) : PITH_OK;
    }
    if (options->window && options->window != view->window)
        return PITH_FAIL(error, PITH_INVALID, "--window is %u, but the model's is %u",
                         options->window, view->window);
    options->window = view->window;
    request->width = model->width;
    request->wants_pixels |= model->shape.width || config->scaling == PITH_SCALE_IMAGE;
    if (model->resized && !options->size.width)
        options->size = model->shape;
    if (options->size.width && !options->size.channels)
        options->size.channels = model->shape.channels;
    return PITH_OK;
}

pith_status pith_request_init(read_request *request, const pith_read_options *given,
                              pith_error *error)
{
    *request = (read_request){.options = given ? *given : (pith_read_options){0}};
    pith_read_options *options = &request->options;
    request->limit = options->limit ? options->limit : SIZE_MAX;
    request->wants_pixels = options->shape.width != 0;
    PITH_TRY(check_shape("--size", options->size, error));
    PITH_TRY(check_shape("--shape", options->shape, error));
    if (options->decimal && options->decimal != '.' && options->decimal != ',')
        return PITH_FAIL(error, PITH_INVALID, "--decimal is '%c'; it takes '.' or ','",
                         options->decimal);
    if (options->codes && !options->model)
        return PITH_FAIL(error, PITH_INVALID, "reading codes needs a model");
    if (options->model)
        PITH_TRY(follow_model(request, error));
    options->window = options->window ? options->window : 1;
    return PITH_OK;
}

void pith_request_free(read_request *request)
{
    pith_dataset_close((pith_dataset *)request->model);
    request->model = NULL;
}

static pith_status apply_shape(const read_request *request, dataset *set, pith_error *error)
{
    pith_shape shape = request->options.shape;
    if (!shape.width) {
        if (request->model && !set->shape.width && set->width == request->width)
            set->shape = request->model->shape;
        return PITH_OK;
    }
    if (!shape.channels) {
        size_t channels = set->width / ((size_t)shape.width * shape.height);
        shape.channels = channels >= 1 && channels <= MAX_CHANNELS ? (uint32_t)channels : 1;
    }
    if (shape_values(shape) != set->width)
        return PITH_FAIL(error, PITH_INVALID,
                         "a row has %zu values, but --shape %ux%ux%u needs %zu", set->width,
                         shape.width, shape.height, shape.channels, shape_values(shape));
    set->shape = shape;
    return PITH_OK;
}

static pith_status apply_size(const read_request *request, dataset *set, pith_error *error)
{
    pith_shape size = request->options.size;
    if (!size.width)
        return PITH_OK;
    if (!set->shape.width && request->model)
        return PITH_OK; /* check_fit has the better message */
    if (!set->shape.width)
        return PITH_FAIL(error, PITH_INVALID,
                         "--size resizes images, but this is a table; give its --shape too");
    size.channels = size.channels ? size.channels : set->shape.channels;
    set->resized = true;
    return pith_convert_rows(set, size, set->type, error);
}

static pith_status check_fit(const read_request *request, const dataset *set, pith_error *error)
{
    pith_shape own = set->shape, model = request->model->shape;
    if (own.width && model.width && (!same_size(own, model) || own.channels != model.channels))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "the images are %ux%ux%u, but the model takes %ux%ux%u; --size %ux%u "
                         "converts them",
                         own.width, own.height, own.channels, model.width, model.height,
                         model.channels, model.width, model.height);
    if (set->width != request->width)
        return PITH_FAIL(error, PITH_BAD_DATA, "a row has %zu values, but the model %s %zu",
                         set->width, request->options.codes ? "has codes of" : "takes",
                         request->width);
    return PITH_OK;
}

pith_status pith_request_apply(const read_request *request, dataset *set, pith_error *error)
{
    uint32_t window = request->options.window;
    PITH_TRY(apply_shape(request, set, error));
    PITH_TRY(apply_size(request, set, error));
    if (request->model)
        PITH_TRY(check_fit(request, set, error));
    if (window > 1 && set->shape.width)
        return PITH_FAIL(error, PITH_INVALID, "--window is for tables, and these are images");
    if (mul_sizes(set->width, window) > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_INVALID,
                         "a window of %u rows of %zu values is past the limit of %u", window,
                         set->width, PITH_MAX_WIDTH);
    if (set->shape.width) {
        pith_list_free(&set->columns);
        pith_list_free(&set->header);
    } else if (!set->columns.count && request->model) {
        pith_list_add_all(&set->columns, &request->model->columns);
    }
    if (!set->shape.width)
        pith_list_count_up(&set->columns, "", 1, set->width);
    return PITH_OK;
}
