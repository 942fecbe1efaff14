#include "file/safetensors.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/sizes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH_BYTES = 8 };

/* Reads one item of the header. Returns NULL, or what is wrong with it. */
static const char *read_entry(json_t *entry, size_t data_bytes, pith_tensor_info *info,
                              size_t *offset)
{
    const char *type;
    json_t *shape;
    json_int_t begin, end;
    if (json_unpack(entry, "{s:s, s:o, s:[II!]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &begin, &end) != 0 ||
        !json_is_array(shape) || json_array_size(shape) > COUNT_OF(info->shape))
        return "is malformed";
    if (strcmp(type, "F32") != 0)
        return "is not F32";
    *info = (pith_tensor_info){.rank = (unsigned)json_array_size(shape), .count = 1};
    for (size_t i = 0; i < info->rank; i++) {
        json_int_t side = json_integer_value(json_array_get(shape, i));
        if (side < 1 || side > INT32_MAX)
            return "has an impossible shape";
        info->shape[i] = (size_t)side;
        info->count = mul_sizes(info->count, info->shape[i]);
    }
    if (begin < 0 || end < begin || (uint64_t)end > data_bytes)
        return "lies past the end: the file is cut off";
    if ((size_t)(end - begin) != mul_sizes(info->count, sizeof(float)))
        return "does not have the size of its shape";
    *offset = (size_t)begin;
    return NULL;
}

static pith_status check_contents(const pith_container *c, pith_error *error)
{
    const char *name;
    json_t *item;
    if (!json_is_object(c->metadata))
        return PITH_FAIL(error, PITH_BAD_FILE, "its metadata is malformed");
    json_object_foreach (c->metadata, name, item) {
        if (!json_is_string(item))
            return PITH_FAIL(error, PITH_BAD_FILE, "its metadata is malformed");
    }
    size_t total = 0, offset;
    json_object_foreach (c->tensors, name, item) {
        pith_tensor_info info;
        const char *fault = read_entry(item, c->data_bytes, &info, &offset);
        if (fault)
            return PITH_FAIL(error, PITH_BAD_FILE, "tensor %.80s %s", name, fault);
        total = add_sizes(total, info.count * sizeof(float));
    }
    if (total != c->data_bytes)
        return PITH_FAIL(error, PITH_BAD_FILE, "its tensors take %zu bytes, but it holds %zu",
                         total, c->data_bytes);
    return PITH_OK;
}

pith_status pith_container_open(const void *bytes, size_t size, pith_container *c,
                                pith_error *error)
{
    const char *text = bytes;
    uint64_t length;
    *c = (pith_container){0};
    if (size <= LENGTH_BYTES || text[LENGTH_BYTES] != '{')
        return PITH_FAIL(error, PITH_BAD_FILE, "it is not a safetensors file");
    memcpy(&length, bytes, sizeof length);
    if (length > size - LENGTH_BYTES || length > PITH_MOST_HEADER_BYTES)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is cut off, or not a safetensors file");
    json_error_t cause;
    c->tensors = json_loadb(text + LENGTH_BYTES, (size_t)length, JSON_REJECT_DUPLICATES, &cause);
    if (!c->tensors)
        return PITH_FAIL(error, PITH_BAD_FILE, "its header is damaged: %s", cause.text);
    json_t *metadata = json_object_get(c->tensors, "__metadata__");
    c->metadata = metadata && !json_is_null(metadata) ? json_incref(metadata) : json_object();
    json_object_del(c->tensors, "__metadata__");
    c->data = (const unsigned char *)bytes + LENGTH_BYTES + length;
    c->data_bytes = size - LENGTH_BYTES - (size_t)length;
    return check_contents(c, error);
}

void pith_container_close(pith_container *container)
{
    json_decref(container->tensors);
    json_decref(container->metadata);
}

const void *pith_container_tensor(const pith_container *c, const char *name, pith_tensor_info *info)
{
    size_t offset;
    json_t *entry = json_object_get(c->tensors, name);
    return entry && !read_entry(entry, c->data_bytes, info, &offset) ? c->data + offset : NULL;
}

bool pith_container_add(pith_container *c, const char *name, const pith_tensor_info *info)
{
    json_t *shape = json_array();
    bool whole = true;
    for (size_t i = 0; i < info->rank; i++)
        whole &= json_array_append_new(shape, json_integer((json_int_t)info->shape[i])) == 0;
    json_int_t begin = (json_int_t)c->data_bytes;
    c->data_bytes += info->count * sizeof(float);
    json_t *entry = json_pack("{s:s, s:o, s:[II]}", "dtype", "F32", "shape", shape, "data_offsets",
                              begin, (json_int_t)c->data_bytes);
    return json_object_set_new(c->tensors, name, entry) == 0 && whole;
}

unsigned char *pith_container_header(const pith_container *c, size_t *size)
{
    json_t *header = json_pack("{s:O}", "__metadata__", c->metadata);
    char *text = json_object_update(header, c->tensors) ? NULL : json_dumps(header, JSON_COMPACT);
    json_decref(header);
    if (!text)
        return NULL;
    size_t used = strlen(text);
    uint64_t length = round_up(used, LENGTH_BYTES);
    *size = LENGTH_BYTES + (size_t)length;
    unsigned char *bytes = length <= PITH_MOST_HEADER_BYTES ? malloc(*size + 1) : NULL;
    if (bytes) {
        memcpy(bytes, &length, LENGTH_BYTES);
        /* Spaces align the tensors. */
        snprintf((char *)bytes + LENGTH_BYTES, (size_t)length + 1, "%-*s", (int)length, text);
    }
    free(text);
    return bytes;
}

uint64_t pith_hash_item(const char *name, const void *bytes, size_t size)
{
    return pith_hash(bytes, size, pith_hash(name, strlen(name), 0));
}

pith_checksum_text pith_finish_checksum(const pith_container *container, uint64_t tensor_hashes)
{
    uint64_t sum = tensor_hashes;
    const char *key;
    json_t *value;
    json_object_foreach (container->metadata, key, value) {
        if (strcmp(key, PITH_CHECKSUM_KEY) != 0)
            sum += pith_hash_item(key, json_string_value(value), json_string_length(value));
    }
    pith_checksum_text checksum;
    snprintf(checksum.text, sizeof checksum.text, "%016" PRIx64, sum);
    return checksum;
}

pith_checksum_text pith_container_checksum(const pith_container *c)
{
    uint64_t hashes = 0;
    const char *name;
    json_t *entry;
    json_object_foreach (c->tensors, name, entry) {
        pith_tensor_info info = {0};
        const void *bytes = pith_container_tensor(c, name, &info);
        hashes += pith_hash_item(name, bytes, info.count * sizeof(float));
    }
    return pith_finish_checksum(c, hashes);
}
