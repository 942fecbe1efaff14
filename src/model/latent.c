/* The VAE's stochastic layer: reparameterised draws, and the KL term. */
#include "model/nodes.h"

#include <string.h>

typedef struct latent {
    pith_node node;
    pith_tensor posterior, code;
    float *sigma; /* [rows][units] */
    float *noise; /* [draws][rows][units] */
} latent;

static pith_posterior posterior_of(const latent *self, size_t row)
{
    size_t units = self->code.width;
    const float *mean = pith_values_at(&self->posterior, row);
    return (pith_posterior){mean, mean + units, self->sigma + row * units, units};
}

static void make_noise(const latent *self, const pith_pass *pass, size_t draw, span rows)
{
    size_t units = self->code.width, at = (draw * pass->rows + rows.first) * units;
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
    const size_t units = self->code.width;
    for (size_t draw = 0; draw < pass->draws; draw++)
        make_noise(self, pass, draw, rows);
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        pass->kernels->divergence(&q, pass->graph->kl + row * units);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            pass->graph->log_ratio[at] =
                pass->kernels->draw(&q, self->noise + at * units, pith_values_at(&self->code, at));
    }
}

static void gather_gradients(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const latent *self = context;
    const pith_kernels *k = pass->kernels;
    const size_t units = self->code.width, padding = round_up(2 * units, k->lanes) - 2 * units;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        pith_posterior q = posterior_of(self, row);
        float *by_mean = pith_gradient_at(&self->posterior, row);
        memset(by_mean + 2 * units, 0, padding * sizeof *by_mean);
        k->divergence_gradient(&q, pass->graph->kl_weight, by_mean, by_mean + units);
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows)
            k->draw_gradient(&q, self->noise + at * units, pith_gradient_at(&self->code, at),
                             pass->ratio_weight * pass->graph->row_weight[at], by_mean,
                             by_mean + units);
    }
}

static void for_rows(latent *self, pith_pass *pass, pith_share_fn work)
{
    size_t cost = (self->code.width + PITH_BLOCK) * PITH_COST_EXP;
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

pith_tensor pith_add_latent(pith_builder *b, pith_tensor posterior)
{
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t units = b->config->latent;
    latent self = {.node = {forward, backward}, .posterior = posterior};
    pith_use(b, &posterior, both);
    pith_tensor like = {.width = units, .activation = PITH_LINEAR, .per_draw = true};
    self.code = pith_new_tensor(b, "latent", like, false);
    self.sigma = pith_borrow(b, "latent", "sigma", b->graph.most_rows, units * sizeof(float), both);
    self.noise =
        pith_borrow(b, "latent", "noise", b->graph.most_draw_rows, units * sizeof(float), both);
    pith_add_node(b, "latent", &self.node, sizeof self);
    return self.code;
}
