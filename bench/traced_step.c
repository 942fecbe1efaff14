/* Training steps for bench/boards.py to trace. The last lies between two calls of `mark`.
 *
 *     bench_traced_step MODEL ISA STEPS < PIXELS    PIXELS: a batch of bytes for each step */
#include "pith/pith.h"

#include <stdio.h>
#include <stdlib.h>

void mark(void);
__attribute__((noinline)) void mark(void) { __asm__ volatile(""); }

static pith_error error;

static void check(bool fine)
{
    if (!fine) {
        fprintf(stderr, "%s\n",
                *error.message ? error.message : "see bench/traced_step.c for usage");
        exit(EXIT_FAILURE);
    }
}

int main(int argc, char **argv)
{
    pith_options options = {.threads = 1};
    pith_model *model;
    check(argc == 4 && pith_isa_parse(argv[2], &options.isa, &error) == PITH_OK);
    check(pith_load(argv[1], &options, &model, &error) == PITH_OK);
    const pith_config *config = pith_get_config(model);
    uint8_t *pixels = calloc(config->batch_size, config->features);
    const pith_data batch = {.values = pixels,
                             .type = PITH_U8,
                             .rows = config->batch_size,
                             .features = config->features};
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        check(pixels && fread(pixels, batch.features, batch.rows, stdin) == batch.rows);
        if (left == 1)
            mark();
        check(pith_train_step(model, &batch, NULL, &error) == PITH_OK);
    }
    mark();
    free(pixels);
    pith_destroy(model);
    return EXIT_SUCCESS;
}
