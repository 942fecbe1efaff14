/* Between an image and the patches under a convolution's window. One line of a window's taps is one
 * run of the image's memory. */

SPECIALISED void move_floats(float *restrict pixels, float *restrict taps, bool to_image,
                             size_t count)
{
    UNROLL
    for (size_t i = 0; i < count; i++) {
        if (to_image)
            pixels[i] += taps[i];
        else
            taps[i] = pixels[i];
    }
}

/* One line of taps of each of `windows` windows that lie wholly inside the image. */
SPECIALISED void move_whole_lines(const pith_patches *p, float *pixels, float *taps, size_t windows,
                                  bool to_image)
{
    const size_t line = PITH_WINDOW * p->channels, step = 2 * p->channels;
    const size_t vectors = LANES < PITH_WINDOW ? 0 : line / LANES * LANES;
    for (size_t w = 0; vectors && w < windows; w++) {
        for (size_t i = 0; i < vectors; i += LANES) {
            float *pixel = pixels + w * step + i, *tap = taps + w * p->stride + i;
            vec_store(to_image ? pixel : tap,
                      to_image ? vec_add(vec_load(pixel), vec_load(tap)) : vec_load(pixel));
        }
    }
    /* Neighbours overlap by half, and a load stalls on half of a store: take every second one. */
    for (size_t i = vectors; i < line; i += PITH_WINDOW) {
        for (size_t parity = 0; parity < 2; parity++) {
            for (size_t w = parity; w < windows; w += 2)
                move_floats(pixels + w * step + i, taps + w * p->stride + i, to_image, PITH_WINDOW);
        }
    }
}

/* The same for window x, which hangs over an edge. `pixels` is the image's whole line, or NULL if
 * that too is outside. */
SPECIALISED void move_cut_line(const pith_patches *p, float *pixels, float *taps, size_t x,
                               bool to_image)
{
    for (size_t tap = 0; tap < PITH_WINDOW; tap++, taps += p->channels) {
        size_t column = 2 * x + tap - 1; /* wraps at the left edge */
        if (!pixels || column >= p->width) {
            for (size_t i = 0; !to_image && i < p->channels; i += LANES)
                vec_put(taps + i, vec_set(0), p->channels - i);
            continue;
        }
        float *pixel = pixels + column * p->channels;
        FOR_VECTORS (i, left, p->channels) {
            if (left == 1)
                move_floats(pixel + i, taps + i, to_image, 1);
            else if (to_image)
                vec_add_to(pixel + i, vec_get(taps + i, left), left);
            else
                vec_put(taps + i, vec_get(pixel + i, left), left);
        }
    }
}

SPECIALISED void move_patches(const pith_patches *job, bool to_image)
{
    const pith_patches p = *job;
    const size_t across = p.width / 2, whole_end = (p.width - 1) / 2;
    for (size_t done = 0, windows; done < p.count; done += windows) {
        const size_t y = (p.first + done) / across, first = (p.first + done) % across;
        windows = min_size(across - first, p.count - done);
        for (size_t tap = 0; tap < PITH_WINDOW; tap++) {
            const size_t row = 2 * y + tap - 1, end = first + windows; /* wraps at the top */
            float *pixels = row < p.height ? p.image + row * p.width * p.channels : NULL;
            float *taps = p.patches + done * p.stride + tap * PITH_WINDOW * p.channels;
            for (size_t x = first, moved; x < end; x += moved, taps += moved * p.stride) {
                bool whole = pixels && x > 0 && x < whole_end;
                moved = whole ? min_size(end, whole_end) - x : 1;
                if (whole)
                    move_whole_lines(&p, pixels + (2 * x - 1) * p.channels, taps, moved, to_image);
                else
                    move_cut_line(&p, pixels, taps, x, to_image);
            }
        }
    }
}

static void gather_patches(const pith_patches *patches) { move_patches(patches, false); }
static void scatter_patches(const pith_patches *patches) { move_patches(patches, true); }
