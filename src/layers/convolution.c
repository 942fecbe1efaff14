/* A 4x4 convolution of stride 2 and padding 1, or its transpose.
 *
 * Both join a fine image to a coarse one of half its size through one matrix, [coarse channels] by
 * [a patch of the fine image]. So each is a dense layer from coarse pixels to patches, run one way
 * or the other on a tile of pixels at a time, and skips the zeros of the coarse side. */
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <assert.h>
#include <string.h>

enum {
    TAPS = PITH_WINDOW * PITH_WINDOW,
    TILE = 2 * PITH_BLOCK, /* coarse pixels; their patches stay in L2 */
    GROUPS = 8             /* of images, each with its own sum of gradients, whatever the threads */
};

typedef struct convolution {
    pith_node node;
    bool transposed;
    pith_shape image;       /* the fine one */
    size_t pixels;          /* of a coarse one */
    pith_view fine, coarse; /* one is the input, the other the output */
    bool sparse_coarse;     /* the coarse operand of the products often has zeros */
    pith_matrix weights, bias;
    float *bias_line; /* the bias, repeated along one line of the output */
    size_t line;      /* floats in it */

    size_t patch_stride, work_floats, sum_floats;
    float *work;     /* [threads][work_floats] */
    uint64_t *masks; /* [threads][2][masks of a tile] */
    float *sums;     /* [GROUPS][sum_floats]: the weights' gradient, then the bias line's */
} convolution;

/* One thread's tile: some coarse pixels, counted across the images of the pass. */
typedef struct tile {
    const convolution *self;
    const pith_kernels *kernels;
    span pixels;
    float *coarse, *coarse_result, *patches, *scratch;
    pith_pattern pattern;
} tile;

/* The part of a tile that lies in one image. */
typedef struct piece {
    size_t image, in_tile;
    span pixels;
} piece;

static bool next_piece(const tile *t, piece *p)
{
    p->in_tile += p->pixels.count;
    size_t at = t->pixels.first + p->in_tile, each = t->self->pixels;
    p->image = at / each;
    p->pixels = (span){at % each, min_size(each - at % each, t->pixels.count - p->in_tile)};
    return p->pixels.count > 0;
}

static pith_patches patches_of(const tile *t, piece p, float *fine)
{
    const convolution *c = t->self;
    return (pith_patches){fine + p.image * c->fine.stride,
                          c->image.width,
                          c->image.height,
                          c->image.channels,
                          p.pixels.first,
                          p.pixels.count,
                          t->patches + p.in_tile * c->patch_stride,
                          c->patch_stride};
}

static void gather(const tile *t, float *fine)
{
    const size_t width = t->self->weights.width, padding = t->self->weights.panels.padded - width;
    for (piece p = {0}; next_piece(t, &p);) {
        pith_patches patches = patches_of(t, p, fine);
        t->kernels->gather_patches(&patches);
    }
    for (size_t row = 0; padding && row < t->pixels.count; row++)
        memset(t->patches + row * t->self->patch_stride + width, 0, padding * sizeof(float));
}

static float *coarse_at(const convolution *c, float *coarse, piece p)
{
    return coarse + p.image * c->coarse.stride + p.pixels.first * c->weights.depth;
}

/* Copies the tile's pixels from `coarse`, and decides whether to skip their zeros. */
static pith_operand load_coarse(const tile *t, float *coarse, bool *sparse)
{
    const convolution *c = t->self;
    const size_t channels = c->weights.depth;
    for (piece p = {0}; next_piece(t, &p);)
        memcpy(t->coarse + p.in_tile * channels, coarse_at(c, coarse, p),
               p.pixels.count * channels * sizeof(float));
    pith_operand x = {t->coarse, t->pixels.count, channels, channels, t->pattern};
    *sparse =
        x.pattern.by_row &&
        pith_skipping_cost(t->kernels, &x,
                           pith_find_pattern(t->kernels, &x, (span){0, pith_pattern_squares(&x)}),
                           c->weights.width) < 1;
    return x;
}

static void store_coarse(const tile *t, float *coarse)
{
    const size_t channels = t->self->weights.depth;
    for (piece p = {0}; next_piece(t, &p);)
        memcpy(coarse_at(t->self, coarse, p), t->coarse_result + p.in_tile * channels,
               p.pixels.count * channels * sizeof(float));
}

/* Adds the patches that `x` makes to the images of `fine`. */
static void spread(const tile *t, pith_operand x, bool sparse, float *fine)
{
    const convolution *c = t->self;
    const pith_forward job = {sparse,     &c->weights,    x, NULL, PITH_LINEAR,
                              t->patches, c->patch_stride};
    pith_multiply(t->kernels, &job, (span){0, x.rows}, (span){0, c->weights.panels.count});
    for (piece p = {0}; next_piece(t, &p);) {
        pith_patches patches = patches_of(t, p, fine);
        if (p.pixels.first == 0)
            memset(patches.image, 0, c->fine.width * sizeof(float));
        t->kernels->scatter_patches(&patches);
    }
}

static void forward_tile(const tile *t)
{
    const convolution *c = t->self;
    const size_t channels = c->weights.depth;
    if (c->transposed) {
        bool sparse;
        const pith_operand x = load_coarse(t, c->coarse.values, &sparse);
        spread(t, x, sparse, c->fine.values);
        return;
    }
    gather(t, c->fine.values);
    const pith_backward job = {.matrix = &c->weights,
                               .x = {.rows = t->pixels.count, .stride = channels},
                               .dy = {.values = t->patches, .stride = c->patch_stride},
                               .dx = t->coarse_result};
    pith_dense_dx(t->kernels, &job, (span){0, job.x.rows}, (span){0, channels}, t->scratch);
    store_coarse(t, c->coarse.values);
}

static void backward_tile(const tile *t, float *sums)
{
    const convolution *c = t->self;
    const bool trains = c->node.updates[PITH_WEIGHT] != PITH_UPDATE_FROZEN;
    const span channels = {0, c->weights.depth};
    pith_matrix weights = c->weights;
    weights.gradient = sums;
    if (trains || c->transposed)
        gather(t, c->transposed ? c->fine.gradient : c->fine.values);
    pith_backward job = {.matrix = &weights,
                         .most_rows = TILE,
                         .dy = {.values = t->patches, .stride = c->patch_stride},
                         .dx = c->transposed && c->coarse.gradient ? t->coarse_result : NULL};
    bool sparse;
    job.x = load_coarse(t, c->transposed ? c->coarse.values : c->coarse.gradient, &sparse);
    if (trains && sparse)
        pith_sparse_x_gradients(t->kernels, &job, channels, t->scratch);
    else if (trains)
        pith_dense_gradient(t->kernels, &job, channels, (span){0, weights.panels.count},
                            t->scratch);
    if (job.dx && !(trains && sparse))
        pith_dense_dx(t->kernels, &job, (span){0, job.x.rows}, channels, t->scratch);
    if (job.dx)
        store_coarse(t, c->coarse.gradient);
    else if (!c->transposed && c->fine.gradient)
        spread(t, job.x, sparse, c->fine.gradient);
}

static void finish_forward(const convolution *c, const pith_kernels *k, size_t image)
{
    const pith_view *out = &c->node.out;
    float *values = pith_values_at(out, image);
    for (size_t at = 0; at < out->width; at += c->line)
        k->add_scaled(c->bias_line, 1, values + at, c->line);
    if (c->node.lowered.activation != PITH_LINEAR)
        k->activate(c->node.lowered.activation, values, values, out->width);
}

static void finish_backward(const convolution *c, const pith_kernels *k, size_t image, float *sums)
{
    const pith_view *in = &c->node.in[0], *out = &c->node.out;
    for (size_t at = 0; at < out->width; at += c->line)
        k->add_scaled(pith_gradient_at(out, image) + at, 1, sums + pith_matrix_floats(&c->weights),
                      c->line);
    if (!in->gradient)
        return;
    k->chain(c->node.lowered.derivatives[0], pith_values_at(in, image), pith_gradient_at(in, image),
             in->width);
    pith_clear_padding(k, in, image);
}

static tile worker_tile(const convolution *c, const pith_pass *pass, unsigned worker, bool backward)
{
    const size_t masks = pith_pattern_masks(TILE, c->weights.depth);
    tile t = {.self = c, .kernels = pass->kernels, .coarse = c->work + worker * c->work_floats};
    t.coarse_result = t.coarse + TILE * c->weights.depth;
    t.patches = t.coarse_result + TILE * c->weights.depth;
    t.scratch = t.patches + TILE * c->patch_stride;
    if (c->sparse_coarse) {
        t.pattern.by_row = c->masks + 2 * masks * worker;
        t.pattern.by_column = backward ? t.pattern.by_row + masks : NULL;
    }
    return t;
}

/* Forward if `sums` is NULL. Each image is finished while it is still in the cache. */
static void run_images(const convolution *c, const pith_pass *pass, span images, unsigned worker,
                       float *sums)
{
    tile t = worker_tile(c, pass, worker, sums != NULL);
    size_t finished = images.first, end = (images.first + images.count) * c->pixels;
    for (size_t at = images.first * c->pixels; at < end; at += TILE) {
        t.pixels = (span){at, min_size(TILE, end - at)};
        if (sums)
            backward_tile(&t, sums);
        else
            forward_tile(&t);
        for (; finished < (at + t.pixels.count) / c->pixels; finished++) {
            if (sums)
                finish_backward(c, pass->kernels, finished, sums);
            else
                finish_forward(c, pass->kernels, finished);
        }
    }
}

static void forward_images(void *context, pith_pass *pass, span images, unsigned worker)
{
    run_images(context, pass, images, worker, NULL);
}

static size_t image_cost(const convolution *c)
{
    return mul_sizes(c->pixels, pith_matrix_floats(&c->weights));
}

static void forward(pith_node *node, pith_pass *pass)
{
    convolution *c = (convolution *)node;
    for (size_t at = 0; at < c->line; at += c->bias.width)
        memcpy(c->bias_line + at, c->bias.trained.weights, c->bias.width * sizeof(float));
    pith_share_out(pass, pith_view_rows(&c->fine, pass), 1, image_cost(c), forward_images, c);
}

static void backward_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    const convolution *c = context;
    size_t images = pith_view_rows(&c->fine, pass);
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        float *sums = memset(c->sums + group * c->sum_floats, 0, c->sum_floats * sizeof(float));
        run_images(c, pass, even_part(images, GROUPS, group), worker, sums);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    convolution *c = (convolution *)node;
    const size_t images = pith_view_rows(&c->fine, pass), groups = min_size(images, GROUPS);
    const size_t floats = pith_matrix_floats(&c->weights);
    pith_share_out(pass, groups, 1, mul_sizes(image_cost(c), images / groups), backward_groups, c);
    for (size_t group = 0; group < groups; group++) {
        const float *sums = c->sums + group * c->sum_floats;
        if (c->weights.gradient)
            pass->kernels->add_scaled(sums, 1, c->weights.gradient, floats);
        for (size_t at = 0; c->bias.gradient && at < c->line; at += c->bias.width)
            pass->kernels->add_scaled(sums + floats + at, 1, c->bias.gradient, c->bias.width);
    }
}

static void add_workspace(convolution *c, pith_builder *b)
{
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t channels = c->weights.depth;
    c->patch_stride = pith_row_stride(c->weights.width);
    c->work_floats =
        add_sizes(mul_sizes(TILE, 2 * channels + c->patch_stride),
                  pith_row_stride(max_size(
                      pith_dense_scratch(b->kernels, &c->weights),
                      pith_sparse_x_scratch(b->kernels, &c->weights, TILE, c->transposed))));
    c->sum_floats = pith_row_stride(add_sizes(mul_sizes(channels, c->patch_stride), c->line));
    c->work = pith_borrow(b, "tiles", c->work_floats, b->threads * sizeof(float), both);
    c->masks = pith_borrow(b, "masks", 2 * pith_pattern_masks(TILE, channels),
                           b->threads * sizeof(uint64_t), both);
    c->bias_line = pith_borrow(b, "bias_line", c->line, sizeof(float), PITH_FORWARD);
    c->sums = pith_borrow(b, "sums", c->sum_floats, GROUPS * sizeof(float), PITH_BACKWARD);
}

static void prepare_either(pith_node *node, pith_builder *b, bool transposed)
{
    convolution *c = (convolution *)node;
    const pith_value *input = pith_node_input(b, 0), *output = pith_node_output(b);
    c->transposed = transposed;
    c->image = transposed ? output->image : input->image;
    c->pixels = (size_t)(c->image.width / 2) * (c->image.height / 2);
    c->fine = transposed ? node->out : node->in[0];
    c->coarse = transposed ? node->in[0] : node->out;
    c->sparse_coarse = transposed ? input->skippable_zeros : pith_has_sparse_gradient(b);
    c->weights = pith_node_matrix(b, PITH_WEIGHT);
    c->bias = pith_node_matrix(b, PITH_BIAS);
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
