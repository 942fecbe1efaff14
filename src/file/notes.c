/* Text that travels with a model. */
#include "base/error.h"
#include "model/model.h"

#include <jansson.h>

pith_status pith_set_note(pith_model *model, const char *key, const char *text, pith_error *error)
{
    if (!text) {
        json_object_del(model->weights->notes, key);
        return PITH_OK;
    }
    if (!model->weights->notes)
        model->weights->notes = json_object();
    if (json_object_set_new(model->weights->notes, key, json_string(text)) != 0)
        return PITH_FAIL(error, PITH_INVALID, "note '%.80s' is not UTF-8, or memory ran out", key);
    return PITH_OK;
}

const char *pith_get_note(const pith_model *model, const char *key)
{
    return json_string_value(json_object_get(model->weights->notes, key));
}

void pith_release_notes(pith_model *model) { json_decref(model->weights->notes); }
