/* A 4x4 convolution of stride 2 and padding 1, or its transpose.
 *
 * Both join a fine image to a coarse one of half its size through one matrix, [coarse channels] by
 * [a patch of the fine image]. So each is a dense layer from coarse pixels to patches, run one way
 * or the other on a tile of pixels at a time, and skips the zeros of the coarse side. */
#include "model/nodes.h"

#include <string.h>

enum {
    TAPS = PITH_WINDOW * PITH_WINDOW,
    TILE = 2 * PITH_BLOCK, /* coarse pixels; their patches stay in L2 */
    GROUPS = 8             /* of images, each with its own sum of gradients, whatever the threads */
};

typedef struct convolution {
    pith_node node;
    bool transposed;
    pith_shape image;         /* the fine one */
    size_t pixels;            /* of a coarse one */
    pith_tensor fine, coarse; /* one is the input, the other the output */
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
    float *coarse, *by_coarse, *patches, *scratch;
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

/* Copies the tile's pixels from `coarse`, with their pattern if skipping their zeros pays. */
static pith_operand load_coarse(const tile *t, float *coarse)
{
    const convolution *c = t->self;
    const size_t channels = c->weights.depth;
    for (piece p = {0}; next_piece(t, &p);)
        memcpy(t->coarse + p.in_tile * channels, coarse_at(c, coarse, p),
               p.pixels.count * channels * sizeof(float));
    pith_operand x = {t->coarse, t->pixels.count, channels, channels, t->pattern};
    size_t nonzeros = 0;
    for (size_t block = 0; x.pattern.by_row && block < div_up(x.rows, PITH_BLOCK); block++)
        nonzeros += pith_find_pattern(t->kernels, &x, block);
    if (pith_skipping_cost(t->kernels, &x, nonzeros, c->weights.width) >= 1)
        x.pattern.by_row = NULL;
    return x;
}

static void store_coarse(const tile *t, float *coarse)
{
    const size_t channels = t->self->weights.depth;
    for (piece p = {0}; next_piece(t, &p);)
        memcpy(coarse_at(t->self, coarse, p), t->by_coarse + p.in_tile * channels,
               p.pixels.count * channels * sizeof(float));
}

/* Adds the patches that `x` makes to the images of `fine`. */
static void spread(const tile *t, pith_operand x, float *fine)
{
    const convolution *c = t->self;
    const pith_forward job = {&c->weights, x, NULL, PITH_LINEAR, t->patches, c->patch_stride};
    for (size_t panel = 0; panel < c->weights.panels.count; panel++)
        pith_multiply(t->kernels, &job, (span){0, x.rows}, panel);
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
        spread(t, load_coarse(t, c->coarse.values), c->fine.values);
        return;
    }
    gather(t, c->fine.values);
    const pith_backward job = {.matrix = &c->weights,
                               .panels = {0, c->weights.panels.count},
                               .x = {.rows = t->pixels.count, .stride = channels},
                               .dy = t->patches,
                               .dy_stride = c->patch_stride,
                               .dx = t->by_coarse};
    pith_multiply_transposed(t->kernels, &job, (span){0, channels}, t->scratch);
    store_coarse(t, c->coarse.values);
}

static void backward_tile(const tile *t, float *sums)
{
    const convolution *c = t->self;
    pith_matrix weights = c->weights;
    weights.gradient = sums;
    gather(t, c->transposed ? c->fine.gradient : c->fine.values);
    const pith_backward job = {
        .matrix = &weights,
        .panels = {0, weights.panels.count},
        .x = load_coarse(t, c->transposed ? c->coarse.values : c->coarse.gradient),
        .dy = t->patches,
        .dy_stride = c->patch_stride,
        .dx = c->transposed ? t->by_coarse : NULL};
    pith_backpropagate(t->kernels, &job, (span){0, weights.depth}, t->scratch);
    if (c->transposed)
        store_coarse(t, c->coarse.gradient);
    else if (c->fine.gradient)
        spread(t, job.x, c->fine.gradient);
}

static const pith_tensor *input_of(const convolution *c)
{
    return c->transposed ? &c->coarse : &c->fine;
}

static const pith_tensor *output_of(const convolution *c)
{
    return c->transposed ? &c->fine : &c->coarse;
}

static void finish_forward(const convolution *c, const pith_kernels *k, size_t image)
{
    const pith_tensor *out = output_of(c);
    float *values = pith_values_at(out, image);
    for (size_t at = 0; at < out->width; at += c->line)
        k->add_scaled(c->bias_line, 1, values + at, c->line);
    if (out->activation != PITH_LINEAR)
        k->activate(out->activation, values, values, out->width);
}

static void finish_backward(const convolution *c, const pith_kernels *k, size_t image, float *sums)
{
    const pith_tensor *in = input_of(c), *out = output_of(c);
    for (size_t at = 0; at < out->width; at += c->line)
        k->add_scaled(pith_gradient_at(out, image) + at, 1, sums + pith_matrix_floats(&c->weights),
                      c->line);
    if (in->gradient) {
        float *gradient = pith_gradient_at(in, image);
        k->chain(in->activation, pith_values_at(in, image), gradient, in->width);
        memset(gradient + in->width, 0,
               (round_up(in->width, k->lanes) - in->width) * sizeof(float));
    }
}

static tile worker_tile(const convolution *c, const pith_pass *pass, unsigned worker, bool backward)
{
    const size_t masks = pith_pattern_masks(TILE, c->weights.depth);
    tile t = {.self = c, .kernels = pass->kernels, .coarse = c->work + worker * c->work_floats};
    t.by_coarse = t.coarse + TILE * c->weights.depth;
    t.patches = t.by_coarse + TILE * c->weights.depth;
    t.scratch = t.patches + TILE * c->patch_stride;
    /* Only a ReLU leaves zeros, in its values and in their gradient alike. */
    if (c->coarse.activation == PITH_RELU) {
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
    pith_share_out(pass, pith_tensor_rows(&c->fine, pass), 1, image_cost(c), forward_images, c);
}

static void backward_groups(void *context, pith_pass *pass, span groups, unsigned worker)
{
    const convolution *c = context;
    size_t images = pith_tensor_rows(&c->fine, pass);
    for (size_t group = groups.first; group < groups.first + groups.count; group++) {
        float *sums = memset(c->sums + group * c->sum_floats, 0, c->sum_floats * sizeof(float));
        run_images(c, pass, even_part(images, GROUPS, group), worker, sums);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    convolution *c = (convolution *)node;
    const size_t images = pith_tensor_rows(&c->fine, pass), groups = min_size(images, GROUPS);
    const size_t floats = pith_matrix_floats(&c->weights);
    pith_share_out(pass, groups, 1, mul_sizes(image_cost(c), images / groups), backward_groups, c);
    for (size_t group = 0; group < groups; group++) {
        const float *sums = c->sums + group * c->sum_floats;
        pass->kernels->add_scaled(sums, 1, c->weights.gradient, floats);
        for (size_t at = 0; at < c->line; at += c->bias.width)
            pass->kernels->add_scaled(sums + floats + at, 1, c->bias.gradient, c->bias.width);
    }
}

/* PyTorch lays both kinds out as [coarse channels][fine channels][4][4]. */
static void add_parameters(pith_builder *b, const char *name, convolution *c, size_t channels)
{
    const size_t fine = c->image.channels, patch = TAPS * fine;
    const size_t outputs = c->transposed ? fine : channels;
    c->weights = pith_new_matrix(b, name, "weight", channels, patch, true);
    c->bias = pith_new_matrix(b, name, "bias", 1, outputs, true);
    pith_parameter weights = {
        .info = {.rank = 4, .shape = {channels, fine, PITH_WINDOW, PITH_WINDOW}},
        .matrix = c->weights,
        .columns = {0, patch},
        .row_step = patch,
        .period = fine,
        .column_step = TAPS,
        .fan_in = patch};
    pith_name_parameter(b, name, "weight", weights);
    pith_name_parameter(b, name, "bias", pith_vector_parameter(c->bias, (span){0, outputs}, patch));
    c->line = outputs * (c->transposed ? c->image.width : c->image.width / 2);
}

static void add_workspace(pith_builder *b, const char *name, convolution *c)
{
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t channels = c->weights.depth;
    c->patch_stride = pith_row_stride(c->weights.width);
    c->work_floats = add_sizes(
        mul_sizes(TILE, 2 * channels + c->patch_stride),
        pith_row_stride(pith_backward_scratch(b->kernels, &c->weights, TILE, c->transposed)));
    c->sum_floats = pith_row_stride(add_sizes(mul_sizes(channels, c->patch_stride), c->line));
    c->work = pith_borrow(b, name, "tiles", c->work_floats, b->threads * sizeof(float), both);
    c->masks = pith_borrow(b, name, "masks", 2 * pith_pattern_masks(TILE, channels),
                           b->threads * sizeof(uint64_t), both);
    c->bias_line = pith_borrow(b, name, "bias_line", c->line, sizeof(float), PITH_FORWARD);
    c->sums = pith_borrow(b, name, "sums", c->sum_floats, GROUPS * sizeof(float), PITH_BACKWARD);
}

pith_tensor pith_add_convolution(pith_builder *b, const pith_layer *layer, pith_tensor input,
                                 pith_shape fine, bool transposed)
{
    convolution c = {.node = {forward, backward},
                     .transposed = transposed,
                     .image = fine,
                     .pixels = (size_t)(fine.width / 2) * (fine.height / 2)};
    pith_use(b, &input, PITH_FORWARD | PITH_BACKWARD);
    pith_tensor output = pith_layer_output(b, layer, &input);
    c.fine = transposed ? output : input;
    c.coarse = transposed ? input : output;
    add_parameters(b, layer->name, &c, c.coarse.width / c.pixels);
    add_workspace(b, layer->name, &c);
    b->graph.multiply_adds = add_sizes(b->graph.multiply_adds, image_cost(&c));
    if (layer->is_output)
        b->graph.output_bias = c.bias;
    pith_add_node(b, layer->name, &c.node, sizeof c);
    return output;
}
