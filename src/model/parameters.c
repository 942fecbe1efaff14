/* The weights under PyTorch's names, layouts and initialisation. */
#include "base/error.h"
#include "graph/draft.h"
#include "model/model.h"

#include <math.h>
#include <string.h>

/* A tensor's columns, one after another: where each starts in the panels and in the tensor. */
typedef struct column_walk {
    const pith_tensor *tensor;
    const pith_matrix *matrix;
    size_t next, panel;
    span columns; /* of that panel */
    size_t in_array, in_tensor;
} column_walk;

static bool next_column(column_walk *w)
{
    const pith_tensor *t = w->tensor;
    if (w->next == t->columns.count)
        return false;
    size_t column = t->columns.first + w->next;
    while (column >= w->columns.first + w->columns.count)
        w->columns = pith_panel(w->matrix->panels, w->panel++);
    w->in_array = w->matrix->depth * w->columns.first + column - w->columns.first;
    w->in_tensor = w->next % t->period * t->column_step + w->next / t->period;
    w->next++;
    return true;
}

void pith_export(const pith_tensor *t, const pith_matrix *matrix, const float *array, float *values)
{
    for (column_walk w = {.tensor = t, .matrix = matrix}; next_column(&w);) {
        for (size_t row = 0; row < matrix->depth; row++)
            values[w.in_tensor + row * t->row_step] = array[w.in_array + row * w.columns.count];
    }
}

void pith_import(const pith_tensor *t, const pith_matrix *matrix, const void *values, float *array)
{
    /* A file's tensors need not be aligned. */
    const char *bytes = values;
    for (column_walk w = {.tensor = t, .matrix = matrix}; next_column(&w);) {
        for (size_t row = 0; row < matrix->depth; row++)
            memcpy(&array[w.in_array + row * w.columns.count],
                   bytes + (w.in_tensor + row * t->row_step) * sizeof(float), sizeof(float));
    }
}

static void draw_tensor(const pith_kernels *kernels, const pith_tensor *t,
                        const pith_matrix *matrix, pith_noise stream)
{
    const size_t depth = matrix->depth;
    const float bound = 1 / sqrtf((float)t->fan_in);
    float uniform[256];
    uint64_t drawn = 0;
    for (column_walk w = {.tensor = t, .matrix = matrix}; next_column(&w);) {
        for (size_t row = 0; row < depth; row++, drawn++) {
            size_t at = (size_t)(drawn % COUNT_OF(uniform));
            if (at == 0)
                kernels->uniform(stream, drawn, uniform, COUNT_OF(uniform));
            matrix->trained.weights[w.in_array + row * w.columns.count] =
                (2 * uniform[at] - 1) * bound;
        }
    }
}

static void fill_tensor(const pith_tensor *t, const pith_matrix *matrix)
{
    for (column_walk w = {.tensor = t, .matrix = matrix}; next_column(&w);) {
        for (size_t row = 0; row < matrix->depth; row++)
            matrix->trained.weights[w.in_array + row * w.columns.count] = t->start;
    }
}

void pith_draw_weights(pith_model *model)
{
    const pith_weights *w = model->weights;
    for (pith_id id = 0; id < w->graph.tensor_count; id++) {
        const pith_tensor *t = &w->graph.tensors[id];
        if (t->fan_in)
            draw_tensor(w->kernels, t, &w->matrices[t->parameter],
                        (pith_noise){w->config.seed, id, PITH_STREAM_WEIGHTS});
        else
            fill_tensor(t, &w->matrices[t->parameter]);
    }
    pith_apply_masks(model);
}

void pith_apply_masks(pith_model *model)
{
    const pith_weights *w = model->weights;
    for (pith_id id = 0; id < w->graph.parameter_count; id++) {
        const pith_parameter *p = &w->graph.parameters[id];
        if (!p->mask)
            continue;
        const pith_tensor whole = pith_vector_tensor(id, (span){0, p->width}, 0);
        float *mask = model->trainer->slots ? model->trainer->slots[id].mask : NULL;
        for (column_walk c = {.tensor = &whole, .matrix = &w->matrices[id]}; next_column(&c);) {
            for (size_t row = 0, at = c.in_array; row < p->depth; row++, at += c.columns.count) {
                const bool kept = p->mask(&w->config, row, c.in_tensor);
                if (!kept)
                    c.matrix->trained.weights[at] = 0;
                if (mask)
                    mask[at] = kept;
            }
        }
    }
}

size_t pith_count_weights(const pith_graph *graph)
{
    size_t weights = 0;
    for (pith_id id = 0; id < graph->tensor_count; id++)
        weights = add_sizes(weights, graph->tensors[id].info.count);
    return weights;
}

bool pith_tensor_at(const pith_model *model, size_t index, pith_tensor_info *info)
{
    if (index >= model->weights->graph.tensor_count)
        return false;
    *info = model->weights->graph.tensors[index].info;
    return true;
}

static pith_status find_tensor(const pith_model *model, const char *name, size_t count,
                               const pith_tensor **found, pith_error *error)
{
    const pith_graph *graph = &model->weights->graph;
    for (pith_id id = 0; id < graph->tensor_count; id++) {
        *found = &graph->tensors[id];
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
    const pith_tensor *t;
    PITH_TRY(find_tensor(model, name, count, &t, error));
    const pith_matrix *matrix = &model->weights->matrices[t->parameter];
    pith_export(t, matrix, matrix->trained.weights, values);
    return PITH_OK;
}

pith_status pith_set_tensor(pith_model *model, const char *name, const float *values, size_t count,
                            pith_error *error)
{
    const pith_tensor *t;
    PITH_TRY(find_tensor(model, name, count, &t, error));
    size_t bad = pith_first_not_finite(values, count);
    if (bad < count)
        return PITH_FAIL(error, PITH_BAD_DATA, "%s[%zu] is not finite", name, bad);
    pith_forget_derived(model);
    const pith_matrix *matrix = &model->weights->matrices[t->parameter];
    pith_import(t, matrix, values, matrix->trained.weights);
    if (model->weights->graph.parameters[t->parameter].mask)
        pith_apply_masks(model);
    return PITH_OK;
}

pith_status pith_get_gradient(const pith_model *model, const char *name, float *values,
                              size_t count, pith_error *error)
{
    const pith_tensor *t;
    PITH_TRY(find_tensor(model, name, count, &t, error));
    if (!model->options.keep_gradients || model->options.inference_only)
        return PITH_FAIL(error, PITH_INVALID, "gradients are kept only with keep_gradients");
    const pith_slot *slot = &model->trainer->slots[t->parameter];
    if (slot->update == PITH_UPDATE_FROZEN)
        memset(values, 0, count * sizeof *values);
    else
        pith_export(t, &model->weights->matrices[t->parameter], slot->gradient, values);
    return PITH_OK;
}

size_t pith_first_not_finite(const float *values, size_t count)
{
    size_t i = 0;
    while (i < count && isfinite(values[i]))
        i++;
    return i;
}
