/* Writing a model file. Tensors go out one at a time, so saving needs little memory. */
#include "base/replace_file.h"
#include "file/contents.h"

typedef struct saving {
    const pith_model *model;
    pith_container container;
    float *values; /* room for the largest tensor */
} saving;

static bool stored_at(const saving *s, size_t index, pith_stored *stored)
{
    return pith_stored_at(s->model, !s->model->options.inference_only, index, stored);
}

static pith_status make_header(saving *s, pith_error *error)
{
    pith_container *c = &s->container;
    pith_stored stored;
    size_t largest = 1;
    for (size_t i = 0; stored_at(s, i, &stored); i++)
        largest = max_size(largest, stored.layout.info.count);
    s->values = calloc(largest, sizeof *s->values);
    c->tensors = json_object();
    c->metadata = pith_write_metadata(s->model);

    bool whole = s->values && c->metadata;
    uint64_t hashes = 0;
    for (size_t i = 0; whole && stored_at(s, i, &stored); i++) {
        size_t count = stored.layout.info.count;
        pith_export(&stored.layout, stored.array, s->values);
        if (stored.finite && pith_first_not_finite(s->values, count) < count)
            return PITH_FAIL(error, PITH_DIVERGED, "not saved: %s has diverged", stored.name);
        hashes += pith_hash_item(stored.name, s->values, count * sizeof(float));
        whole = pith_container_add(c, stored.name, &stored.layout.info);
    }
    pith_checksum_text checksum = pith_finish_checksum(c, hashes);
    if (!whole || json_object_set_new(c->metadata, PITH_CHECKSUM_KEY, json_string(checksum.text)))
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to save the model");
    return PITH_OK;
}

static bool write_model(FILE *file, void *context)
{
    const saving *s = context;
    pith_stored stored;
    bool written = pith_container_write_header(&s->container, file);
    for (size_t i = 0; written && stored_at(s, i, &stored); i++) {
        size_t count = stored.layout.info.count;
        pith_export(&stored.layout, stored.array, s->values);
        written = fwrite(s->values, sizeof(float), count, file) == count;
    }
    return written;
}

static void release(saving *s)
{
    pith_container_close(&s->container);
    free(s->values);
}

pith_status pith_save(const pith_model *model, const char *path, pith_error *error)
{
    saving s = {.model = model};
    pith_status status = make_header(&s, error);
    if (status == PITH_OK)
        status = pith_replace_file(path, write_model, &s, error);
    release(&s);
    return status;
}

pith_status pith_save_memory(const pith_model *model, void **bytes, size_t *size, pith_error *error)
{
    saving s = {.model = model};
    char *memory = NULL;
    pith_status status = make_header(&s, error);
    if (status == PITH_OK) {
        FILE *file = open_memstream(&memory, size);
        if (!file || pith_write_and_close(file, false, write_model, &s) != 0) {
            free(memory);
            memory = NULL;
            status = PITH_FAIL(error, PITH_NO_MEMORY, "no memory to save the model");
        }
    }
    *bytes = memory;
    release(&s);
    return status;
}
