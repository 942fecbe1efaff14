/* Model files. Each input is loaded as it is, and again with its lengths and checksum made right,
 * so that changes to its settings and weights get past those checks. What loads is then used. */
#include "support.h"

#include "file/safetensors.h"

#include <ctype.h>

enum { LENGTH_BYTES = 8, MOST_FILE_BYTES = 1 << 16, ARENA_BYTES = 1 << 18, MOST_FEATURES = 64 };

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);

/* Every other mutation swaps a number for an extreme one, which leaves the JSON whole. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    static const char *const numbers[] = {
        "0",      "1",        "2",          "3",
        "33",     "1025",     "-1",         "65536",
        "1e300",  "16777216", "2147483647", "4294967295",
        "1e-300", "0.5",      "nan",        "18446744073709551615"};
    const char *number = numbers[seed / 2 % COUNT_OF(numbers)];
    size_t length = strlen(number), start = size ? seed / 32 % size : 0;
    while (start < size && !isdigit(bytes[start]))
        start++;
    size_t end = start;
    while (end < size && isdigit(bytes[end]))
        end++;
    if (seed % 2 || start == end || size + length > most)
        return LLVMFuzzerMutate(bytes, size, most);
    memmove(bytes + start + length, bytes + end, size - end);
    for (size_t i = 0; i < length; i++)
        bytes[start + i] = (uint8_t)number[i];
    return size - (end - start) + length;
}

static bool stop_at_once(const pith_progress *progress, void *user)
{
    (void)progress, (void)user;
    return false;
}

static void use(pith_model *model)
{
    static float values[2 * MOST_FEATURES], out[2 * MOST_FEATURES];
    static double cells[2 * MOST_FEATURES];
    const pith_config *config = pith_get_config(model);
    pith_dataset *names;
    if (config->features > MOST_FEATURES)
        return;
    if (pith_dataset_of_model(model, &names, NULL) == PITH_OK)
        inspect(names);
    pith_dataset_close(names);
    read_and_inspect(example_table, strlen(example_table), &(pith_read_options){.model = model});

    pith_data data = {
        .values = values, .rows = 2, .features = config->features, .labels = (int32_t[]){0, 0}};
    pith_reconstruct(model, &data, out, NULL);
    pith_score(model, &data, out, NULL, NULL);
    pith_impute(model, &data, cells, NULL);
    pith_sample_rows(model, 2, NULL, NULL, 1, cells, NULL);
    pith_fit(model, &data, NULL, stop_at_once, NULL, NULL);
    void *saved;
    size_t size;
    if (pith_save_memory(model, &saved, &size, NULL) == PITH_OK)
        free(saved);
}

static void load(const void *bytes, size_t size)
{
    void *arena = malloc(ARENA_BYTES);
    pith_options options = {.isa = PITH_ISA_SCALAR,
                            .threads = 1,
                            .arena = arena,
                            .arena_bytes = ARENA_BYTES,
                            .inference_only = size % 4 == 1};
    pith_model *model;
    if (pith_load_memory(bytes, size, &options, &model, NULL) == PITH_OK) {
        use(model);
        pith_destroy(model);
    }
    free(arena);
}

/* The file with its header's true length, and as many bytes after that as the tensors take. */
static char *fix_lengths(const uint8_t *bytes, size_t *size)
{
    json_error_t place;
    json_t *header = json_loadb((const char *)bytes + LENGTH_BYTES, *size - LENGTH_BYTES,
                                JSON_DISABLE_EOF_CHECK, &place);
    if (!header)
        return NULL;
    uint64_t length = (uint64_t)place.position;
    while (LENGTH_BYTES + length < *size && bytes[LENGTH_BYTES + length] == ' ')
        length++;
    size_t data_bytes = 0;
    for (void *next = json_object_iter(header); next; next = json_object_iter_next(header, next)) {
        json_t *offsets = json_object_get(json_object_iter_value(next), "data_offsets");
        data_bytes = max_size(data_bytes, (size_t)json_integer_value(json_array_get(offsets, 1)));
    }
    json_decref(header);
    size_t fixed_size = LENGTH_BYTES + (size_t)length + min_size(data_bytes, MOST_FILE_BYTES);
    char *file = calloc(fixed_size, 1);
    memcpy(file, bytes, min_size(*size, fixed_size));
    memcpy(file, &length, sizeof length);
    *size = fixed_size;
    return file;
}

static void fix_checksum(char *file, size_t size)
{
    static const char key[] = "\"" PITH_CHECKSUM_KEY "\":\"";
    pith_container container;
    pith_checksum_text checksum;
    char *stated = memmem(file, size, key, strlen(key));
    if (pith_container_open(file, size, &container, NULL) == PITH_OK && stated &&
        stated + strlen(key) + sizeof checksum.text <= file + size) {
        checksum = pith_container_checksum(&container);
        memcpy(stated + strlen(key), checksum.text, sizeof checksum.text - 1);
    }
    pith_container_close(&container);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    load(bytes, size);
    char *file = size > LENGTH_BYTES ? fix_lengths(bytes, &size) : NULL;
    if (file) {
        fix_checksum(file, size);
        load(file, size);
    }
    free(file);
    return 0;
}
