#include "io/dataset/request.h"

#include "base/reserved.h"
#include "io/text/number.h"

static pith_status check_shape(const char *option, pith_shape shape, pith_error *error)
{
    bool given = shape.width || shape.height || shape.channels;
    shape.channels = shape.channels ? shape.channels : 1;
    if (given && (!shape_values(shape) || shape_values(shape) > PITH_MAX_WIDTH))
        return PITH_FAIL(error, PITH_INVALID, "%s is %ux%ux%u; an image holds 1 to %u values",
                         option, shape.width, shape.height, shape.channels, PITH_MAX_WIDTH);
    return PITH_OK;
}

static void follow_model(read_request *request)
{
    pith_read_options *options = &request->options;
    const pith_config *config = options->model ? pith_get_config(options->model) : NULL;
    const pith_schema *model = request->model;
    request->classes = config ? config->classes : 0;
    if (config && options->codes) {
        request->width = config->latent;
        options->window = 1;
        pith_name_count_up(&request->names, PITH_CODE_PREFIX, request->width);
        return;
    }
    request->width = model->width;
    request->wants_pixels |= model->shape.width || (config && config->scaling == PITH_SCALE_IMAGE);
    if (model->has_header)
        pith_name_add_all(&request->names, model->features);
    if (model->resized && !options->size.width)
        options->size = model->shape;
    if (options->size.width && !options->size.channels)
        options->size.channels = model->shape.channels;
}

/* The core splits the list and joins it to the model's, in the schema of a row of any width. */
static pith_status list_missing(read_request *request, pith_error *error)
{
    pith_source probe = pith_request_source(request);
    pith_schema *schema;
    probe = (pith_source){.width = max_size(request->width, 1),
                          .missing_values = probe.missing_values,
                          .known = probe.known,
                          .codes = probe.codes};
    PITH_TRY(pith_schema_create(&probe, &schema, error));
    for (size_t i = 0; i < schema->missing_values.count; i++) {
        double value;
        const char *word = schema->missing_values.text[i], *end = scan_number(word, '.', &value);
        if (!end || *end) /* a number stays one until the model reads it */
            pith_name_add(&request->missing, word);
    }
    pith_schema_destroy(schema);
    return request->missing.failed || request->names.failed ? OUT_OF_MEMORY(error) : PITH_OK;
}

pith_status pith_request_init(read_request *request, const pith_read_options *given,
                              pith_error *error)
{
    *request = (read_request){.options = given ? *given : (pith_read_options){0}};
    pith_read_options *options = &request->options;
    request->limit = options->limit ? options->limit : SIZE_MAX;
    request->wants_pixels = options->shape.width != 0;
    PITH_TRY(PITH_CHECK_RESERVED(pith_read_options, options, error));
    PITH_TRY(check_shape("--size", options->size, error));
    PITH_TRY(check_shape("--shape", options->shape, error));
    if (options->decimal && options->decimal != '.' && options->decimal != ',')
        return PITH_FAIL(error, PITH_INVALID, "--decimal is '%c'; it takes '.' or ','",
                         options->decimal);
    if (options->codes && !options->model)
        return PITH_FAIL(error, PITH_INVALID, "reading codes needs a model");
    request->model = options->model ? pith_get_schema(options->model) : options->schema;
    if (request->model)
        follow_model(request);
    return list_missing(request, error);
}

void pith_request_free(read_request *request)
{
    pith_name_free(&request->names);
    pith_name_free(&request->missing);
}

pith_source pith_request_source(const read_request *request)
{
    const pith_read_options *options = &request->options;
    return (pith_source){
        .decimal = options->decimal,
        .shape = options->shape,
        .pixels = request->wants_pixels,
        .resized = options->size.width != 0,
        .window = options->window,
        .label_column = options->label_column,
        .features = options->columns,
        .ignore = options->ignore,
        .missing_values = options->missing_values,
        .types = options->types,
        .numbers_only = options->numbers_only,
        .labels_apart = options->labels != NULL,
        .known = request->model,
        .conditional = request->classes > 0 || options->conditional,
        .codes = options->codes ? request->width : 0,
    };
}
