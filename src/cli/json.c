#include "cli/json.h"

#include "cli/console.h"
#include "os/files.h"
#include "os/process.h"

#include <stdlib.h>
#include <string.h>

json_t *number_or_null(double number)
{
    json_t *made = json_real(number);
    return made ? made : json_null();
}

static bool write_escaped(FILE *file, void *text)
{
    size_t size = strlen(text);
    return pith_escape_text(file, text, size, false, false) == size;
}

json_t *text_or_null(const char *text)
{
    json_t *made = json_string(text);
    if (text && !made) {
        size_t size;
        char *escaped = pith_write_to_memory(write_escaped, (void *)text, &size);
        made = json_string(escaped);
        free(escaped);
    }
    return made ? made : json_null();
}

json_t *array_of_numbers(const double *numbers, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, number_or_null(numbers[i]));
    return array;
}

json_t *array_of_names(pith_names names)
{
    json_t *array = json_array();
    for (size_t i = 0; i < names.count; i++)
        json_array_append_new(array, text_or_null(names.text[i]));
    return array;
}

void put_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, number_or_null(number));
}

void put_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

void put_text(json_t *object, const char *key, const char *text)
{
    json_t *name = text_or_null(key);
    json_object_set_new(object, json_string_value(name), text_or_null(text));
    json_decref(name);
}

void print_json(json_t *object)
{
    clear_status();
    json_dumpf(object, stdout, JSON_REAL_PRECISION(9)); /* enough for any float */
    putchar('\n');
    json_decref(object);
}
