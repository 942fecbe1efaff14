#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

const char example_table[] = "time,a,b,label\n10:00,1.5,2,x\n10:01,,4,y\n10:02,5,-6e1,x\n"
                             "10:03,0,1,x\n10:04,2,7,y\n10:05,3,3,x\n";

const char mixed_table[] = "a,w,n\n1.5,up,0\n,down,1\n5,up,0\n0,\"up\",\n2,down,1\n3,,0\n"
                           "4,up,1\n7,down,0\n8,up,1\n9,up,0\n";

void fail(const char *condition)
{
    fprintf(stderr, "not true: %s\n", condition);
    abort();
}

pith_model *small_model(const pith_dataset *set, pith_config config)
{
    pith_model *model;
    config.hidden = (pith_layers){1, {2}};
    config.latent = 1;
    config.batch_size = 2;
    config.epochs = 2;
    config.window = set->window;
    REQUIRE(pith_create(&config, &(pith_options){.isa = PITH_ISA_SCALAR, .threads = 1}, &model,
                        NULL) == PITH_OK);
    REQUIRE(pith_dataset_annotate(set, model, NULL) == PITH_OK);
    return model;
}

pith_model *mixed_model(void)
{
    pith_dataset *set;
    pith_config config;
    REQUIRE(pith_dataset_open_memory(mixed_table, strlen(mixed_table), NULL, &set, NULL) ==
            PITH_OK);
    REQUIRE(pith_config_for_data(&config, &set->data, NULL, false, NULL, NULL, 0, NULL) == PITH_OK);
    config.imputer_width = config.centres = 2;
    pith_model *model = small_model(set, config);
    REQUIRE(pith_fit(model, &set->data, NULL, NULL, NULL, NULL) == PITH_OK);
    pith_dataset_close(set);
    return model;
}

static size_t total_length(pith_names names)
{
    size_t total = 0;
    for (size_t i = 0; i < names.count; i++)
        total += strlen(names.text[i]);
    return total;
}

void inspect(const pith_dataset *set)
{
    const pith_data *data = &set->data;
    pith_shape shape = set->shape;
    REQUIRE(data->features == (shape.width ? (size_t)shape.width * shape.height * shape.channels
                                           : set->columns.count * set->window));
    volatile size_t length = total_length(set->columns) + total_length(set->classes) +
                             total_length(set->carried) + total_length(set->notices);
    float *values = calloc(data->features, sizeof *values);
    for (size_t row = 0; row < data->rows; row++) {
        pith_data_row(data, row, values);
        for (size_t i = 0; i < set->carried.count; i++)
            length += strlen(pith_dataset_text(set, row, i));
        REQUIRE(pith_dataset_line(set, row) > (row ? pith_dataset_line(set, row - 1) : 0));
        REQUIRE(!data->labels || (data->labels[row] >= PITH_NO_LABEL &&
                                  data->labels[row] < (int32_t)set->classes.count));
    }
    (void)length;
    free(values);
}

static void inspect_outcome(pith_status status, pith_dataset *set, const pith_error *error)
{
    if (status == PITH_OK)
        inspect(set);
    else
        REQUIRE(!set && *error->message && status != PITH_NO_MEMORY);
    pith_dataset_close(set);
}

void read_and_inspect(const void *bytes, size_t size, const pith_read_options *options)
{
    pith_dataset *set;
    pith_error error = {""};
    pith_status status = pith_dataset_open_memory(bytes, size, options, &set, &error);
    inspect_outcome(status, set, &error);
}

const char *as_file(const void *bytes, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    REQUIRE(ftruncate(file, 0) == 0 && pwrite(file, bytes, size, 0) == (ssize_t)size);
    return path;
}

void fuzz_array(const uint8_t *bytes, size_t size)
{
    const char *path = as_file(bytes, size);
    const pith_read_options choices[] = {{.limit = 2},
                                         {.window = 2},
                                         {.size = {3, 2, 0}},
                                         {.shape = {2, 1, 0}, .size = {1, 2, 1}},
                                         {.labels = path}};
    read_and_inspect(bytes, size, NULL);
    pith_dataset *set;
    pith_error error = {""};
    pith_status status = pith_dataset_open(path, &choices[size % COUNT_OF(choices)], &set, &error);
    inspect_outcome(status, set, &error);
}
