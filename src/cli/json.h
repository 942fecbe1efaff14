/* Results as JSON. Jansson's setters take their values' references, and accept NULL. */
#ifndef PITH_CLI_JSON_H
#define PITH_CLI_JSON_H

#include "pith/io.h"

#include <jansson.h>

/* JSON has no NaN or infinity: they become null. */
json_t *number_or_null(double number);

/* Null for NULL. JSON has only UTF-8, so any other byte becomes four characters, such as \xE9. */
json_t *text_or_null(const char *text);

json_t *array_of_numbers(const double *numbers, size_t count);
json_t *array_of_names(pith_names names);

void put_number(json_t *object, const char *key, double number);
void put_count(json_t *object, const char *key, uint64_t count);
void put_text(json_t *object, const char *key, const char *text);

/* Prints `object` as one line, and releases it. */
void print_json(json_t *object);

#endif
