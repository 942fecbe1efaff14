#include "autoregressive/window.h"

void pith_gather_windows(const pith_window *window, const float *image, const pith_point *at,
                         size_t count, float *windows, size_t stride)
{
    const pith_window w = *window;
    const size_t line = w.width * w.channels, half = w.reach * w.channels;
    const size_t side = 2 * half + w.channels, centre = w.reach * side + half;
    for (size_t i = 0; i < count; i++, windows += stride) {
        /* The part that lies in the image, in lines and in floats. */
        const size_t x = at[i].x * w.channels, up = min_size(w.reach, at[i].y);
        const size_t left = min_size(half, x), across = left + min_size(side - half, line - x);
        if (up < w.reach || across < side)
            memset(windows, 0, centre * sizeof *windows);
        const float *from = image + at[i].y * line + x - left;
        float *to = windows + centre - left;
        pith_copy_run(to, from, left);
        for (size_t y = 1; y <= up; y++)
            pith_copy_run(to - y * side, from - y * line, across);
    }
}

/* What the pixels of one line from `first` up to `end` reach. */
static void mark_run(const pith_window *w, size_t y, size_t first, size_t end, uint8_t *reached)
{
    const size_t left = first - min_size(w->reach, first),
                 right = min_size(end + w->reach, w->width);
    memset(reached + y * w->width + first + 1, 1, right - first - 1);
    for (size_t line = y + 1; line < min_size(y + 1 + w->reach, w->height); line++)
        memset(reached + line * w->width + left, 1, right - left);
}

void pith_mark_reached(const pith_window *w, pith_point at, uint8_t *reached)
{
    mark_run(w, at.y, at.x, at.x + 1, reached);
}

void pith_find_reached(const pith_window *w, const float *image, uint8_t *reached)
{
    const size_t line = w->width * w->channels;
    memset(reached, 0, w->width * w->height);
    for (size_t y = 0; y < w->height; y++, image += line) {
        for (size_t i = 0; i < line; i++) {
            const size_t first = i;
            while (i < line && image[i] != 0)
                i++;
            if (i > first)
                mark_run(w, y, first / w->channels, div_up(i, w->channels), reached);
        }
    }
}
