/* A VAE's latent: a diagonal Gaussian posterior, drawn from by reparameterisation, and the prior
 * N(0, I). The encoder's output is the means followed by the log-variances. */
#include "graph/builder.h"
#include "graph/share.h"
#include "latents/latent.h"

#include <string.h>

typedef struct latent {
    pith_node node;
    float *sigma; /* [rows][units] */
    float *noise; /* [draws][rows][units] */
} latent;

static pith_posterior posterior_of(const latent *self, size_t row)
{
    size_t units = self->node.out.width;
    const float *mean = pith_values_at(&self->node.in[0], row);
    return (pith_posterior){mean, mean + units, self->sigma + row * units, units};
}

static void make_noise(const latent *self, const pith_pass *pass, size_t draw, span rows)
{
    size_t units = self->node.out.width, at = (draw * pass->rows + rows.first) * units;
    float *noise = self->noise + at;
    if (pass->given_noise) {
        memcpy(noise, pass->given_noise + at, rows.count * units * sizeof *noise);
        return;
    }
    uint64_t vector = (pass->first_draw + draw) * pass->draw_pitch +
                      (pass->same_draws ? 0 : pass->first_row + rows.first);
    size_t distinct = pass->same_draws ? 1 : rows.count;
    pass->kernels->normal(pith_pass_noise(pass, PITH_STREAM_LATENT), vector * units, noise,
                          distinct * units);
    for (size_t row = distinct; row < rows.count; row++)
        memcpy(noise + row * units, noise, units * sizeof *noise);
}

static void draw_codes(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const latent *self = context;
    const size_t units = self->node.out.width;
    for (size_t draw = 0; draw < pass->draws; draw++)
        make_noise(self, pass, draw, rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        if (pass->first_draw == 0)
            pass->kernels->kl(&q, pass->context->kl + row * units);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            pass->context->log_ratio[at] = pass->kernels->draw(&q, self->noise + at * units,
                                                               pith_values_at(&self->node.out, at));
    }
}

static void gather_gradients(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const latent *self = context;
    const pith_kernels *k = pass->kernels;
    const size_t units = self->node.out.width;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        float *grad_mu = pith_gradient_at(&self->node.in[0], row);
        pith_clear_padding(k, &self->node.in[0], row);
        k->kl_gradient(&q, pass->context->kl_weight, grad_mu, grad_mu + units);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            k->draw_gradient(&q, self->noise + at * units, pith_gradient_at(&self->node.out, at),
                             pass->ratio_weight * pass->context->row_weight[at], grad_mu,
                             grad_mu + units);
    }
}

static void for_rows(latent *self, pith_pass *pass, pith_share_fn work)
{
    size_t cost = (self->node.out.width + PITH_BLOCK) * PITH_COST_EXP;
    pith_share_out(pass, pass->rows, 1, mul_sizes(cost, pass->draws), work, self);
}

static void forward(pith_node *node, pith_pass *pass)
{
    for_rows((latent *)node, pass, draw_codes);
}

static void backward(pith_node *node, pith_pass *pass)
{
    for_rows((latent *)node, pass, gather_gradients);
}

static void prepare(pith_node *node, pith_builder *b)
{
    latent *self = (latent *)node;
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t row_bytes = node->out.width * sizeof(float);
    self->sigma =
        pith_borrow(b, "sigma", pith_capacity(b, &node->in[0]), row_bytes, both | PITH_ALL_DRAWS);
    self->noise = pith_borrow(b, "noise", pith_capacity(b, &node->out), row_bytes, both);
}

static const pith_op_kind kind = {.name = "gaussian_draw",
                                  .node_bytes = sizeof(latent),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

static pith_id add(pith_draft *d, pith_id posterior)
{
    return pith_add_op(d, &kind, "latent", posterior, PITH_NONE,
                       (pith_value){.width = d->config->latent, .per_draw = true});
}

static void draw_from_prior(const pith_pass *pass, uint64_t index, float *code)
{
    const size_t units = pass->config->latent;
    pass->kernels->normal(pith_pass_noise(pass, PITH_STREAM_SAMPLE), index * units, code, units);
}

const pith_latent_kind pith_gaussian_latent = {.capabilities = PITH_HAS_POSTERIOR | PITH_HAS_PRIOR |
                                                               PITH_HAS_SPHERICAL_PRIOR,
                                               .heads = {"encoder.fc_mu", "encoder.fc_logvar"},
                                               .head_count = 2,
                                               .add = add,
                                               .draw_from_prior = draw_from_prior};
