/* Writes the fuzzers' first inputs to the folders idx, npy, csv and model. */
#include "support.h"

#include "file/safetensors.h"

#include <zlib.h>

static FILE *create(const char *folder, size_t number)
{
    char path[32];
    snprintf(path, sizeof path, "%s/seed%zu", folder, number);
    FILE *file = fopen(path, "wb");
    REQUIRE(file);
    return file;
}

static void write_arrays(void)
{
    static const char *const headers[] = {"'<f4','fortran_order':False,'shape':(3,2)",
                                          "'>i2','fortran_order':True,'shape':(2,2,3)",
                                          "'|u1','fortran_order':False,'shape':(1,3,1,5)",
                                          "'<i8','fortran_order':False,'shape':(3,)"};
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        FILE *file = create("npy", i);
        fprintf(file, "\x93NUMPY\1%c@%c{'descr':%-53s}\n%.64s", 0, 0, headers[i], example_table);
        fclose(file);
    }
    uint8_t idx[20] = {0, 0, 8, 3, 0, 0, 0, 2, 0, 0, 0, 1, 0, 0, 0, 2, 1, 2, 3, 4};
    FILE *file = create("idx", 0);
    fwrite(idx, 1, sizeof idx, file);
    fclose(file);
    gzFile packed = gzopen("idx/seed1", "wb0");
    REQUIRE(gzwrite(packed, idx, sizeof idx) && gzclose(packed) == Z_OK);
}

static void write_tables(void)
{
    const char *const tables[] = {
        example_table,
        mixed_table,
        "1 2 3\n4 5 6\n",
        "# a\tb\n$5\t2 kg\n",
        "0,1,2\n7,0,255\n",
        "Title\r\n\r\n;a;b;note\r\n;(m);(s);\r\n0;1.234,5;2;\"x\n\"\"y\"\r\nTotal;1;2;\r\n"};
    for (size_t i = 0; i < 8 * COUNT_OF(tables); i++) {
        FILE *file = create("csv", i);
        fprintf(file, "%c%s", (int)(i % 8), tables[i / 8]);
        fclose(file);
    }
}

/* The weights alone, as PyTorch saves them. */
static void write_state_dict(const pith_model *model, size_t number)
{
    pith_container container = {.tensors = json_object(), .metadata = json_object()};
    pith_tensor_info info;
    for (size_t i = 0; pith_tensor_at(model, i, &info); i++)
        REQUIRE(pith_container_add(&container, info.name, &info));
    FILE *file = create("model", number);
    size_t size;
    unsigned char *header = pith_container_header(&container, &size);
    REQUIRE(header && fwrite(header, 1, size, file) == size);
    free(header);
    for (size_t i = 0; i < container.data_bytes; i++)
        fputc('<', file);
    fclose(file);
    pith_container_close(&container);
}

static void write_models(void)
{
    pith_dataset *set;
    pith_config configs[4];
    REQUIRE(pith_dataset_open_memory(example_table, strlen(example_table), NULL, &set, NULL) ==
            PITH_OK);
    pith_config_init(&configs[0], 2);
    for (size_t i = 1; i < COUNT_OF(configs); i++)
        pith_config_init_table(&configs[i], 2, set->data.rows);
    configs[2].classes = configs[2].patience = 2;
    configs[2].validation = 0.4;
    configs[3].model = PITH_AE;
    configs[3].beta = 1;
    for (size_t i = 0; i < COUNT_OF(configs); i++) {
        char path[32];
        pith_model *model = small_model(set, configs[i]);
        if (i == 0)
            write_state_dict(model, COUNT_OF(configs));
        else
            REQUIRE(pith_fit(model, &set->data, NULL, NULL, NULL, NULL) == PITH_OK);
        if (i == 1)
            REQUIRE(pith_calibrate(model, &set->data, 0.2, NULL) == PITH_OK);
        snprintf(path, sizeof path, "model/seed%zu", i);
        REQUIRE(pith_save(model, path, NULL) == PITH_OK);
        pith_destroy(model);
    }
    pith_dataset_close(set);
    pith_model *mixed = mixed_model();
    REQUIRE(pith_save(mixed, "model/mixed", NULL) == PITH_OK);
    pith_destroy(mixed);
}

int main(void)
{
    write_arrays();
    write_tables();
    write_models();
    return 0;
}
