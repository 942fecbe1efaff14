/* A model's schema, to and from a dataset. */
#include "io/dataset/dataset.h"

#include <stdlib.h>

pith_status pith_dataset_annotate(const pith_dataset *view, pith_model *model, pith_error *error)
{
    return pith_set_schema(model, dataset_of(view)->schema, error);
}

static pith_status recall(const pith_model *model, dataset *set, pith_error *error)
{
    PITH_TRY(pith_schema_copy(pith_get_schema(model), &set->schema, error));
    for (size_t i = 0; i < max_size(set->schema->classes.count, pith_get_config(model)->classes);
         i++) {
        pith_name_space space;
        pith_name_add(&set->classes, pith_class_name(set->schema, i, &space));
    }
    return pith_dataset_publish(set, error);
}

pith_status pith_dataset_of_model(const pith_model *model, pith_dataset **view, pith_error *error)
{
    dataset *set = calloc(1, sizeof *set);
    pith_status status = set ? recall(model, set, error) : OUT_OF_MEMORY(error);
    return pith_dataset_deliver(status, set, view);
}
