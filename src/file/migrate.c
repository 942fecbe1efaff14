/* Format 1 had no schema. It kept lists of names in notes, each as a JSON array. */
#include "base/error.h"
#include "file/json_values.h"
#include "file/schema_json.h"
#include "model/model.h"

#include <stdio.h>
#include <string.h>

/* Removes the note and gives its list. NULL if it holds anything else: then it is the user's own.
 */
static json_t *take_list(pith_model *model, const char *key, size_t fewest, size_t most)
{
    json_t *list = parse_item(model->weights->notes, key);
    if (!pith_is_name_list(list) || json_array_size(list) < fewest ||
        json_array_size(list) > most) {
        json_decref(list);
        return NULL;
    }
    json_object_del(model->weights->notes, key);
    return list;
}

/* "1", "2", ... stood for no names. */
static bool has_names(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        pith_name_space number;
        snprintf(number.text, sizeof number.text, "%zu", i + 1);
        if (strcmp(json_string_value(json_array_get(list, i)), number.text) != 0)
            return true;
    }
    return false;
}

/* Each name in `header` with its role, or NULL unless all the features are among them. Why a column
 * was set aside was not kept. */
static json_t *columns_of(const json_t *header, const json_t *features, const json_t *label)
{
    json_t *places = json_object(), *columns = json_array();
    size_t found = 0;
    for (size_t f = 0; f < json_array_size(features); f++)
        places = with(places, json_string_value(json_array_get(features, f)),
                      json_integer((json_int_t)f));
    for (size_t i = 0; i < json_array_size(header); i++) {
        json_t *name = json_array_get(header, i), *column = json_pack("{s:O}", "name", name);
        json_t *place = json_object_get(places, json_string_value(name));
        if (place) {
            column = with(column, "feature", json_incref(place));
            json_object_del(places, json_string_value(name));
            found++;
        } else if (json_equal(name, label)) {
            column = with(column, "role", json_string("label"));
            label = NULL;
        } else {
            column = with(column, "role", json_string("extra"));
        }
        columns = appended(columns, column);
    }
    json_decref(places);
    if (found == json_array_size(features))
        return columns;
    json_decref(columns);
    return NULL;
}

static json_t *with_table(json_t *schema, json_t *header, json_t *features, const json_t *label)
{
    json_t *columns = columns_of(header, features, label);
    if (columns)
        schema = with(schema, "columns", columns);
    else if (has_names(features))
        schema = with(schema, "features", json_incref(features));
    return has_names(header) ? with(schema, "header", json_true()) : schema;
}

pith_status pith_migrate_notes(pith_model *model, pith_error *error)
{
    const pith_schema *bare = pith_get_schema(model);
    const bool images = bare->shape.width > 0;
    json_t *features = take_list(model, "columns", bare->width, bare->width);
    json_t *header = features ? take_list(model, "header", 1, SIZE_MAX) : NULL;
    json_t *label = features || images ? take_list(model, "label_column", 1, 1) : NULL;
    json_t *classes = take_list(model, "classes", 1, PITH_MAX_CLASSES);
    json_t *schema = json_object();
    if (features)
        schema = with_table(schema, header, features, json_array_get(label, 0));
    else if (label)
        schema = with(schema, "columns", columns_of(label, NULL, json_array_get(label, 0)));
    if (images && json_object_del(model->weights->notes, "resized") == 0)
        schema = with(schema, "resized", json_true());
    if (classes)
        schema = with(schema, "classes", classes);
    pith_status status = PITH_OK;
    if (!schema)
        status = PITH_FAIL(error, PITH_NO_MEMORY, "no memory for its schema");
    else if (json_object_size(schema))
        status = pith_schema_from_json(schema, model, error);
    json_decref(schema);
    json_decref(label);
    json_decref(header);
    json_decref(features);
    return status;
}
