/* Chooses the pixels of many images in turn. A tile is the same pixel of each image, so the network
 * runs once for each pixel, as in a forward pass. */
#include "autoregressive/pixels.h"
#include "graph/share.h"

typedef struct sweeping {
    const pith_pixel_node *self;
    const pith_pass *pass;
    span rows;
    pith_pixel_tile tile;
    uint16_t places[PITH_PIXEL_TILE]; /* of the tile's rows among `rows` */
} sweeping;

static uint8_t *reached_of(const sweeping *s, size_t row)
{
    return s->self->reached + row * s->self->window.width * s->self->window.height;
}

static void run_network(sweeping *s, pith_point at, size_t pixel)
{
    const pith_pixel_node *self = s->self;
    const size_t hints = self->net.hints.depth;
    pith_pixel_tile *t = &s->tile;
    const size_t pixels = self->window.width * self->window.height;
    const uint8_t *reached = reached_of(s, s->rows.first) + pixel;
    size_t places = 0;
    for (size_t i = 0, count = s->rows.count; i < count; i++) {
        s->places[places] = (uint16_t)i;
        places += reached[i * pixels];
    }
    t->rows = places;
    if (t->rows == 0)
        return;
    for (size_t i = 0; i < t->rows; i++) {
        const size_t row = s->rows.first + s->places[i];
        pith_gather_windows(&self->window, pith_values_at(&self->node.in[PITH_PRECEDING], row), &at,
                            1, t->windows + i * t->window_stride, 0);
        pith_copy_run(t->hints + i * hints,
                      pith_values_at(&self->node.in[PITH_DECODED], row) + pixel * hints, hints);
    }
    pith_see_windows(&self->net, t);
    pith_see_hints(&self->net, t);
    pith_find_outputs(&self->net, t);
}

static void choose_channel(const sweeping *s, pith_point at, size_t pixel, size_t channel)
{
    const pith_node *node = &s->self->node;
    const pith_matrix *mixing = &s->self->net.mixing;
    const size_t first = pixel * s->self->net.channels, count = s->rows.count;
    float outputs[PITH_PIXEL_TILE];
    const size_t hints = s->self->net.hints.depth, stride = node->in[PITH_DECODED].stride;
    const float *own =
        pith_values_at(&node->in[PITH_DECODED], s->rows.first) + pixel * hints + channel;
    for (size_t i = 0; i < count; i++, own += stride) {
        outputs[i] = *own;
        __builtin_prefetch(own +
                           max_size(hints, PITH_LINE)); /* no core follows so many rows by itself */
    }
    for (size_t earlier = 0; earlier < channel; earlier++) {
        const float weight = mixing->trained.weights[pith_element(mixing, earlier, channel)];
        for (size_t i = 0; i < count; i++)
            outputs[i] += weight * pith_values_at(&node->in[PITH_PRECEDING],
                                                  s->rows.first + i)[first + earlier];
    }
    for (size_t i = 0; i < s->tile.rows; i++)
        outputs[s->places[i]] += s->tile.columns[channel * PITH_PIXEL_TILE + i];
    pith_choose_values(s->pass, s->rows, first + channel, outputs);
    for (size_t i = 0; i < count; i++) {
        if (outputs[i] != 0)
            pith_mark_reached(&s->self->window, at, reached_of(s, s->rows.first + i));
    }
}

static void sweep_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    const pith_pixel_node *self = context;
    const pith_window *w = &self->window;
    sweeping s = {.self = self, .pass = pass};
    pith_lay_out_pixel_tile(pass->kernels, &self->net, false,
                            self->tiles + worker * self->tile_floats, &s.tile);
    memset(reached_of(&s, rows.first), 0, rows.count * w->width * w->height);
    for (size_t done = 0; done < rows.count; done += PITH_PIXEL_TILE) {
        s.rows = (span){rows.first + done, min_size(PITH_PIXEL_TILE, rows.count - done)};
        for (uint32_t y = 0, pixel = 0; y < w->height; y++) {
            for (uint32_t x = 0; x < w->width; x++, pixel++) {
                run_network(&s, (pith_point){x, y}, pixel);
                for (size_t channel = 0; channel < w->channels; channel++)
                    choose_channel(&s, (pith_point){x, y}, pixel, channel);
            }
        }
    }
}

void pith_sweep_pixels(pith_node *node, pith_pass *pass)
{
    pith_share_out(pass, pass->rows, 1, ((pith_pixel_node *)node)->image_cost, sweep_rows, node);
}
