/* Building JSON without a check at each step, and JSON held within a metadata string. */
#ifndef PITH_FILE_JSON_VALUES_H
#define PITH_FILE_JSON_VALUES_H

#include <jansson.h>

/* Both take `value`. If that fails, they give up the container, and return NULL from then on. */
static inline json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

static inline json_t *appended(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return array;
    json_decref(array);
    return NULL;
}

/* What the string under `key` holds; NULL if there is none, or it is not JSON. */
static inline json_t *parse_item(const json_t *object, const char *key)
{
    return json_loads(json_string_value(json_object_get(object, key)), 0, NULL);
}

#endif
