#include "layers/tiles.h"

#include <string.h>

_Static_assert(PITH_WINDOW *PITH_WINDOW % PITH_LINE == 0, "a patch must need no padding");

bool pith_next_tile(pith_tile *t, span images)
{
    const size_t pixels = t->tiling->pixels, end = images.first + images.count;
    if (t->pixels.count == 0 || pith_tile_ends_images(t)) {
        const size_t first = t->pixels.count ? t->images.first + t->images.count : images.first;
        t->images = (span){first, min_size(max_size(PITH_TILE / pixels, 1), end - first)};
        t->pixels = (span){0, 0};
    }
    const size_t done = t->pixels.first + t->pixels.count, left = pixels - done;
    t->pixels = (span){done, div_up(left, div_up(left, PITH_TILE))};
    return t->images.count > 0;
}

static pith_patches patches_of(const pith_tile *t, size_t index, float *fine)
{
    const pith_tiling *g = t->tiling;
    return (pith_patches){fine + (t->images.first + index) * g->fine.stride,
                          g->image.width,
                          g->image.height,
                          g->image.channels,
                          t->pixels.first,
                          t->pixels.count,
                          t->patches + index * t->pixels.count * g->patch_stride,
                          g->patch_stride};
}

void pith_gather_tile(const pith_tile *t, float *fine)
{
    for (size_t i = 0; i < t->images.count; i++) {
        const pith_patches patches = patches_of(t, i, fine);
        t->kernels->gather_patches(&patches);
    }
}

void pith_scatter_tile(const pith_tile *t, float *fine, const float *line)
{
    const size_t width = (size_t)t->tiling->image.width * t->tiling->image.channels;
    for (size_t i = 0; i < t->images.count; i++) {
        const pith_patches patches = patches_of(t, i, fine);
        if (t->pixels.first == 0 && !line)
            memset(patches.image, 0, patches.height * width * sizeof *line);
        for (size_t y = 0; t->pixels.first == 0 && line && y < patches.height; y++)
            memcpy(patches.image + y * width, line, width * sizeof *line);
        t->kernels->scatter_patches(&patches);
    }
}

static float *pixels_of(const pith_tile *t, size_t index, float *coarse)
{
    const pith_tiling *g = t->tiling;
    return coarse + (t->images.first + index) * g->coarse.stride + t->pixels.first * g->channels;
}

float *pith_load_tile(const pith_tile *t, float *coarse, float *copy)
{
    const size_t floats = t->pixels.count * t->tiling->channels;
    if (t->images.count == 1)
        return pixels_of(t, 0, coarse);
    for (size_t i = 0; i < t->images.count; i++)
        memcpy(copy + i * floats, pixels_of(t, i, coarse), floats * sizeof *copy);
    return copy;
}

float *pith_tile_target(const pith_tile *t, float *coarse, size_t stride, float *spare)
{
    return t->images.count == 1 && stride == t->tiling->channels ? pixels_of(t, 0, coarse) : spare;
}

void pith_store_tile(const pith_tile *t, float *coarse, size_t stride, const float *results)
{
    if (results == pixels_of(t, 0, coarse))
        return;
    const size_t channels = t->tiling->channels;
    const size_t run = stride == channels ? t->pixels.count : 1; /* pixels without a gap */
    for (size_t i = 0; i < t->images.count; i++) {
        for (size_t pixel = 0; pixel < t->pixels.count; pixel += run, results += run * stride)
            memcpy(pixels_of(t, i, coarse) + pixel * channels, results,
                   run * channels * sizeof *results);
    }
}
