#include "file/schema_json.h"

#include "base/error.h"
#include "base/sizes.h"
#include "file/contents.h"
#include "file/json_values.h"
#include "schema/owned.h"

#include <stdlib.h>
#include <string.h>

/* The words are part of the format. The first is the default. */
static const char *const role_words[] = {
    [PITH_ROLE_FEATURE] = "feature", [PITH_ROLE_PADDING] = "padding",
    [PITH_ROLE_LABEL] = "label",     [PITH_ROLE_OTHER_LABEL] = "other_label",
    [PITH_ROLE_INDEX] = "index",     [PITH_ROLE_ID] = "id",
    [PITH_ROLE_TIME] = "time",       [PITH_ROLE_TEXT] = "text",
    [PITH_ROLE_EMPTY] = "empty",     [PITH_ROLE_IGNORED] = "ignored",
    [PITH_ROLE_EXTRA] = "extra"};

/* ---- Writing ---- */

static json_t *with_names(json_t *object, const char *key, pith_names names)
{
    if (!names.count)
        return object;
    json_t *array = json_array();
    for (size_t i = 0; i < names.count; i++)
        array = appended(array, json_string(names.text[i]));
    return with(object, key, array);
}

/* A unit that is not UTF-8 cannot be stored, so new data is not held to it. */
static json_t *with_unit(json_t *column, const pith_unit *unit)
{
    if (!*unit->before && !*unit->after)
        return column;
    json_t *json = json_pack("{s:s%, s:s%}", "before", unit->before,
                             strnlen(unit->before, sizeof unit->before - 1), "after", unit->after,
                             strnlen(unit->after, sizeof unit->after - 1));
    return json ? with(column, "unit", json) : column;
}

/* `place` is the count of the features before it. */
static json_t *write_column(const pith_schema *schema, const pith_column *c, size_t place)
{
    json_t *column = with(json_object(), "name", json_string(c->name));
    if (c->role != PITH_ROLE_FEATURE)
        column = with(column, "role", json_string(role_words[c->role]));
    else if (c->feature != place)
        column = with(column, "feature", json_integer((json_int_t)c->feature));
    if (c->type != PITH_COLUMN_AUTO)
        column = with(column, "type", json_string(pith_column_type_name(c->type)));
    if (c->role == PITH_ROLE_FEATURE && schema->categories)
        column = with_names(column, "categories", schema->categories[c->feature]);
    return with_unit(column, &c->unit);
}

json_t *pith_schema_to_json(const pith_schema *schema)
{
    json_t *json = json_object(), *columns = json_array();
    size_t places = 0, named_alike = 0;
    for (size_t i = 0; i < schema->column_count; i++) {
        const pith_column *c = &schema->columns[i];
        columns = appended(columns, write_column(schema, c, places));
        if (c->role != PITH_ROLE_FEATURE)
            continue;
        places++;
        named_alike += c->feature < schema->features.count &&
                       strcmp(c->name, schema->features.text[c->feature]) == 0;
    }
    if (schema->column_count)
        json = with(json, "columns", columns);
    else
        json_decref(columns);
    if (named_alike != schema->features.count)
        json = with_names(json, "features", schema->features);
    if (schema->has_header)
        json = with(json, "header", json_true());
    if (schema->decimal)
        json = with(json, "decimal", json_stringn(&schema->decimal, 1));
    if (schema->resized)
        json = with(json, "resized", json_true());
    json = with_names(json, "classes", schema->classes);
    return with_names(json, "missing_values", schema->missing_values);
}

/* ---- Reading ---- */

/* A schema whose text belongs to the JSON. */
typedef struct reading {
    pith_schema view;
    pith_column *columns;
    const char **feature_columns, **features, **classes, **missing_values;
    pith_names *categories; /* [width], or NULL */
} reading;

static pith_status malformed(const char *key, pith_error *error)
{
    return PITH_FAIL(error, PITH_BAD_FILE, "its schema is malformed at '%s'", key);
}

static pith_status no_memory(pith_error *error)
{
    return PITH_FAIL(error, PITH_NO_MEMORY, "no memory for its schema");
}

bool pith_is_name_list(const json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!json_is_string(json_array_get(json, i)))
            return false;
    return json_is_array(json);
}

static pith_status read_names(const json_t *json, const char *key, const char ***storage,
                              pith_names *names, pith_error *error)
{
    const json_t *array = json_object_get(json, key);
    if (!array)
        return PITH_OK;
    if (!pith_is_name_list(array))
        return malformed(key, error);
    const char **text = *storage = calloc(json_array_size(array) + 1, sizeof *text);
    if (!text)
        return no_memory(error);
    *names = (pith_names){json_array_size(array), text};
    for (size_t i = 0; i < names->count; i++)
        text[i] = json_string_value(json_array_get(array, i));
    return PITH_OK;
}

static pith_status find_word(pith_names words, const char *word, const char *what, size_t *place,
                             pith_error *error)
{
    ptrdiff_t found = pith_names_find(words, word);
    *place = (size_t)found;
    if (found < 0)
        return PITH_FAIL(error, PITH_UNSUPPORTED, "it uses the column %s '%.80s'" PITH_LACKED, what,
                         word);
    return PITH_OK;
}

static pith_status read_column(json_t *json, size_t place, pith_column *c, pith_error *error)
{
    const char *role_word = role_words[0], *type_word = "auto", *before = "", *after = "";
    json_int_t feature = (json_int_t)place;
    if (json_unpack(json, "{s:s, s?s, s?s, s?I, s?{s?s, s?s}}", "name", &c->name, "role",
                    &role_word, "type", &type_word, "feature", &feature, "unit", "before", &before,
                    "after", &after) != 0 ||
        feature < 0 || feature > INT32_MAX)
        return malformed("columns", error);
    if (strlen(before) >= sizeof c->unit.before || strlen(after) >= sizeof c->unit.after)
        return malformed("unit", error);
    memcpy(c->unit.before, before, strlen(before));
    memcpy(c->unit.after, after, strlen(after));
    size_t role;
    PITH_TRY(
        find_word((pith_names){COUNT_OF(role_words), role_words}, role_word, "role", &role, error));
    c->role = (pith_role)role;
    c->type = pith_find_column_type(type_word);
    if (c->type == PITH_COLUMN_TYPES)
        return PITH_FAIL(error, PITH_UNSUPPORTED, "it uses the column type '%.80s'" PITH_LACKED,
                         type_word);
    c->feature = c->role == PITH_ROLE_FEATURE ? (size_t)feature : 0;
    return PITH_OK;
}

/* Lists the names of the `places` columns that are features. Each place must be taken once. */
static pith_status place_features(reading *r, size_t places, pith_error *error)
{
    r->feature_columns = calloc(places + 1, sizeof *r->feature_columns);
    if (!r->feature_columns)
        return no_memory(error);
    for (const pith_column *c = r->columns; c < r->columns + r->view.column_count; c++) {
        if (c->role != PITH_ROLE_FEATURE)
            continue;
        if (c->feature >= places || r->feature_columns[c->feature])
            return malformed("feature", error);
        r->feature_columns[c->feature] = c->name;
    }
    r->view.features = (pith_names){places, r->feature_columns};
    return PITH_OK;
}

static pith_status read_categories(const json_t *array, reading *r, pith_error *error)
{
    for (size_t i = 0; i < r->view.column_count; i++) {
        const pith_column *c = &r->columns[i];
        if (c->type != PITH_COLUMN_CATEGORY)
            continue;
        if (c->role != PITH_ROLE_FEATURE || c->feature >= r->view.width)
            return malformed("type", error);
        r->view.categories = r->categories =
            r->categories ? r->categories : calloc(r->view.width, sizeof *r->categories);
        if (!r->categories)
            return no_memory(error);
        pith_names *names = &r->categories[c->feature];
        const char **storage;
        PITH_TRY(read_names(json_array_get(array, i), "categories", &storage, names, error));
        if (!names->count || names->count > PITH_MAX_CATEGORIES)
            return malformed("categories", error);
    }
    return PITH_OK;
}

static pith_status read_columns(const json_t *array, reading *r, pith_error *error)
{
    size_t count = json_array_size(array), places = 0, labels = 0;
    r->view.columns = r->columns = calloc(count + 1, sizeof *r->columns);
    if (!r->columns)
        return no_memory(error);
    r->view.column_count = count;
    for (size_t i = 0; i < count; i++) {
        PITH_TRY(read_column(json_array_get(array, i), places, &r->columns[i], error));
        places += r->columns[i].role == PITH_ROLE_FEATURE;
        labels += r->columns[i].role == PITH_ROLE_LABEL;
    }
    if (!json_is_array(array) || labels > 1)
        return malformed("columns", error);
    /* Images may have been resized, and format 1 kept only their label's column. */
    bool any_count = r->view.shape.width && (r->view.resized || !places);
    if (places != r->view.width && !any_count)
        return PITH_FAIL(error, PITH_BAD_FILE, "its schema has %zu features, but it takes %zu",
                         places, r->view.width);
    PITH_TRY(place_features(r, places, error));
    return read_categories(array, r, error);
}

static pith_status read_schema(json_t *json, reading *r, pith_error *error)
{
    pith_schema *s = &r->view;
    const json_t *columns = NULL;
    const char *decimal = "";
    int header = false, resized = false;
    if (json_unpack(json, "{s?o, s?b, s?b, s?s}", "columns", &columns, "header", &header, "resized",
                    &resized, "decimal", &decimal) != 0)
        return PITH_FAIL(error, PITH_BAD_FILE, "its schema is malformed");
    if (strlen(decimal) > 1 || !strchr(".,", *decimal))
        return malformed("decimal", error);
    s->has_header = header;
    s->resized = resized;
    s->decimal = *decimal;
    if (columns)
        PITH_TRY(read_columns(columns, r, error));
    PITH_TRY(read_names(json, "features", &r->features, &s->features, error));
    if (r->features && s->features.count != s->width)
        return malformed("features", error);
    PITH_TRY(read_names(json, "classes", &r->classes, &s->classes, error));
    if (s->classes.count > PITH_MAX_CLASSES)
        return malformed("classes", error);
    return read_names(json, "missing_values", &r->missing_values, &s->missing_values, error);
}

pith_status pith_schema_from_json(json_t *json, pith_model *model, pith_error *error)
{
    const pith_schema *bare = pith_get_schema(model);
    reading r = {.view = {.width = bare->width, .shape = bare->shape, .window = bare->window}};
    pith_status status = read_schema(json, &r, error);
    if (status == PITH_OK)
        status = pith_set_schema(model, &r.view, error);
    for (size_t f = 0; r.categories && f < r.view.width; f++)
        free((void *)r.categories[f].text);
    free(r.categories);
    free(r.feature_columns);
    free(r.columns);
    free(r.features);
    free(r.classes);
    free(r.missing_values);
    return status;
}
