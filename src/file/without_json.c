/* What a build without JSON has in place of this folder. */
#include "base/error.h"
#include "model/model.h"

static pith_status lacks(const char *options, pith_error *error)
{
    return PITH_FAIL(error, PITH_UNSUPPORTED,
                     "this build has no model files or notes; configure it with %s", options);
}

static const char FOR_MEMORY[] = "PITH_JSON=ON", FOR_PATHS[] = "PITH_JSON=ON and PITH_FILES=ON";

pith_status pith_set_note(pith_model *model, const char *key, const char *text, pith_error *error)
{
    (void)model, (void)key, (void)text;
    return lacks(FOR_MEMORY, error);
}

const char *pith_get_note(const pith_model *model, const char *key)
{
    (void)model, (void)key;
    return NULL;
}

void pith_release_notes(pith_model *model) { (void)model; }

pith_status pith_save(const pith_model *model, const char *path, pith_error *error)
{
    (void)model, (void)path;
    return lacks(FOR_PATHS, error);
}

pith_status pith_save_memory(const pith_model *model, void **bytes, size_t *size, pith_error *error)
{
    (void)model;
    *bytes = NULL;
    *size = 0;
    return lacks(FOR_MEMORY, error);
}

pith_status pith_load(const char *path, const pith_options *options, pith_model **model,
                      pith_error *error)
{
    (void)path, (void)options;
    *model = NULL;
    return lacks(FOR_PATHS, error);
}

pith_status pith_load_memory(const void *bytes, size_t size, const pith_options *options,
                             pith_model **model, pith_error *error)
{
    (void)bytes, (void)size, (void)options;
    *model = NULL;
    return lacks(FOR_MEMORY, error);
}

pith_status pith_load_config(const char *path, pith_config *config, pith_error *error)
{
    (void)path, (void)config;
    return lacks(FOR_PATHS, error);
}

pith_status pith_load_config_memory(const void *bytes, size_t size, pith_config *config,
                                    pith_error *error)
{
    (void)bytes, (void)size, (void)config;
    return lacks(FOR_MEMORY, error);
}
