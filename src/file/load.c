/* Reading a model file. */
#include "base/error.h"
#include "file/contents.h"
#include "model/blueprint.h"
#include "os/files.h"

#include <stdlib.h>
#include <string.h>

/* With `model` NULL, only the settings are wanted. */
typedef struct request {
    const pith_options *options;
    pith_config *config;
    pith_model **model;
} request;

static bool is_pith_file(const pith_container *c)
{
    return json_object_get(c->metadata, PITH_FORMAT_KEY) ||
           json_object_get(c->metadata, PITH_CHECKSUM_KEY);
}

static pith_status verify(const pith_container *c, pith_error *error)
{
    const long version = pith_format_of(c->metadata);
    if (version > PITH_FORMAT_VERSION)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "its format is version %ld; this pith reads up to %d, so upgrade it",
                         version, PITH_FORMAT_VERSION);
    const char *stated = json_string_value(json_object_get(c->metadata, PITH_CHECKSUM_KEY));
    pith_checksum_text found = pith_container_checksum(c);
    if (version < 1 || !stated || strcmp(stated, found.text) != 0)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is damaged: its checksum does not match");
    return PITH_OK;
}

static pith_status read_tensor(const pith_container *c, const pith_stored *stored,
                               pith_error *error)
{
    const pith_tensor_info *wanted = &stored->layout.info;
    pith_tensor_info info;
    const void *bytes = pith_container_tensor(c, stored->name, &info);
    if (!bytes)
        return PITH_FAIL(error, PITH_BAD_FILE, "it has no tensor %s", stored->name);
    if (info.rank != wanted->rank || memcmp(info.shape, wanted->shape, sizeof info.shape) != 0)
        return PITH_FAIL(error, PITH_BAD_FILE, "the shape of %s does not fit the other tensors",
                         stored->name);
    pith_import(&stored->layout, &stored->matrix, bytes, stored->array);
    size_t floats = pith_matrix_floats(&stored->matrix);
    if (stored->finite && pith_first_not_finite(stored->array, floats) < floats)
        return PITH_FAIL(error, PITH_BAD_FILE, "%s holds NaN or infinity", stored->name);
    json_object_del(c->tensors, stored->name); /* so that those left over can be named */
    return PITH_OK;
}

static pith_status fill_from_state_dict(const pith_container *c, pith_model *model,
                                        pith_error *error)
{
    const size_t count = model->weights->graph.tensor_count;
    pith_stored stored;
    for (size_t i = 0; i < count && pith_stored_at(model, false, i, &stored); i++)
        PITH_TRY(read_tensor(c, &stored, error));
    if (json_object_size(c->tensors))
        return PITH_FAIL(error, PITH_BAD_FILE, "tensor %.80s belongs to no layer that pith knows",
                         json_object_iter_key(json_object_iter(c->tensors)));
    return PITH_OK;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* A tensor that was not read could change the results, unless its name says that it does not. */
static pith_status check_unread(const pith_container *c, bool with_optimiser, pith_error *error)
{
    const char *name;
    json_t *entry;
    json_object_foreach (c->tensors, name, entry) {
        bool for_training = starts_with(name, "pith.adam.") || starts_with(name, "pith.last.");
        if (!starts_with(name, "pith.optional.") && (with_optimiser || !for_training))
            return PITH_FAIL(error, PITH_UNSUPPORTED, "it uses the tensor '%.80s'" PITH_LACKED,
                             name);
    }
    return PITH_OK;
}

static pith_status fill(const pith_container *c, pith_model *model, pith_error *error)
{
    PITH_TRY(pith_read_progress(c->metadata, model, error));
    PITH_TRY(pith_read_schema(c->metadata, model, error));
    pith_stored stored;
    bool with_optimiser = !model->options.inference_only;
    if (with_optimiser &&
        pith_stored_at(model, true, model->weights->graph.tensor_count, &stored) &&
        !json_object_get(c->tensors, stored.name)) {
        /* Saved for inference: Adam starts afresh from the weights that there are. */
        with_optimiser = false;
        model->trainer->state.steps = 0;
        model->trainer->state.best_epoch = 0;
        model->trainer->state.stopped_early = false;
    }
    for (size_t i = 0; pith_stored_at(model, with_optimiser, i, &stored); i++)
        PITH_TRY(read_tensor(c, &stored, error));
    return check_unread(c, with_optimiser, error);
}

static pith_status read_container(const pith_container *c, const request *r, pith_error *error)
{
    const bool own = is_pith_file(c);
    if (own) {
        PITH_TRY(verify(c, error));
        PITH_TRY(pith_read_settings(c->metadata, r->config, error));
    } else {
        PITH_TRY(pith_infer_settings(c, r->config, error));
    }
    if (!r->model)
        return PITH_OK;
    pith_model *model;
    /* Loose, so that a file that lacks a tensor gets as far as naming it. */
    PITH_TRY(pith_build((pith_recipe){.config = r->config, .options = r->options}, c->data_bytes,
                        &model, error));
    pith_status status = own ? fill(c, model, error) : fill_from_state_dict(c, model, error);
    if (status != PITH_OK) {
        pith_destroy(model);
        return status;
    }
    pith_apply_masks(model);
    *r->model = model;
    return PITH_OK;
}

/* `name` stands for the bytes in a message. */
static pith_status read_bytes(const void *bytes, size_t size, const char *name, const request *r,
                              pith_error *error)
{
    pith_container container;
    pith_error cause;
    pith_status status = pith_container_open(bytes, size, &container, &cause);
    if (status == PITH_OK)
        status = read_container(&container, r, &cause);
    pith_container_close(&container);
    if (status != PITH_OK)
        pith_describe(error, "cannot load %s: %s", name, cause.message);
    return status;
}

static pith_status read_path(const char *path, const request *r, pith_error *error)
{
    pith_mapping file;
    pith_error cause;
    pith_status status = pith_map_file(path, &file, &cause);
    if (status != PITH_OK)
        return PITH_FAIL(error, status, "cannot load %s: %s", path, cause.message);
    status = read_bytes(file.bytes, file.size, path, r, error);
    pith_unmap_file(file);
    return status;
}

pith_status pith_load(const char *path, const pith_options *options, pith_model **model,
                      pith_error *error)
{
    pith_config config;
    *model = NULL;
    return read_path(path, &(request){options, &config, model}, error);
}

pith_status pith_load_memory(const void *bytes, size_t size, const pith_options *options,
                             pith_model **model, pith_error *error)
{
    pith_config config;
    *model = NULL;
    return read_bytes(bytes, size, "the model", &(request){options, &config, model}, error);
}

pith_status pith_load_config(const char *path, pith_config *config, pith_error *error)
{
    return read_path(path, &(request){.config = config}, error);
}

pith_status pith_load_config_memory(const void *bytes, size_t size, pith_config *config,
                                    pith_error *error)
{
    return read_bytes(bytes, size, "the model", &(request){.config = config}, error);
}
