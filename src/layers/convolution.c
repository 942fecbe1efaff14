/* A 4x4 convolution of stride 2 and padding 1, or its transpose.
 *
 * Both join a fine image to a coarse one of half its size through one matrix, [coarse channels] by
 * [a patch of the fine image]. So each is a dense layer from coarse pixels to patches, run one way
 * or the other on a tile at a time, and skips the zeros of the coarse side. Only the forward pass
 * of the plain kind starts from patches: it skips their zeros, with a transposed copy of the
 * matrix.
 */
#include "graph/builder.h"
#include "graph/share.h"
#include "kernels/routes.h"
#include "layers/layers.h"
#include "layers/tiles.h"

#include <assert.h>
#include <string.h>

enum {
    TAPS = PITH_WINDOW * PITH_WINDOW,
    GROUPS = 8 /* of images, each with its own sum of gradients, whatever the threads */
};

typedef struct convolution {
    pith_node node;
    bool transposed;
    pith_tiling tiling;
    bool sparse_input;  /* it often has zeros */
    bool sparse_coarse; /* so does the coarse operand of the backward products */
    pith_matrix weights, bias;
    pith_matrix from_patches; /* the plain kind's transposed copy */
    float *bias_line;         /* the other kind's bias, repeated along one line of the output */
    size_t line;              /* floats in a line of the output */

    size_t coarse_floats, work_floats, mask_count, sum_floats;
    float *work;     /* [threads][work_floats] */
    uint64_t *masks; /* [threads][2][mask_count] */
    float *sums;     /* [GROUPS][sum_floats]: the weights' gradient, then a line's of the bias */
} convolution;

/* One thread's tile and memory. */
typedef struct work {
    const convolution *self;
    pith_tile tile;
    float *coarse, *result; /* [coarse_floats] */
    float *scratch;
    pith_pattern pattern;
} work;

static work work_of(const convolution *c, const pith_pass *pass, unsigned worker)
{
    work w = {.self = c, .coarse = c->work + worker * c->work_floats};
    w.result = w.coarse + c->coarse_floats;
    w.tile = (pith_tile){&c->tiling, pass->kernels, .patches = w.result + c->coarse_floats};
    w.scratch = w.tile.patches + PITH_TILE * c->tiling.patch_stride;
    w.pattern.by_row = c->masks + 2 * c->mask_count * worker;
    return w;
}

static pith_operand patches_of(const work *w)
{
    const pith_tiling *g = &w->self->tiling;
    return (pith_operand){w->tile.patches, pith_tile_rows(&w->tile), g->patch, g->patch_stride,
                          w->pattern};
}

static pith_operand load_coarse(const work *w, float *coarse)
{
    const size_t channels = w->self->tiling.channels;
    return (pith_operand){pith_load_tile(&w->tile, coarse, w->coarse), pith_tile_rows(&w->tile),
                          channels, channels, w->pattern};
}

/* Adds the patches that x makes to the images of `fine`, which start from `line`. */
static void spread(const work *w, pith_operand x, size_t nonzeros, float *fine, const float *line)
{
    const convolution *c = w->self;
    pith_multiply_whole(w->tile.kernels,
                        (pith_forward){.matrix = &c->weights,
                                       .x = x,
                                       .activation = PITH_LINEAR,
                                       .y = w->tile.patches,
                                       .y_stride = c->tiling.patch_stride},
                        nonzeros);
    pith_scatter_tile(&w->tile, fine, line);
}

static size_t image_cost(const convolution *c)
{
    return mul_sizes(c->tiling.pixels, pith_matrix_floats(&c->weights));
}

/* ---- Forward ---- */

static void forward_plain(const work *w)
{
    const convolution *c = w->self;
    const pith_tile *t = &w->tile;
    const size_t stride = c->from_patches.panels.padded;
    pith_gather_tile(t, c->tiling.fine.values);
    const pith_forward job = {.matrix = &c->from_patches,
                              .x = patches_of(w),
                              .bias = c->bias.trained.weights,
                              .activation = c->node.lowered.activation,
                              .y = pith_tile_target(t, c->tiling.coarse.values, stride, w->result),
                              .y_stride = stride};
    pith_multiply_whole(t->kernels, job,
                        pith_count_nonzeros(t->kernels, &job.x, c->sparse_input, job.matrix));
    pith_store_tile(t, c->tiling.coarse.values, stride, job.y);
}

static void forward_transposed(const work *w)
{
    const convolution *c = w->self;
    const pith_tile *t = &w->tile;
    const pith_view *out = &c->node.out;
    const pith_operand x = load_coarse(w, c->tiling.coarse.values);
    spread(w, x, pith_count_nonzeros(t->kernels, &x, c->sparse_input, &c->weights), out->values,
           c->bias_line);
    if (c->node.lowered.activation == PITH_LINEAR || !pith_tile_ends_images(t))
        return;
    for (size_t image = t->images.first; image < t->images.first + t->images.count; image++)
        t->kernels->activate(c->node.lowered.activation, pith_values_at(out, image),
                             pith_values_at(out, image), out->width);
}

static void forward_images(void *context, pith_pass *pass, span images, unsigned worker)
{
    const convolution *c = context;
    for (work w = work_of(c, pass, worker); pith_next_tile(&w.tile, images);)
        (c->transposed ? forward_transposed : forward_plain)(&w);
}

static void forward(pith_node *node, pith_pass *pass)
{
    convolution *c = (convolution *)node;
    if (!c->transposed)
        pith_transpose_matrix(pass->kernels, &c->weights, &c->from_patches);
    for (size_t at = 0; c->transposed && at < c->line; at += c->bias.width)
        memcpy(c->bias_line + at, c->bias.trained.weights, c->bias.width * sizeof(float));
    pith_share_out(pass, pith_view_rows(&node->out, pass), 1, image_cost(c), forward_images, c);
}

/* ---- Backward ---- */

static void backward_tile(const work *w, float *sums)
{
    const convolution *c = w->self;
    const pith_tile *t = &w->tile;
    const pith_kernels *k = t->kernels;
    const pith_view *fine = &c->tiling.fine, *coarse = &c->tiling.coarse;
    const bool trains = c->node.updates[PITH_WEIGHT] != PITH_UPDATE_FROZEN;
    const span channels = {0, c->weights.depth};
    pith_matrix weights = c->weights;
    weights.gradient = trains ? sums : NULL;
    if (trains || c->transposed)
        pith_gather_tile(t, c->transposed ? fine->gradient : fine->values);
    pith_backward job = {.matrix = &weights,
                         .x = load_coarse(w, c->transposed ? coarse->values : coarse->gradient),
                         .dy = patches_of(w),
                         .most_rows = PITH_TILE};
    if (c->transposed && coarse->gradient)
        job.dx = pith_tile_target(t, coarse->gradient, channels.count, w->result);
    const size_t nonzeros = pith_count_nonzeros(t->kernels, &job.x, c->sparse_coarse, &weights);
    pith_whole_gradients(k, &job, nonzeros, c->node.lowered.derivatives[0], w->scratch);
    if (job.dx)
        pith_store_tile(t, coarse->gradient, channels.count, job.dx);
    else if (!c->transposed && fine->gradient)
        spread(w, job.x, nonzeros, fine->gradient, NULL);
}

/* Each image is finished while it is still in the cache. */
static void finish_image(const convolution *c, const pith_kernels *k, size_t image,
                         float *bias_sums)
{
    const pith_view *in = &c->node.in[0], *out = &c->node.out;
    for (size_t at = 0; at < out->width; at += c->line)
        k->add_scaled(pith_gradient_at(out, image) + at, 1, bias_sums, c->line);
    if (!in->gradient)
        return;
    if (!c->transposed)
        k->chain(c->node.lowered.derivatives[0], pith_values_at(in, image),
                 pith_gradient_at(in, image), in->width);
    pith_clear_padding(k, in, image);
}

static void backward_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    const convolution *c = context;
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        float *sums = memset(c->sums + group * c->sum_floats, 0, c->sum_floats * sizeof(float));
        const span images = even_part(pith_view_rows(&c->node.out, pass), GROUPS, group);
        work w = work_of(c, pass, worker);
        w.pattern.by_column = w.pattern.by_row + c->mask_count;
        while (pith_next_tile(&w.tile, images)) {
            backward_tile(&w, sums);
            for (size_t i = 0; pith_tile_ends_images(&w.tile) && i < w.tile.images.count; i++)
                finish_image(c, pass->kernels, w.tile.images.first + i,
                             sums + pith_matrix_floats(&c->weights));
        }
    }
}

static size_t groups_in(const convolution *c, const pith_pass *pass)
{
    return min_size(pith_view_rows(&c->node.out, pass), GROUPS);
}

static void add_up_groups(void *context, pith_pass *pass, span floats, unsigned worker)
{
    (void)worker;
    const convolution *c = context;
    for (size_t group = 0; group < groups_in(c, pass); group++)
        pass->kernels->add_scaled(c->sums + group * c->sum_floats + floats.first, 1,
                                  c->weights.gradient + floats.first, floats.count);
}

static void backward(pith_node *node, pith_pass *pass)
{
    convolution *c = (convolution *)node;
    const size_t groups = groups_in(c, pass), floats = pith_matrix_floats(&c->weights);
    pith_share_out(pass, groups, 1,
                   mul_sizes(image_cost(c), pith_view_rows(&node->out, pass) / groups),
                   backward_groups, c);
    if (c->weights.gradient)
        pith_share_out(pass, floats, PITH_LINE, groups * PITH_COST_COPY, add_up_groups, c);
    for (size_t group = 0; c->bias.gradient && group < groups; group++) {
        const float *line = c->sums + group * c->sum_floats + floats;
        for (size_t at = 0; at < c->line; at += c->bias.width)
            pass->kernels->add_scaled(line + at, 1, c->bias.gradient, c->bias.width);
    }
}

/* ---- Description ---- */

static void add_workspace(convolution *c, pith_builder *b)
{
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const pith_tiling *g = &c->tiling;
    const size_t scratch =
        !b->lowering->values[b->graph->ops[b->op].output].needs_gradient
            ? 0
            : pith_whole_scratch(b->kernels, &c->weights, PITH_TILE, c->transposed);
    c->coarse_floats = mul_sizes(PITH_TILE, round_up(g->channels, b->kernels->lanes));
    c->work_floats = pith_row_stride(add_sizes(
        add_sizes(mul_sizes(2, c->coarse_floats), mul_sizes(PITH_TILE, g->patch_stride)), scratch));
    c->mask_count = pith_pattern_masks(PITH_TILE, max_size(g->channels, g->patch));
    c->sum_floats = pith_row_stride(add_sizes(mul_sizes(g->channels, g->patch), c->line));
    c->work = pith_borrow(b, "tiles", c->work_floats, b->threads * sizeof(float), both);
    c->masks = pith_borrow(b, "masks", 2 * c->mask_count, b->threads * sizeof(uint64_t), both);
    c->sums = pith_borrow(b, "sums", c->sum_floats, GROUPS * sizeof(float), PITH_BACKWARD);
    if (c->transposed) {
        c->bias_line = pith_borrow(b, "bias_line", c->line, sizeof(float), PITH_FORWARD);
        return;
    }
    pith_matrix *m = &c->from_patches;
    *m = (pith_matrix){g->patch, g->channels, pith_cut_panels(b->kernels, g->channels), {0}, NULL};
    m->trained.weights = pith_borrow(b, "transposed", mul_sizes(m->depth, m->panels.padded),
                                     sizeof(float), PITH_FORWARD);
}

static void prepare_either(pith_node *node, pith_builder *b, bool transposed)
{
    convolution *c = (convolution *)node;
    const pith_value *input = pith_node_input(b, 0), *output = pith_node_output(b);
    const pith_shape image = transposed ? output->image : input->image;
    c->transposed = transposed;
    c->weights = pith_node_matrix(b, PITH_WEIGHT);
    c->bias = pith_node_matrix(b, PITH_BIAS);
    c->tiling = (pith_tiling){.fine = transposed ? node->out : node->in[0],
                              .coarse = transposed ? node->in[0] : node->out,
                              .image = image,
                              .pixels = (size_t)(image.width / 2) * (image.height / 2),
                              .channels = c->weights.depth,
                              .patch = c->weights.width,
                              .patch_stride = pith_row_stride(c->weights.width)};
    c->sparse_input = input->skippable_zeros;
    c->sparse_coarse = transposed ? input->skippable_zeros : pith_has_sparse_gradient(b);
    c->line = (size_t)output->image.width * output->image.channels;
    add_workspace(c, b);
}

static void prepare(pith_node *node, pith_builder *b) { prepare_either(node, b, false); }
static void prepare_transposed(pith_node *node, pith_builder *b) { prepare_either(node, b, true); }

#define CONVOLUTION(word, preparation)                                                             \
    {                                                                                              \
        .name = (word), .node_bytes = sizeof(convolution), .prepare = (preparation),               \
        .forward = forward, .backward = backward, .backward_reads_inputs = true,                   \
        .fuses_activation = true, .fuses_derivative = true                                         \
    }

static const pith_op_kind kind = CONVOLUTION("conv", prepare);
static const pith_op_kind transposed_kind = CONVOLUTION("conv_transpose", prepare_transposed);

/* PyTorch lays the weights of both kinds out as [coarse channels][fine channels][4][4]. */
static pith_id add_either(pith_draft *d, const pith_op_kind *either, const char *name,
                          pith_id input, pith_shape fine, pith_shape coarse)
{
    const pith_shape image = either == &transposed_kind ? fine : coarse;
    const size_t patch = (size_t)TAPS * fine.channels;
    const pith_id output =
        pith_add_op(d, either, name, input, PITH_NONE,
                    (pith_value){.width = (size_t)image.width * image.height * image.channels,
                                 .image = image,
                                 .per_draw = d->values[input].per_draw});
    const pith_id weight = pith_add_parameter(d, "weight", coarse.channels, patch);
    const pith_id bias = pith_add_parameter(d, "bias", 1, image.channels);
    const pith_tensor_info layout = {
        .rank = 4, .shape = {coarse.channels, fine.channels, PITH_WINDOW, PITH_WINDOW}};
    pith_add_tensor(d, name, "weight",
                    (pith_tensor){.info = layout,
                                  .parameter = weight,
                                  .columns = {0, patch},
                                  .row_step = patch,
                                  .period = fine.channels,
                                  .column_step = TAPS,
                                  .fan_in = patch});
    pith_add_tensor(d, name, "bias", pith_vector_tensor(bias, (span){0, image.channels}, patch));
    const size_t coarse_units = (size_t)coarse.width * coarse.height * coarse.channels;
    d->graph.multiply_adds = add_sizes(d->graph.multiply_adds, mul_sizes(coarse_units, patch));
    return output;
}

pith_id pith_add_convolution(pith_draft *d, const char *name, pith_id input, uint32_t channels)
{
    const pith_shape fine = d->values[input].image;
    assert(fine.width >= 2 && fine.height >= 2);
    return add_either(d, &kind, name, input, fine,
                      (pith_shape){fine.width / 2, fine.height / 2, channels});
}

pith_id pith_add_transposed_convolution(pith_draft *d, const char *name, pith_id input,
                                        pith_shape image)
{
    const size_t pixels = (size_t)(image.width / 2) * (image.height / 2);
    assert(pixels > 0 && d->values[input].width % pixels == 0);
    const uint32_t channels = (uint32_t)(d->values[input].width / pixels);
    return add_either(d, &transposed_kind, name, input, image,
                      (pith_shape){image.width / 2, image.height / 2, channels});
}
