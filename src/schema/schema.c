/* A schema's storage. */
#include "schema/owned.h"

#include <stdlib.h>
#include <string.h>

pith_status pith_schema_publish(owned_schema *s, pith_error *error)
{
    s->view.columns = s->columns;
    s->view.features = names_of(&s->features);
    s->view.classes = names_of(&s->classes);
    s->view.missing_values = names_of(&s->missing_values);
    s->view.missing_numbers = s->missing_numbers;
    s->view.notices = names_of(&s->notices);
    bool failed = s->column_names.failed || s->features.failed || s->classes.failed ||
                  s->missing_values.failed || s->notices.failed;
    s->view.types = s->types;
    s->view.categories = s->category_names;
    for (size_t f = 0; s->categories && f < s->view.width; f++) {
        s->category_names[f] = names_of(&s->categories[f]);
        failed |= s->categories[f].failed;
    }
    return failed ? SCHEMA_NO_MEMORY(error) : PITH_OK;
}

void pith_schema_take_shape(owned_schema *s, pith_shape shape)
{
    s->view.shape = shape;
    s->view.width = values_in(shape);
    pith_name_free(&s->features);
    s->view.features = (pith_names){0};
}

void pith_schema_destroy(pith_schema *schema)
{
    owned_schema *s = (owned_schema *)schema;
    if (!s)
        return;
    pith_name_free(&s->column_names);
    pith_name_free(&s->features);
    pith_name_free(&s->classes);
    pith_name_free(&s->missing_values);
    pith_name_free(&s->notices);
    for (size_t f = 0; s->categories && f < s->view.width; f++)
        pith_name_free(&s->categories[f]);
    free(s->categories);
    free(s->category_names);
    free(s->types);
    free(s->columns);
    free(s->missing_numbers);
    free(s);
}

pith_status pith_schema_deliver(pith_status status, owned_schema *s, pith_schema **view)
{
    *view = status == PITH_OK ? &s->view : NULL;
    if (status != PITH_OK)
        pith_schema_destroy((pith_schema *)s);
    return status;
}

pith_status pith_schema_find_missing_numbers(owned_schema *s, pith_error *error)
{
    size_t count = 0;
    s->missing_numbers = calloc(s->missing_values.count + 1, sizeof *s->missing_numbers);
    if (!s->missing_numbers)
        return SCHEMA_NO_MEMORY(error);
    for (size_t i = 0; i < s->missing_values.count; i++)
        count += pith_text_number(s->missing_values.text[i], &s->missing_numbers[count]);
    s->view.missing_number_count = count;
    return PITH_OK;
}

static pith_status fill_copy(owned_schema *s, const pith_schema *from, pith_error *error)
{
    s->view = *from;
    s->columns = calloc(from->column_count + 1, sizeof *s->columns);
    if (!s->columns)
        return SCHEMA_NO_MEMORY(error);
    for (size_t i = 0; i < from->column_count; i++) {
        s->columns[i] = from->columns[i];
        s->columns[i].name = pith_name_add(&s->column_names, from->columns[i].name);
    }
    PITH_TRY(pith_index_types(s, error));
    for (size_t f = 0; s->categories && from->categories && f < from->width; f++)
        pith_name_add_all(&s->categories[f], from->categories[f]);
    pith_name_add_all(&s->features, from->features);
    pith_name_add_all(&s->classes, from->classes);
    pith_name_add_all(&s->missing_values, from->missing_values);
    pith_name_add_all(&s->notices, from->notices);
    PITH_TRY(pith_schema_find_missing_numbers(s, error));
    return pith_schema_publish(s, error);
}

pith_status pith_schema_copy(const pith_schema *schema, pith_schema **copy, pith_error *error)
{
    owned_schema *s = calloc(1, sizeof *s);
    pith_status status = s ? fill_copy(s, schema, error) : SCHEMA_NO_MEMORY(error);
    return pith_schema_deliver(status, s, copy);
}

ptrdiff_t pith_names_find(pith_names names, const char *name)
{
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.text[i], name) == 0)
            return (ptrdiff_t)i;
    return -1;
}

static const char *name_or_number(pith_names names, size_t place, size_t first,
                                  pith_name_space *space)
{
    if (place < names.count)
        return names.text[place];
    snprintf(space->text, sizeof space->text, "%zu", first + place);
    return space->text;
}

const char *pith_feature_name(const pith_schema *schema, size_t feature, pith_name_space *space)
{
    return name_or_number(schema->features, feature, 1, space);
}

const char *pith_class_name(const pith_schema *schema, size_t label, pith_name_space *space)
{
    return name_or_number(schema->classes, label, 0, space);
}

const pith_column *pith_label_column(const pith_schema *schema)
{
    for (size_t i = 0; i < schema->column_count; i++)
        if (schema->columns[i].role == PITH_ROLE_LABEL)
            return &schema->columns[i];
    return NULL;
}
