/* The pixels before one pixel of an image, which is [height][width][channels]. */
#ifndef PITH_AUTOREGRESSIVE_WINDOW_H
#define PITH_AUTOREGRESSIVE_WINDOW_H

#include "base/sizes.h"

#include <string.h>

/* A square that goes `reach` pixels from its centre in each direction, line by line, and ends just
 * before the centre. Pixels outside the image count as zeros. */
typedef struct pith_window {
    size_t width, height, channels; /* of the image */
    size_t reach;
} pith_window;

typedef struct pith_point {
    uint32_t x, y;
} pith_point;

static inline size_t pith_window_floats(const pith_window *w)
{
    return 2 * w->reach * (w->reach + 1) * w->channels;
}

/* For a few floats, where a call to memcpy would cost more than the copy. */
static inline void pith_copy_run(float *to, const float *from, size_t count)
{
    if (count >= 4) {
        for (size_t i = 0; i + 4 < count; i += 4) {
            memcpy(to + i, from + i, sizeof(float[4]));
            __asm__("" : "+r"(i)); /* or the compiler makes that call of this loop */
        }
        memcpy(to + count - 4, from + count - 4, sizeof(float[4]));
    } else if (count > 0) {
        to[0] = from[0];
        to[count / 2] = from[count / 2];
        to[count - 1] = from[count - 1];
    }
}

/* Writes the windows at[count] to the rows of windows[count][stride]. */
void pith_gather_windows(const pith_window *w, const float *image, const pith_point *at,
                         size_t count, float *windows, size_t stride);

/* Sets reached[height][width] to 1 for each pixel whose window holds the one `at`. */
void pith_mark_reached(const pith_window *w, pith_point at, uint8_t *reached);

/* Writes reached[height][width]: 1 where the window holds anything but zeros, else 0. */
void pith_find_reached(const pith_window *w, const float *image, uint8_t *reached);

#endif
