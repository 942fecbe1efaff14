/* A model's schema in its file. */
#ifndef PITH_FILE_SCHEMA_JSON_H
#define PITH_FILE_SCHEMA_JSON_H

#include "pith/pith.h"

#include <jansson.h>

/* Leaves out what the settings say, and each key that has its default. NULL if memory runs out. */
json_t *pith_schema_to_json(const pith_schema *schema);

/* Checks it against the model's settings, and gives it to the model. */
pith_status pith_schema_from_json(json_t *json, pith_model *model, pith_error *error);

/* Whether it is an array of strings. */
bool pith_is_name_list(const json_t *json);

/* Makes the model's schema from the notes in which format 1 kept names, and removes those. */
pith_status pith_migrate_notes(pith_model *model, pith_error *error);

#endif
