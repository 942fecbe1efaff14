/* The encoder's copy of the batch: missing cells filled, and noise added for denoising. */
#include "graph/share.h"
#include "layers/layers.h"

static const pith_op_kind copy_kind;

static void corrupt(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_node *node = context;
    const pith_kernels *k = pass->kernels;
    const pith_noise stream = pith_pass_noise(pass, PITH_STREAM_DENOISE);
    const float amount =
        pass->training && node->kind != &copy_kind ? (float)pass->config->denoise : 0;
    const size_t width = node->out.width;
    for (size_t row = rows.first; row < rows.first + rows.count; row++)
        k->scale(pith_values_at(&node->in[0], row), 1, pith_values_at(&node->out, row), width);
    if (amount > 0)
        (pass->config->denoise_kind == PITH_CORRUPT_MASK ? k->drop : k->jitter)(
            stream, (pass->first_row + rows.first) * width, amount,
            pith_some_rows(&node->out, rows));
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_EXP, corrupt, node);
}

static const pith_op_kind kind = {.name = "corrupt", .forward = forward};

static const pith_op_kind copy_kind = {.name = "fill_gaps", .forward = forward};

pith_id pith_add_preceding(pith_draft *d, pith_id target)
{
    return pith_add_op(d, &copy_kind, "preceding", target, PITH_NONE, d->values[target]);
}

pith_id pith_add_corruption(pith_draft *d, pith_id target)
{
    return pith_add_op(d, &kind, "corruption", target, PITH_NONE, d->values[target]);
}
