/* Between an image and the patches under a convolution's window. */

SPECIALISED void move_run(float *pixels, float *taps, size_t count, bool to_image)
{
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        if (to_image)
            vec_add_to(pixels + i, vec_load(taps + i), LANES);
        else
            vec_store(taps + i, vec_load(pixels + i));
    }
    /* Neighbouring windows overlap, and a masked store would stall the next one's load. */
    for (; to_image && i < count; i++)
        pixels[i] += taps[i];
    if (i < count)
        vec_store_part(taps + i, vec_load_part(pixels + i, count - i), count - i);
}

SPECIALISED void move_patches(const pith_patches *job, bool to_image)
{
    const pith_patches p = *job;
    const size_t across = p.width / 2, line = PITH_WINDOW * p.channels;
    size_t y = p.first / across, x = p.first % across;
    for (float *patch = p.patches; patch < p.patches + p.count * p.stride; patch += p.stride) {
        /* The taps that fall inside the image. */
        size_t top = y == 0, bottom = min_size(PITH_WINDOW, p.height + 1 - 2 * y);
        size_t left = x == 0, right = min_size(PITH_WINDOW, p.width + 1 - 2 * x);
        if (!to_image && (top || left || bottom < PITH_WINDOW || right < PITH_WINDOW)) {
            FOR_VECTORS (i, remaining, PITH_WINDOW * line)
                vec_put(patch + i, vec_set(0), remaining);
        }
        for (size_t tap = top; tap < bottom; tap++)
            move_run(p.image + ((2 * y + tap - 1) * p.width + 2 * x + left - 1) * p.channels,
                     patch + tap * line + left * p.channels, (right - left) * p.channels, to_image);
        if (++x == across) {
            x = 0;
            y++;
        }
    }
}

static void gather_patches(const pith_patches *patches) { move_patches(patches, false); }
static void scatter_patches(const pith_patches *patches) { move_patches(patches, true); }
