/* Trains a VAE inside a static buffer, on 8x8 pictures of one bar, and draws a new picture. */
#include <pith/pith.h>
#include <stdio.h>

enum { SIDE = 8, PIXELS = SIDE * SIDE, ROWS = 512 };
static unsigned char arena[1 << 20];
static uint8_t pictures[ROWS][PIXELS];

int main(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int y = 0; y < SIDE; y++)
            pictures[row][y * SIDE + row % SIDE] = 255;
    pith_data data = {.values = pictures, .type = PITH_U8, .rows = ROWS, .features = PIXELS};

    pith_config config;
    pith_config_init(&config, PIXELS);
    config.hidden.width[0] = 32;
    config.latent = 2;
    config.batch_size = 32;
    config.lr = 0.01;
    pith_options options = {.threads = 1, .arena = arena, .arena_bytes = sizeof arena};

    pith_model *model = NULL;
    pith_evaluation result;
    float sample[PIXELS];
    pith_error error;
    if (pith_create(&config, &options, &model, &error) ||
        pith_fit(model, &data, NULL, NULL, NULL, &error) ||
        pith_evaluate(model, &data, 0, 1, &result, &error) ||
        pith_sample(model, 1, NULL, 1, sample, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("loss %.1f nats a picture\n", result.loss);
    for (int i = 0; i < PIXELS; i++)
        printf("%c%s", sample[i] > 127 ? '#' : '.', i % SIDE == SIDE - 1 ? "\n" : "");
    pith_destroy(model);
    return 0;
}
