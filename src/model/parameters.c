/* The weights under PyTorch's names, layouts and initialisation. */
#include "base/error.h"
#include "model/model.h"

#include <math.h>
#include <string.h>

/* A parameter's columns, one after another: where each starts in the panels and in the tensor. */
typedef struct column_walk {
    const pith_parameter *parameter;
    size_t next, panel;
    span columns; /* of that panel */
    size_t in_array, in_tensor;
} column_walk;

static bool next_column(column_walk *w)
{
    const pith_parameter *p = w->parameter;
    if (w->next == p->columns.count)
        return false;
    size_t column = p->columns.first + w->next;
    while (column >= w->columns.first + w->columns.count)
        w->columns = pith_panel(p->matrix.panels, w->panel++);
    w->in_array = p->matrix.depth * w->columns.first + column - w->columns.first;
    w->in_tensor = w->next % p->period * p->column_step + w->next / p->period;
    w->next++;
    return true;
}

void pith_export(const pith_parameter *p, const float *array, float *values)
{
    for (column_walk w = {.parameter = p}; next_column(&w);) {
        for (size_t row = 0; row < p->matrix.depth; row++)
            values[w.in_tensor + row * p->row_step] = array[w.in_array + row * w.columns.count];
    }
}

void pith_import(const pith_parameter *p, const void *values, float *array)
{
    /* A file's tensors need not be aligned. */
    const char *bytes = values;
    for (column_walk w = {.parameter = p}; next_column(&w);) {
        for (size_t row = 0; row < p->matrix.depth; row++)
            memcpy(&array[w.in_array + row * w.columns.count],
                   bytes + (w.in_tensor + row * p->row_step) * sizeof(float), sizeof(float));
    }
}

static void draw_parameter(const pith_kernels *kernels, const pith_parameter *p, pith_noise stream)
{
    const size_t depth = p->matrix.depth;
    const float bound = 1 / sqrtf((float)p->fan_in);
    float uniform[256];
    uint64_t drawn = 0;
    for (column_walk w = {.parameter = p}; next_column(&w);) {
        for (size_t row = 0; row < depth; row++, drawn++) {
            size_t at = (size_t)(drawn % COUNT_OF(uniform));
            if (at == 0)
                kernels->uniform(stream, drawn, uniform, COUNT_OF(uniform));
            p->matrix.trained.weights[w.in_array + row * w.columns.count] =
                (2 * uniform[at] - 1) * bound;
        }
    }
}

void pith_draw_weights(pith_model *model)
{
    for (size_t i = 0; i < model->graph.parameter_count; i++) {
        if (model->graph.parameters[i].fan_in)
            draw_parameter(model->kernels, &model->graph.parameters[i],
                           (pith_noise){model->config.seed, i, PITH_STREAM_WEIGHTS});
    }
}

bool pith_tensor_at(const pith_model *model, size_t index, pith_tensor_info *info)
{
    if (index >= model->graph.parameter_count)
        return false;
    *info = model->graph.parameters[index].info;
    return true;
}

static pith_status find_parameter(const pith_model *model, const char *name, size_t count,
                                  const pith_parameter **found, pith_error *error)
{
    for (size_t i = 0; i < model->graph.parameter_count; i++) {
        *found = &model->graph.parameters[i];
        if (strcmp((*found)->info.name, name) != 0)
            continue;
        if ((*found)->info.count != count)
            return PITH_FAIL(error, PITH_INVALID, "%s has %zu values, not %zu", name,
                             (*found)->info.count, count);
        return PITH_OK;
    }
    return PITH_FAIL(error, PITH_INVALID, "this model has no tensor named %s", name);
}

pith_status pith_get_tensor(const pith_model *model, const char *name, float *values, size_t count,
                            pith_error *error)
{
    const pith_parameter *p;
    PITH_TRY(find_parameter(model, name, count, &p, error));
    pith_export(p, p->matrix.trained.weights, values);
    return PITH_OK;
}

pith_status pith_set_tensor(pith_model *model, const char *name, const float *values, size_t count,
                            pith_error *error)
{
    const pith_parameter *p;
    PITH_TRY(find_parameter(model, name, count, &p, error));
    size_t bad = pith_first_not_finite(values, count);
    if (bad < count)
        return PITH_FAIL(error, PITH_BAD_DATA, "%s[%zu] is not finite", name, bad);
    pith_forget_derived(model);
    pith_import(p, values, p->matrix.trained.weights);
    return PITH_OK;
}

pith_status pith_get_gradient(const pith_model *model, const char *name, float *values,
                              size_t count, pith_error *error)
{
    const pith_parameter *p;
    PITH_TRY(find_parameter(model, name, count, &p, error));
    if (!model->options.keep_gradients || !p->matrix.gradient)
        return PITH_FAIL(error, PITH_INVALID, "gradients are kept only with keep_gradients");
    pith_export(p, p->matrix.gradient, values);
    return PITH_OK;
}

size_t pith_first_not_finite(const float *values, size_t count)
{
    size_t i = 0;
    while (i < count && isfinite(values[i]))
        i++;
    return i;
}
