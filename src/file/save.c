/* Writing a model file. Tensors go out one at a time, so saving needs little memory. */
#include "base/error.h"
#include "file/contents.h"
#include "os/files.h"

#include <stdlib.h>
#include <string.h>

typedef struct saving {
    const pith_model *model;
    pith_container container;
    unsigned char *header;
    size_t header_bytes;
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
        pith_export(&stored.layout, &stored.matrix, stored.array, s->values);
        if (stored.finite && pith_first_not_finite(s->values, count) < count)
            return PITH_FAIL(error, PITH_DIVERGED, "not saved: %s has diverged", stored.name);
        hashes += pith_hash_item(stored.name, s->values, count * sizeof(float));
        whole = pith_container_add(c, stored.name, &stored.layout.info);
    }
    pith_checksum_text checksum = pith_finish_checksum(c, hashes);
    if (whole && !json_object_set_new(c->metadata, PITH_CHECKSUM_KEY, json_string(checksum.text)))
        s->header = pith_container_header(c, &s->header_bytes);
    if (!s->header && s->header_bytes > PITH_MOST_HEADER_BYTES)
        return PITH_FAIL(error, PITH_INVALID,
                         "not saved: the model's names and notes take %zu bytes; a file holds %d",
                         s->header_bytes, PITH_MOST_HEADER_BYTES);
    if (!s->header)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to save the model");
    return PITH_OK;
}

typedef bool (*append_fn)(void *to, const void *bytes, size_t size);

static bool append_model(const saving *s, append_fn append, void *to)
{
    pith_stored stored;
    bool written = append(to, s->header, s->header_bytes);
    for (size_t i = 0; written && stored_at(s, i, &stored); i++) {
        pith_export(&stored.layout, &stored.matrix, stored.array, s->values);
        written = append(to, s->values, stored.layout.info.count * sizeof(float));
    }
    return written;
}

static bool append_to_file(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

static bool append_to_memory(void *cursor, const void *bytes, size_t size)
{
    unsigned char **next = cursor;
    memcpy(*next, bytes, size);
    *next += size;
    return true;
}

static bool write_model(FILE *file, void *s) { return append_model(s, append_to_file, file); }

static void release(saving *s)
{
    pith_container_close(&s->container);
    free(s->header);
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
    pith_status status = make_header(&s, error);
    *size = add_sizes(s.header_bytes, s.container.data_bytes);
    unsigned char *next = *bytes = s.header ? malloc(*size) : NULL;
    if (next)
        append_model(&s, append_to_memory, &next);
    else if (status == PITH_OK)
        status = PITH_FAIL(error, PITH_NO_MEMORY, "no memory to save the model");
    release(&s);
    return status;
}
