/* The schema that a model keeps. */
#include "base/error.h"
#include "model/model.h"

const pith_schema *pith_get_schema(const pith_model *model)
{
    return model->weights->schema ? model->weights->schema : &model->weights->bare_schema;
}

pith_status pith_set_schema(pith_model *model, const pith_schema *schema, pith_error *error)
{
    if (model->borrows)
        return PITH_FAIL(error, PITH_INVALID, "a model from pith_share cannot change the schema");
    const pith_schema *bare = &model->weights->bare_schema;
    if (schema->width != bare->width || schema->window != bare->window)
        return PITH_FAIL(error, PITH_INVALID,
                         "the schema has %zu features and a window of %u, but the model has %zu "
                         "and %u",
                         schema->width, schema->window, bare->width, bare->window);
    /* The settings have the last word on the shape. */
    pith_schema view = *schema, *copy;
    view.shape = bare->shape;
    view.resized = schema->resized && bare->shape.width;
    view.notices = (pith_names){0};
    if (view.shape.width)
        view.features = (pith_names){0};
    else if (schema->shape.width)
        view.column_count = 0;
    PITH_TRY(pith_schema_copy(&view, &copy, error));
    pith_schema_destroy(model->weights->schema);
    model->weights->schema = copy;
    return PITH_OK;
}
