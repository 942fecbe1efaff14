/* What the options and the model ask of a dataset. */
#include "io/dataset.h"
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

static pith_status follow_model(request *wish, pith_error *error)
{
    pith_read_options *options = &wish->options;
    const pith_config *config = pith_get_config(options->model);
    pith_dataset *view;
    PITH_TRY(pith_dataset_of_model(options->model, &view, error));
    dataset *model = wish->model = (dataset *)view;
    wish->classes = config->classes;
    if (options->codes) {
        wish->width = config->latent;
        options->window = 1;
        model->shape = (pith_shape){0};
        pith_list_free(&model->header);
        pith_list_free(&model->columns);
        pith_list_count_up(&model->columns, PITH_CODE_PREFIX, 0, wish->width);
        return model->columns.failed ? OUT_OF_MEMORY(error) : PITH_OK;
    }
    if (options->window && options->window != view->window)
        return PITH_FAIL(error, PITH_INVALID, "--window is %u, but the model's is %u",
                         options->window, view->window);
    options->window = view->window;
    wish->width = model->width;
    wish->wants_pixels |= model->shape.width || config->scaling == PITH_SCALE_IMAGE;
    if (model->resized && !options->size.width)
        options->size = model->shape;
    if (options->size.width && !options->size.channels)
        options->size.channels = model->shape.channels;
    return PITH_OK;
}

pith_status pith_request_init(request *wish, const pith_read_options *given, pith_error *error)
{
    *wish = (request){.options = given ? *given : (pith_read_options){0}};
    pith_read_options *options = &wish->options;
    wish->limit = options->limit ? options->limit : SIZE_MAX;
    wish->wants_pixels = options->shape.width != 0;
    PITH_TRY(check_shape("--size", options->size, error));
    PITH_TRY(check_shape("--shape", options->shape, error));
    if (options->decimal && options->decimal != '.' && options->decimal != ',')
        return PITH_FAIL(error, PITH_INVALID, "--decimal is '%c'; it takes '.' or ','",
                         options->decimal);
    if (options->codes && !options->model)
        return PITH_FAIL(error, PITH_INVALID, "reading codes needs a model");
    if (options->model)
        PITH_TRY(follow_model(wish, error));
    options->window = options->window ? options->window : 1;
    return PITH_OK;
}

void pith_request_free(request *wish)
{
    pith_dataset_close((pith_dataset *)wish->model);
    wish->model = NULL;
}

static pith_status apply_shape(const request *wish, dataset *set, pith_error *error)
{
    pith_shape shape = wish->options.shape;
    if (!shape.width) {
        if (wish->model && !set->shape.width && set->width == wish->width)
            set->shape = wish->model->shape;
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

static pith_status apply_size(const request *wish, dataset *set, pith_error *error)
{
    pith_shape size = wish->options.size;
    if (!size.width)
        return PITH_OK;
    if (!set->shape.width && wish->model)
        return PITH_OK; /* check_fit has the better message */
    if (!set->shape.width)
        return PITH_FAIL(error, PITH_INVALID,
                         "--size resizes images, but this is a table; give its --shape too");
    size.channels = size.channels ? size.channels : set->shape.channels;
    set->resized = true;
    return pith_convert_rows(set, size, set->type, error);
}

static pith_status check_fit(const request *wish, const dataset *set, pith_error *error)
{
    pith_shape own = set->shape, model = wish->model->shape;
    if (own.width && model.width && (!same_size(own, model) || own.channels != model.channels))
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "the images are %ux%ux%u, but the model takes %ux%ux%u; --size %ux%u "
                         "converts them",
                         own.width, own.height, own.channels, model.width, model.height,
                         model.channels, model.width, model.height);
    if (set->width != wish->width)
        return PITH_FAIL(error, PITH_BAD_DATA, "a row has %zu values, but the model %s %zu",
                         set->width, wish->options.codes ? "has codes of" : "takes", wish->width);
    return PITH_OK;
}

pith_status pith_request_apply(const request *wish, dataset *set, pith_error *error)
{
    uint32_t window = wish->options.window;
    PITH_TRY(apply_shape(wish, set, error));
    PITH_TRY(apply_size(wish, set, error));
    if (wish->model)
        PITH_TRY(check_fit(wish, set, error));
    if (window > 1 && set->shape.width)
        return PITH_FAIL(error, PITH_INVALID, "--window is for tables, and these are images");
    if (mul_sizes(set->width, window) > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_INVALID,
                         "a window of %u rows of %zu values is past the limit of %u", window,
                         set->width, PITH_MAX_WIDTH);
    if (set->shape.width) {
        pith_list_free(&set->columns);
        pith_list_free(&set->header);
    } else if (!set->columns.count && wish->model) {
        pith_list_add_all(&set->columns, &wish->model->columns);
    }
    if (!set->shape.width)
        pith_list_count_up(&set->columns, "", 1, set->width);
    return PITH_OK;
}
