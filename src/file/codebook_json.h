/* A model's codebook as JSON: an object for each feature. */
#ifndef PITH_FILE_CODEBOOK_JSON_H
#define PITH_FILE_CODEBOOK_JSON_H

#include "model/model.h"

#include <jansson.h>

/* NULL if there is no memory. */
json_t *pith_codebook_to_json(const pith_weights *weights);

/* False unless it fits the settings. */
bool pith_codebook_from_json(const json_t *json, pith_weights *weights);

#endif
