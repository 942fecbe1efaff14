/* The encoder's copy of the batch: missing cells filled, and noise added for denoising. */
#include "model/nodes.h"

typedef struct corruption {
    pith_node node;
    pith_tensor target, input;
} corruption;

static void corrupt(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const corruption *self = context;
    const pith_kernels *k = pass->kernels;
    const pith_noise stream = pith_pass_noise(pass, PITH_STREAM_DENOISE);
    const float amount = pass->training ? (float)pass->config->denoise : 0;
    const size_t width = self->input.width;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *values = pith_values_at(&self->input, row);
        uint64_t first = (pass->first_row + row) * width;
        k->scale(pith_values_at(&self->target, row), 1, values, width);
        if (amount > 0 && pass->config->denoise_kind == PITH_CORRUPT_MASK)
            k->drop(stream, first, amount, values, width);
        else if (amount > 0)
            k->jitter(stream, first, amount, values, width);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_out(pass, pass->rows, 1, pass->graph->target.width * PITH_COST_EXP, corrupt, node);
}

pith_tensor pith_add_corruption(pith_builder *b, pith_tensor target)
{
    pith_use(b, &target, PITH_FORWARD);
    corruption self = {{forward, NULL}, target, pith_new_tensor(b, "corruption", target, false)};
    pith_add_node(b, "corruption", &self.node, sizeof self);
    return self.input;
}
