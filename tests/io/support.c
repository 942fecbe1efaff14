#include "support.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { LONGEST = 1 << 16 };

pith_error error;
static char scratch[] = "/tmp/pith-io-XXXXXX";
static pith_dataset *loaded;
static pith_model *model;

void enter_scratch(void) { cr_assert(mkdtemp(scratch) && chdir(scratch) == 0); }

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    pith_dataset_close(loaded);
    pith_destroy(model);
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

FILE *create(const char *path)
{
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++) {
        snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "wb");
    cr_assert(file);
    return file;
}

void put_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = create(path);
    cr_assert(fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

void put_text(const char *path, const char *text) { put_bytes(path, text, strlen(text)); }

void put_gzip(const char *path, const void *bytes, size_t size)
{
    fclose(create(path));
    gzFile file = gzopen(path, "wb");
    cr_assert(gzwrite(file, bytes, (unsigned)size) == (int)size && gzclose(file) == Z_OK);
}

void put_idx(const char *path, uint8_t rows, uint8_t side, const uint8_t *values)
{
    uint8_t bytes[1024] = {0, 0, 8, side ? 3 : 1, 0, 0, 0, rows, 0, 0, 0, side, 0, 0, 0, side};
    size_t header = side ? 16 : 8, count = side ? (size_t)rows * side * side : rows;
    memcpy(bytes + header, values, count);
    (strstr(path, ".gz") ? put_gzip : put_bytes)(path, bytes, header + count);
}

void put_npy(const char *path, const char *type, bool fortran, const char *shape,
             const void *values, size_t size)
{
    char header[118];
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }", type,
             fortran ? "True" : "False", shape);
    FILE *file = create(path);
    fprintf(file, "\x93NUMPY\1%cv%c%-117s\n", 0, 0, header);
    cr_assert(fwrite(values, 1, size, file) == size && fclose(file) == 0);
}

const char *contents(const char *path, size_t *size)
{
    static char bytes[LONGEST];
    FILE *file = fopen(path, "rb");
    cr_assert(file);
    size_t count = fread(bytes, 1, sizeof bytes - 1, file);
    bytes[count] = '\0';
    fclose(file);
    if (size)
        *size = count;
    return bytes;
}

const pith_dataset *load(const char *path, const pith_read_options *options)
{
    pith_dataset_close(loaded);
    MUST(pith_dataset_open(path, options, &loaded, &error));
    return loaded;
}

const pith_dataset *load_text(const char *text, const pith_read_options *options)
{
    pith_dataset_close(loaded);
    pith_status status = pith_dataset_open_memory(text, strlen(text), options, &loaded, &error);
    cr_assert(status == PITH_OK, "%s, reading:\n%.200s", error.message, text);
    return loaded;
}

const char *refusal(const char *path, const pith_read_options *options)
{
    pith_dataset *set;
    if (pith_dataset_open(path, options, &set, &error) != PITH_OK)
        return error.message;
    snprintf(error.message, sizeof error.message, "read as %.400s", table_of(set));
    pith_dataset_close(set);
    return error.message;
}

const char *text_refusal(const char *text, const pith_read_options *options)
{
    put_text("table.csv", text);
    return refusal("table.csv", options);
}

const char *joined(pith_names names)
{
    static char text[LONGEST];
    FILE *out = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    for (size_t i = 0; i < names.count; i++)
        fprintf(out, "%s%s", i ? "," : "", names.text[i]);
    fclose(out);
    return text;
}

const char *values_of(const pith_dataset *set)
{
    static char text[LONGEST];
    static float row[LONGEST];
    FILE *out = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    for (size_t i = 0; i < set->data.rows; i++) {
        pith_data_row(&set->data, i, row);
        for (size_t j = 0; j < set->data.features; j++)
            fprintf(out, "%s%.7g", j ? " " : i ? ";" : "", row[j]);
    }
    fclose(out);
    return text;
}

const char *table_of(const pith_dataset *set)
{
    static char text[2 * LONGEST];
    snprintf(text, sizeof text, "%s=%s", joined(set->columns), values_of(set));
    return text;
}

const char *labels_of(const pith_dataset *set)
{
    static char text[LONGEST];
    FILE *out = fmemopen(text, sizeof text, "w");
    text[0] = '\0';
    for (size_t i = 0; set->data.labels && i < set->data.rows; i++) {
        int32_t label = set->data.labels[i];
        fprintf(out, "%s%s:%d", i ? "," : "", label < 0 ? "" : set->classes.text[label], label);
    }
    fclose(out);
    return text;
}

pith_model *model_of(const pith_dataset *set, bool conditional)
{
    pith_config config;
    uint32_t features = (uint32_t)set->data.features;
    if (set->shape.width)
        pith_config_init(&config, features);
    else
        pith_config_init_table(&config, features, set->data.rows);
    config.hidden = (pith_layers){1, {2}};
    config.latent = 2;
    config.shape = set->shape;
    config.window = set->window;
    config.classes = conditional ? (uint32_t)set->classes.count : 0;
    pith_options options = {.threads = 1};
    void *bytes;
    size_t size;
    pith_destroy(model);
    MUST(pith_create(&config, &options, &model, &error));
    MUST(pith_dataset_annotate(set, model, &error));
    MUST(pith_save_memory(model, &bytes, &size, &error));
    pith_destroy(model);
    MUST(pith_load_memory(bytes, size, &options, &model, &error));
    free(bytes);
    return model;
}
