/* What a model remembers of its training data: lists of names, each a JSON array in a note. */
#include "io/dataset/request.h"

#include <jansson.h>
#include <stdlib.h>

static const struct {
    const char *key;
    size_t offset; /* of its name_list in a dataset */
} lists[] = {
    {"columns", offsetof(dataset, columns)},
    {"classes", offsetof(dataset, classes)},
    {"header", offsetof(dataset, header)},
    {"label_column", offsetof(dataset, label_column)},
};

static const char resized_key[] = "resized";

static pith_status store_list(pith_model *model, const char *key, const name_list *list,
                              pith_error *error)
{
    if (!list->count)
        return pith_set_note(model, key, NULL, error);
    json_t *array = json_array();
    bool whole = true;
    for (size_t i = 0; i < list->count; i++)
        whole &= json_array_append_new(array, json_string(list_at(list, i))) == 0;
    char *text = whole ? json_dumps(array, JSON_COMPACT) : NULL;
    pith_status status = text ? pith_set_note(model, key, text, error) : OUT_OF_MEMORY(error);
    free(text);
    json_decref(array);
    return status;
}

pith_status pith_dataset_annotate(const pith_dataset *view, pith_model *model, pith_error *error)
{
    const dataset *set = dataset_of(view);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const void *list = (const char *)set + lists[i].offset;
        PITH_TRY(store_list(model, lists[i].key, list, error));
    }
    return pith_set_note(model, resized_key, set->resized ? "true" : NULL, error);
}

static pith_status load_list(const pith_model *model, const char *key, name_list *list,
                             pith_error *error)
{
    const char *text = pith_get_note(model, key);
    if (!text)
        return PITH_OK;
    json_t *array = json_loads(text, 0, NULL);
    bool valid = json_is_array(array);
    for (size_t i = 0; valid && i < json_array_size(array); i++) {
        const char *name = json_string_value(json_array_get(array, i));
        valid = name != NULL;
        if (valid)
            pith_list_add(list, name);
    }
    json_decref(array);
    if (!valid)
        return PITH_FAIL(error, PITH_BAD_FILE, "the model's note '%s' is not a list of names", key);
    return PITH_OK;
}

static pith_status recall(const pith_model *model, dataset *set, pith_error *error)
{
    const pith_config *config = pith_get_config(model);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        void *list = (char *)set + lists[i].offset;
        PITH_TRY(load_list(model, lists[i].key, list, error));
    }
    uint32_t window = config->window ? config->window : 1;
    set->width = config->features / window;
    set->shape = config->shape;
    set->resized = pith_get_note(model, resized_key) != NULL;
    if (set->columns.count && set->columns.count != set->width)
        return PITH_FAIL(error, PITH_BAD_FILE, "the model names %zu columns, but takes %zu",
                         set->columns.count, set->width);
    if (!set->shape.width)
        pith_list_count_up(&set->columns, "", 1, set->width);
    pith_list_count_up(&set->classes, "", 0, config->classes);
    return pith_dataset_publish(set, window, error);
}

pith_status pith_dataset_of_model(const pith_model *model, pith_dataset **view, pith_error *error)
{
    dataset *set = calloc(1, sizeof *set);
    pith_status status = set ? recall(model, set, error) : OUT_OF_MEMORY(error);
    return pith_dataset_deliver(status, set, view);
}
