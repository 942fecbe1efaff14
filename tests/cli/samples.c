#include "samples.h"

#include "harness.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

static double normal(unsigned short state[3])
{
    double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

void write_sensors(const char *path, size_t rows, unsigned short seed, size_t fault_every)
{
    unsigned short state[3] = {1, 2, seed};
    FILE *file = fopen(path, "w");
    cr_assert(file);
    fprintf(file, "time,temperature,pressure,flow,power%s\n", fault_every ? ",label" : "");
    for (size_t row = 0; row < rows; row++) {
        double load = normal(state), seen[4];
        for (size_t i = 0; i < 4; i++)
            seen[i] = load + 0.1 * normal(state);
        bool fault = fault_every && row % fault_every == fault_every - 1;
        if (fault)
            seen[1] += load > 0 ? -2 : 2;
        fprintf(file, "2024-05-01 %02zu:%02zu:%02zu,%.3f,%.4f,%.3f,%.2f", row / 3600, row / 60 % 60,
                row % 60, 300 + 10 * seen[0], 5 + seen[1], 40 - 4 * seen[2], 100 + 20 * seen[3]);
        if (fault_every)
            fprintf(file, ",%d", fault);
        fputc('\n', file);
    }
    cr_assert(fclose(file) == 0);
}

static FILE *start_idx(const char *folder, const char *split, const char *kind, int rank, int rows)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s-%s-idx%d-ubyte", folder, split, kind, rank);
    const unsigned char header[] = {0, 0, 8, rank, 0, 0, rows >> 8, rows, 0, 0, 0, 8, 0, 0, 0, 8};
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(header, 4, (size_t)rank + 1, file) == (size_t)rank + 1);
    return file;
}

static void write_split(const char *folder, const char *split, int rows)
{
    unsigned short state[3] = {3, 4, (unsigned short)rows};
    FILE *images = start_idx(folder, split, "images", 3, rows);
    FILE *labels = start_idx(folder, split, "labels", 1, rows);
    for (int row = 0; row < rows; row++) {
        fputc(row % 3, labels);
        for (int pixel = 0; pixel < 64; pixel++) {
            const bool bright[] = {pixel < 32, pixel >= 32, pixel % 8 < 4};
            fputc(bright[row % 3] ? 200 + (int)(nrand48(state) % 56) : 0, images);
        }
    }
    cr_assert(fclose(images) == 0 && fclose(labels) == 0);
}

void write_images(const char *folder)
{
    cr_assert(mkdir(folder, 0700) == 0);
    write_split(folder, "train", TRAIN_IMAGES);
    write_split(folder, "t10k", TEST_IMAGES);
}
