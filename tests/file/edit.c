#include "edit.h"

#include "file/json_values.h"
#include "file/safetensors.h"

static pith_container open_saved(const pith_model *model)
{
    void *bytes;
    size_t size;
    pith_container file;
    OK(pith_save_memory(model, &bytes, &size, &last_error));
    OK(pith_container_open(memcpy(scratch(size + sizeof(float), 1), bytes, size), size, &file,
                           &last_error));
    free(bytes);
    return file;
}

json_t *metadata_of(const pith_model *model)
{
    pith_container file = open_saved(model);
    json_decref(file.tensors);
    return file.metadata;
}

json_t *item_of(const pith_model *model, const char *key)
{
    json_t *metadata = metadata_of(model), *item = parse_item(metadata, key);
    json_decref(metadata);
    return item;
}

json_t *json_of(const char *text)
{
    char *copy = memcpy(scratch(strlen(text) + 1, 1), text, strlen(text));
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *json = json_loads(copy, JSON_DECODE_ANY, NULL);
    cr_assert_not_null(json, "%s", text);
    return json;
}

static void edit_item(json_t *metadata, const char *key, const char *text)
{
    json_t *old = parse_item(metadata, key), *given = json_of(text);
    char *edited = json_dumps(json_object_update(old, given) == 0 ? old : given, JSON_ENCODE_ANY);
    json_object_set_new(metadata, key, json_string(edited));
    free(edited);
    json_decref(given);
    json_decref(old);
}

pith_status load_edited(const pith_model *model, file_edit edit, pith_model **loaded)
{
    pith_container file = open_saved(model);
    if (edit.format)
        json_object_set_new(file.metadata, "pith.format", json_string(edit.format));
    if (edit.key)
        edit_item(file.metadata, edit.key, edit.json);
    pith_tensor_info info = {.rank = 1, .shape = {1}, .count = 1};
    if (edit.tensor)
        cr_assert(pith_container_add(&file, edit.tensor, &info));
    pith_checksum_text checksum = pith_container_checksum(&file);
    json_object_set_new(file.metadata, PITH_CHECKSUM_KEY, json_string(checksum.text));

    size_t size;
    unsigned char *header = pith_container_header(&file, &size);
    unsigned char *bytes = memcpy(scratch(size + file.data_bytes, 1), header, size);
    memcpy(bytes + size, file.data, file.data_bytes);
    free(header);
    pith_container_close(&file);
    return pith_load_memory(bytes, size + file.data_bytes, &edit.options, loaded, &last_error);
}
