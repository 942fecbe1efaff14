/* Model files as another version of pith might have written them, each with a right checksum. */
#ifndef PITH_TESTS_FILE_EDIT_H
#define PITH_TESTS_FILE_EDIT_H

#include "../core/support.h"

#include <jansson.h>

/* The metadata of the model's file, for json_decref(). */
json_t *metadata_of(const pith_model *model);

/* What item `key` of it holds, parsed; or NULL. */
json_t *item_of(const pith_model *model, const char *key);

/* JSON in which ' stands for ". */
json_t *json_of(const char *text);

typedef struct file_edit {
    const char *format; /* NULL keeps today's */
    /* An item of metadata, and JSON for json_of. An object's keys are added to those it has. */
    const char *key, *json;
    const char *tensor; /* the name of one more, or NULL */
    pith_options options;
} file_edit;

pith_status load_edited(const pith_model *model, file_edit edit, pith_model **loaded);

#endif
