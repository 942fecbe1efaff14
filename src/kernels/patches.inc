/* Between an image and the patches under a convolution's window. The left halves of a line's
 * windows lie side by side in the image, and so do the right halves. */

/* `count` is a vector, or one or two floats. */
SPECIALISED void move_floats(float *pixels, float *taps, size_t count, bool to_image)
{
    if (count == LANES) {
        if (to_image)
            vec_add_to(pixels, vec_load(taps), LANES);
        else
            vec_store(taps, vec_load(pixels));
    } else if (to_image) {
        float sums[LANES + 1];
        for (size_t i = 0; i < count; i++)
            sums[i] = pixels[i] + taps[i];
        memcpy(pixels, sums, count * sizeof *sums);
    } else {
        memcpy(taps, pixels, count * sizeof *taps);
    }
}

/* `runs` of `length` floats, which follow each other in the image and are `stride` apart in the
 * patches. A masked store would be slow, so the ends go two floats at a time. */
SPECIALISED void move_runs(float *pixels, float *taps, size_t stride, size_t runs, size_t length,
                           bool to_image)
{
    size_t i = length / LANES * LANES;
    for (size_t run = 0; i && run < runs; run++) {
        for (size_t at = 0; at < i; at += LANES)
            move_floats(pixels + run * length + at, taps + run * stride + at, LANES, to_image);
    }
    for (; i + 2 <= length; i += 2) {
        for (size_t run = 0; run < runs; run++)
            move_floats(pixels + run * length + i, taps + run * stride + i, 2, to_image);
    }
    for (size_t run = 0; i < length && run < runs; run++)
        move_floats(pixels + run * length + i, taps + run * stride + i, 1, to_image);
}

static inline void clear_floats(float *taps, size_t count)
{
    if (count == 1)
        *taps = 0;
    else
        memset(taps, 0, count * sizeof *taps);
}

/* One row of taps of some windows of a line, against that row of pixels. */
SPECIALISED void move_row(const pith_patches *p, float *pixels, float *taps, span windows,
                          bool to_image)
{
    const size_t channels = p->channels, half = 2 * channels, last = windows.count - 1;
    /* Whether the first tap of the first window, and the last of the last, lie in the padding. */
    const bool left = windows.first == 0, right = 2 * (windows.first + windows.count) == p->width;
    pixels += windows.first * half;
    if (left) {
        move_runs(pixels, taps + channels, 0, 1, channels, to_image);
        if (!to_image)
            clear_floats(taps, channels);
    }
    if (windows.count > left)
        move_runs(left ? pixels + channels : pixels - channels, taps + left * p->stride, p->stride,
                  windows.count - left, half, to_image);
    move_runs(pixels + channels, taps + half, p->stride, windows.count - right, half, to_image);
    if (right) {
        float *end = taps + last * p->stride + half;
        move_runs(pixels + last * half + channels, end, 0, 1, channels, to_image);
        if (!to_image)
            clear_floats(end + channels, channels);
    }
}

SPECIALISED void move_patches(const pith_patches *job, bool to_image)
{
    const pith_patches p = *job;
    const size_t across = p.width / 2, line = PITH_WINDOW * p.channels;
    size_t y = p.first / across, x = p.first % across;
    for (size_t done = 0; done < p.count; done += across - x, x = 0, y++) {
        const span windows = {x, min_size(across - x, p.count - done)};
        for (size_t tap = 0; tap < PITH_WINDOW; tap++) {
            float *taps = p.patches + done * p.stride + tap * line;
            const size_t row = 2 * y + tap - 1; /* wraps around above the image */
            if (row < p.height) {
                move_row(&p, p.image + row * p.width * p.channels, taps, windows, to_image);
            } else if (!to_image) {
                for (size_t i = 0; i < windows.count; i++)
                    memset(taps + i * p.stride, 0, line * sizeof *taps);
            }
        }
    }
}

static void gather_patches(const pith_patches *patches) { move_patches(patches, false); }
static void scatter_patches(const pith_patches *patches) { move_patches(patches, true); }
