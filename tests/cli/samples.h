/* Small seeded data sets, written to the scratch folder. */
#ifndef PITH_TESTS_CLI_SAMPLES_H
#define PITH_TESTS_CLI_SAMPLES_H

#include <stddef.h>

/* Columns time, temperature, pressure, flow, power. All four readings follow one hidden load, and
 * temperature is near 300 + 10 * load, pressure near 5 + load, flow near 40 - 4 * load and power
 * near 100 + 20 * load. With `fault_every` above 0 there is also a column `label`, which is 1 in
 * every such row, where pressure disagrees with the rest. */
void write_sensors(const char *path, size_t rows, unsigned short seed, size_t fault_every);

/* An MNIST-style folder of 8x8 images. Class 0 has a bright top half, class 1 a bright bottom half,
 * and class 2 a bright left half; the classes come in turn. */
enum { TRAIN_IMAGES = 300, TEST_IMAGES = 120 };
void write_images(const char *folder);

/* Flags for a model that learns those images at once. */
#define SMALL_MODEL "--hidden 24 --latent 3 --batch-size 32 --lr 0.01"

#endif
