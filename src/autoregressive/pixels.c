/* An autoregressive decoder for images. The decoder gives each pixel some outputs for each
 * channel, called hints. A pixel's prediction is the sum of
 *   - the first of those;
 *   - the shared network's output, from the hints and the window of preceding pixels;
 *   - a linear function of its own earlier channels.
 * The network has nothing to go by where the window is all zeros, and is left out there.
 *
 * The backward pass runs the network again: keeping its units for a whole batch would cost more.
 */
#include "autoregressive/pixels.h"

#include "graph/builder.h"
#include "graph/share.h"

#include <string.h>

enum { GROUPS = 16 }; /* of images, each with its own sum of gradients, whatever the threads */

/* The node's parameters, in their order. Returns how many there are. */
static size_t list_matrices(pith_pixel_network *net, pith_matrix **matrices)
{
    size_t count = 0;
    for (size_t layer = 0; layer < net->depth; layer++) {
        matrices[count++] = &net->weights[layer];
        matrices[count++] = &net->biases[layer];
    }
    matrices[count++] = &net->hints;
    matrices[count++] = &net->output;
    if (net->channels > 1)
        matrices[count++] = &net->mixing;
    return count;
}

/* One image, with all its draws, on one thread. */
typedef struct image_job {
    const pith_pixel_node *self;
    const pith_pixel_network *net;
    const pith_pass *pass;
    size_t row;
    size_t done; /* pixels in its earlier tiles */
    bool backward;
    pith_pixel_tile tile;
    pith_point points[PITH_PIXEL_TILE];
} image_job;

static size_t pixel_at(const image_job *job, size_t i)
{
    return job->points[i].y * job->self->window.width + job->points[i].x;
}

static void see_draw(image_job *job, size_t at)
{
    const float *outputs = pith_values_at(&job->self->node.in[PITH_DECODED], at);
    const size_t hints = job->net->hints.depth;
    for (size_t i = 0; i < job->tile.rows; i++)
        pith_copy_run(job->tile.hints + i * hints, outputs + pixel_at(job, i) * hints, hints);
    pith_see_hints(job->net, &job->tile);
}

static void predict(image_job *job, size_t at)
{
    const size_t channels = job->net->channels;
    float *out = pith_values_at(&job->self->node.out, at);
    pith_find_outputs(job->net, &job->tile);
    for (size_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < job->tile.rows; i++)
            out[pixel_at(job, i) * channels + c] += job->tile.columns[c * PITH_PIXEL_TILE + i];
    }
}

static void keep_slopes(const image_job *job, size_t at)
{
    const pith_pixel_node *self = job->self;
    const size_t hints = job->net->hints.depth, stride = self->transposed[0].panels.padded;
    const float *found = pith_find_slopes(self, &job->tile);
    float *kept = self->slopes + at * self->node.in[PITH_DECODED].stride + job->done * hints;
    for (size_t i = 0; i < job->tile.rows; i++)
        pith_copy_run(kept + i * hints, found + i * stride, hints);
}

static void differentiate(image_job *job, size_t at)
{
    const pith_node *node = &job->self->node;
    const size_t channels = job->net->channels, hints = job->net->hints.depth;
    const float *dy = pith_gradient_at(&node->out, at);
    for (size_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < job->tile.rows; i++)
            job->tile.grad_output[i * channels + c] = dy[pixel_at(job, i) * channels + c];
    }
    pith_back_to_hints(job->net, &job->tile, at == job->row);
    float *dx = pith_gradient_at(&node->in[PITH_DECODED], at);
    for (size_t hint = 0; hint < hints; hint++) {
        for (size_t i = 0; i < job->tile.rows; i++)
            dx[pixel_at(job, i) * hints + hint] += job->tile.columns[hint * PITH_PIXEL_TILE + i];
    }
}

static void run_tile(image_job *job, const float *image)
{
    pith_pixel_tile *tile = &job->tile;
    pith_gather_windows(&job->self->window, image, job->points, tile->rows, tile->windows,
                        tile->window_stride);
    pith_see_windows(job->net, tile);
    for (size_t at = job->row; at < job->pass->rows * job->pass->draws; at += job->pass->rows) {
        see_draw(job, at);
        (job->backward ? differentiate : predict)(job, at);
        if (job->self->slopes && job->pass->backward_follows)
            keep_slopes(job, at);
    }
    if (job->backward)
        pith_back_to_windows(job->net, tile);
    job->done += tile->rows;
    tile->rows = 0;
}

static void run_network(image_job *job, const float *image)
{
    const pith_window *w = &job->self->window;
    uint8_t *reached = job->self->reached + job->row * w->width * w->height;
    job->done = 0;
    if (!job->backward)
        pith_find_reached(w, image, reached);
    for (uint32_t y = 0; y < w->height; y++) {
        for (uint32_t x = 0, rows = (uint32_t)job->tile.rows; x < w->width; x++) {
            job->points[rows] = (pith_point){x, y};
            job->tile.rows = rows += *reached++;
            if (rows == PITH_PIXEL_TILE) {
                run_tile(job, image);
                rows = 0;
            }
        }
    }
    if (job->tile.rows)
        run_tile(job, image);
}

/* The two terms that need no network. */
static void start_prediction(const image_job *job, const float *image, size_t at)
{
    const pith_node *node = &job->self->node;
    const pith_matrix *mixing = &job->net->mixing;
    const size_t channels = job->net->channels, width = node->out.width,
                 hints = job->pass->config->decoder_hints;
    const float *outputs = pith_values_at(&node->in[PITH_DECODED], at);
    float *out = pith_values_at(&node->out, at);
    for (size_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < width; i += channels)
            out[i + c] = outputs[i * hints + c];
        for (size_t earlier = 0; earlier < c; earlier++) {
            const float weight = mixing->trained.weights[pith_element(mixing, earlier, c)];
            for (size_t i = 0; i < width; i += channels)
                out[i + c] += weight * image[i + earlier];
        }
    }
}

static void start_gradient(const image_job *job, const float *image, size_t at)
{
    const pith_node *node = &job->self->node;
    const pith_view *in = &node->in[PITH_DECODED];
    const pith_matrix *mixing = &job->net->mixing;
    const size_t channels = job->net->channels, width = node->out.width,
                 hints = job->pass->config->decoder_hints;
    const float *dy = pith_gradient_at(&node->out, at);
    float *dx = memset(pith_gradient_at(in, at), 0, in->stride * sizeof *dx);
    for (size_t c = 0; c < channels; c++) {
        for (size_t i = 0; i < width; i += channels)
            dx[i * hints + c] = dy[i + c];
        for (size_t earlier = 0; mixing->gradient && earlier < c; earlier++) {
            float sum = 0;
            for (size_t i = 0; i < width; i += channels)
                sum += dy[i + c] * image[i + earlier];
            mixing->gradient[pith_element(mixing, earlier, c)] += sum;
        }
    }
}

static void run_images(const pith_pixel_node *self, const pith_pixel_network *net,
                       const pith_pass *pass, span rows, unsigned worker, bool backward)
{
    image_job job = {self, net, pass, .backward = backward};
    pith_lay_out_pixel_tile(pass->kernels, net, backward || self->slopes,
                            self->tiles + worker * self->tile_floats, &job.tile);
    for (job.row = rows.first; job.row < rows.first + rows.count; job.row++) {
        const float *image = pith_values_at(&self->node.in[PITH_PRECEDING], job.row);
        for (size_t at = job.row; at < pass->rows * pass->draws; at += pass->rows)
            (backward ? start_gradient : start_prediction)(&job, image, at);
        run_network(&job, image);
    }
}

static void forward_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    const pith_pixel_node *self = context;
    run_images(self, &self->net, pass, rows, worker, false);
}

static void forward(pith_node *node, pith_pass *pass)
{
    const pith_pixel_node *self = (pith_pixel_node *)node;
    if (self->slopes && pass->backward_follows)
        pith_start_slopes(self, pass->kernels);
    pith_share_out(pass, pass->rows, 1, mul_sizes(self->image_cost, pass->draws), forward_rows,
                   node);
}

static void backward_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    const pith_pixel_node *self = context;
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        pith_pixel_network net = self->net;
        pith_matrix *matrices[PITH_MAX_OP_PARAMETERS];
        float *sums =
            memset(self->sums + group * self->sum_floats, 0, self->sum_floats * sizeof *sums);
        for (size_t i = 0, count = list_matrices(&net, matrices); self->sum_floats && i < count;
             i++) {
            matrices[i]->gradient = sums;
            sums += pith_matrix_floats(matrices[i]);
        }
        run_images(self, &net, pass, even_part(pass->rows, GROUPS, group), worker, true);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_pixel_node *self = (pith_pixel_node *)node;
    if (self->slopes) {
        pith_apply_slopes(self, pass);
        return;
    }
    const size_t groups = min_size(pass->rows, GROUPS);
    pith_share_out(pass, groups, 1,
                   mul_sizes(self->image_cost, 3 * pass->draws * (pass->rows / groups)),
                   backward_groups, self);
    pith_matrix *matrices[PITH_MAX_OP_PARAMETERS];
    const size_t count = list_matrices(&self->net, matrices);
    for (size_t group = 0; self->sum_floats && group < groups; group++) {
        const float *sums = self->sums + group * self->sum_floats;
        for (size_t i = 0; i < count; sums += pith_matrix_floats(matrices[i++]))
            pass->kernels->add_scaled(sums, 1, matrices[i]->gradient,
                                      pith_matrix_floats(matrices[i]));
    }
}

static size_t image_cost(const pith_config *c, const pith_window *w)
{
    const size_t inputs = pith_window_floats(w) + (c->decoder_hints + 1) * w->channels +
                          (size_t)(c->decoder_depth - 1) * c->decoder_width;
    return mul_sizes(mul_sizes(w->width * w->height, inputs), c->decoder_width);
}

static pith_window window_of(const pith_config *c)
{
    return (pith_window){c->shape.width, c->shape.height, c->shape.channels, c->decoder_reach};
}

static void prepare(pith_node *node, pith_builder *b)
{
    pith_pixel_node *self = (pith_pixel_node *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const pith_window *w = &self->window;
    self->window = window_of(b->config);
    self->image_cost = image_cost(b->config, w);
    self->net.depth = b->config->decoder_depth;
    self->net.channels = w->channels;
    self->net.trains = node->updates[0] != PITH_UPDATE_FROZEN;
    pith_matrix *matrices[PITH_MAX_OP_PARAMETERS];
    for (size_t i = 0, count = list_matrices(&self->net, matrices); i < count; i++) {
        *matrices[i] = pith_node_matrix(b, i);
        if (self->net.trains)
            self->sum_floats = add_sizes(self->sum_floats, pith_matrix_floats(matrices[i]));
    }
    pith_pixel_tile tile;
    self->tile_floats = pith_lay_out_pixel_tile(
        b->kernels, &self->net, node->lowered.backward_in != PITH_NONE, NULL, &tile);
    self->tiles = pith_borrow(b, "tiles", self->tile_floats, b->threads * sizeof(float), both);
    self->reached = pith_borrow(b, "reached", b->context.most_rows, w->width * w->height, both);
    if (!self->net.trains && w->channels == 1 && node->lowered.backward_in != PITH_NONE)
        pith_prepare_slopes(self, b);
    self->sums = pith_borrow(b, "sums", self->sum_floats, GROUPS * sizeof(float), PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "pixel_network",
                                  .node_bytes = sizeof(pith_pixel_node),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .sweep = pith_sweep_pixels,
                                  .backward_reads_inputs = true};

static bool is_earlier(const pith_config *config, size_t source, size_t channel)
{
    (void)config;
    return source < channel;
}

/* A matrix that is stored, like a dense layer's, as [width][depth]. */
static pith_id add_linear(pith_draft *d, const char *part, size_t depth, size_t width,
                          size_t fan_in)
{
    const pith_id id = pith_add_parameter(d, part, depth, width);
    pith_add_tensor(d, "pixels", part, pith_linear_tensor(d, id, (span){0, width}, fan_in));
    return id;
}

pith_id pith_add_pixel_decoder(pith_draft *d)
{
    const pith_config *c = d->config;
    const pith_window window = window_of(c);
    const size_t width = c->decoder_width, channels = window.channels;
    pith_graph *g = &d->graph;
    const pith_id prediction =
        pith_add_op(d, &kind, "pixels", g->output, g->preceding,
                    (pith_value){.width = c->features, .per_draw = d->values[g->output].per_draw});
    g->sweeper = g->op_count - 1;
    for (unsigned i = 1; i <= c->decoder_depth; i++) {
        const size_t inputs = i == 1 ? pith_window_floats(&window) : width;
        add_linear(d, pith_format_name("fc%u.weight", i).text, inputs, width, inputs);
        const pith_name bias = pith_format_name("fc%u.bias", i);
        pith_add_tensor(d, "pixels", bias.text,
                        pith_vector_tensor(pith_add_parameter(d, bias.text, 1, width),
                                           (span){0, width}, inputs));
    }
    add_linear(d, "hints.weight", c->decoder_hints * channels, width, width);
    const pith_id output = pith_add_parameter(d, "output.weight", channels, width);
    pith_add_tensor(d, "pixels", "output.weight", pith_matrix_tensor(d, output, width));
    if (channels > 1) {
        pith_parameter *mixing =
            &d->parameters[add_linear(d, "mixing.weight", channels, channels, 0)];
        mixing->mask = is_earlier;
        mixing->brisk = true;
    }
    g->multiply_adds = add_sizes(g->multiply_adds, image_cost(c, &window));
    return prediction;
}
