/* Adam on the gradients that are stored. The fused ones never get here. */
#include "graph/share.h"
#include "train/train.h"

#include <string.h>

typedef struct stored {
    const pith_slot *slot;
    float *weights;
    float factor; /* of the gradient, in an update */
    bool brisk;
} stored;

static void for_stored(pith_model *model, pith_pass *pass, size_t cost, pith_share_fn work,
                       float factor)
{
    for (pith_id id = 0; id < pass->graph->parameter_count; id++) {
        const pith_matrix *matrix = &model->weights->matrices[id];
        stored s = {&model->trainer->slots[id], matrix->trained.weights, factor,
                    pass->graph->parameters[id].brisk};
        if (s.slot->gradient)
            pith_share_out(pass, pith_matrix_floats(matrix), PITH_LINE, cost, work, &s);
    }
}

static void clear(void *context, pith_pass *pass, span share, unsigned worker)
{
    (void)pass, (void)worker;
    const stored *s = context;
    memset(s->slot->gradient + share.first, 0, share.count * sizeof(float));
}

void pith_find_gradients(pith_model *model, pith_pass *pass)
{
    for_stored(model, pass, PITH_COST_COPY, clear, 1);
    pith_run_backward(pass);
    for (pith_id id = 0; id < pass->graph->parameter_count; id++) {
        const pith_slot *slot = &model->trainer->slots[id];
        /* A ReLU's derivative is 1 where the mask is 1, and 0 where it is 0. */
        if (slot->mask)
            pass->kernels->chain(PITH_RELU, slot->mask, slot->gradient,
                                 pith_matrix_floats(&model->weights->matrices[id]));
    }
}

static void update(void *context, pith_pass *pass, span share, unsigned worker)
{
    (void)worker;
    const stored *s = context;
    const size_t at = share.first;
    float *gradient = s->slot->gradient + at;
    if (s->factor < 1)
        pass->kernels->scale(gradient, s->factor, gradient, share.count);
    pith_adam_step step = *pass->adam;
    if (s->brisk) {
        step.step_size *= PITH_BRISK;
        step.keep = 1;
    }
    pass->kernels->adam(&step,
                        (pith_trainable){s->weights + at, s->slot->mean + at, s->slot->square + at},
                        gradient, share.count);
}

void pith_apply_gradients(pith_model *model, pith_pass *pass)
{
    for_stored(model, pass, PITH_COST_EXP, update, pith_clipping_factor(model, pass));
}
