/* Trains a model, then prints what each call that needs an optional part of the core answers. */
#include <pith/pith.h>
#include <stdio.h>
#include <stdlib.h>

static pith_error error;

static void show(const char *call, pith_status status)
{
    printf("%s: %s\n", call,
           status == PITH_OK            ? "works"
           : status == PITH_UNSUPPORTED ? error.message
                                        : "fails");
}

int main(void)
{
    enum { ROWS = 256, FEATURES = 784 };
    static const uint8_t pixels[ROWS][FEATURES] = {{255}, {0, 128}};
    const pith_data data = {.values = pixels, .type = PITH_U8, .rows = ROWS, .features = FEATURES};
    pith_config config;
    pith_config_init(&config, FEATURES);
    pith_model *model, *copy;
    if (pith_create(&config, &(pith_options){.threads = 2}, &model, &error))
        return EXIT_FAILURE;
    show("train", pith_train_step(model, &data, NULL, &error));

    void *bytes;
    size_t size;
    show("set_note", pith_set_note(model, "key", "text", &error));
    show("save_memory", pith_save_memory(model, &bytes, &size, &error));
    show("load_memory", pith_load_memory(bytes, size, NULL, &copy, &error));
    pith_destroy(copy);
    show("save", pith_save(model, "optional.safetensors", &error));
    show("load", pith_load("optional.safetensors", NULL, &copy, &error));
    pith_destroy(copy);
    free(bytes);
    pith_destroy(model);
    return EXIT_SUCCESS;
}
