/* The prior N(0, I), and the estimate of the KL from the draws where it has no closed form. */
#include "graph/share.h"
#include "latents/latent.h"

#include <string.h>

void pith_estimate_kl(const pith_pass *pass, span rows)
{
    const pith_context *c = pass->context;
    const size_t units = pass->config->latent;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        float *kl = c->kl + row * units;
        if (pass->first_draw == 0)
            memset(kl, 0, units * sizeof *kl);
        for (size_t draw = 0, at = row; draw < pass->draws; draw++, at += pass->rows) {
            const float *terms = c->ratio_terms + at * units;
            const float share = 1 / (float)(pass->first_draw + draw + 1);
            float sum = 0;
            for (size_t i = 0; i < units; i++) {
                kl[i] += (terms[i] - kl[i]) * share;
                sum += terms[i];
            }
            c->log_ratio[at] = sum;
        }
    }
}

static void score_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const pith_view *codes = context;
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        for (size_t at = row; at < pass->rows * pass->draws; at += pass->rows) {
            const float *z = pith_values_at(codes, at);
            float *terms = pass->context->ratio_terms + at * codes->width;
            for (size_t i = 0; i < codes->width; i++)
                terms[i] += 0.5F * z[i] * z[i];
        }
    }
    pith_estimate_kl(pass, rows);
}

static void forward(pith_node *node, pith_pass *pass)
{
    if (!pass->at_centre)
        pith_share_out(pass, pass->rows, 1, pass->draws * node->in[0].width * PITH_COST_EXP,
                       score_rows, &node->in[0]);
}

static void backward(pith_node *node, pith_pass *pass)
{
    const pith_view *codes = &node->in[0];
    for (size_t at = 0; at < pass->rows * pass->draws; at++) {
        pass->kernels->scale(pith_values_at(codes, at), pith_ratio_weight(pass, at),
                             pith_gradient_at(codes, at), codes->width);
        pith_clear_padding(pass->kernels, codes, at);
    }
}

static const pith_op_kind kind = {.name = "normal_prior",
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

static void add(pith_draft *d, pith_id code)
{
    if (code == d->graph.draw)
        return;
    pith_add_op(d, &kind, "prior", code, PITH_NONE, (pith_value){0});
    d->graph.prior = d->graph.op_count - 1;
}

static void draw(const pith_pass *pass, pith_rows codes)
{
    for (size_t row = 0; row < codes.count; row++)
        memset(codes.values + row * codes.stride, 0, codes.width * sizeof(float));
    pass->kernels->jitter(pith_pass_noise(pass, PITH_STREAM_SAMPLE), pass->first_row * codes.width,
                          1, codes);
}

const pith_prior_kind pith_normal_prior = {
    .capabilities = PITH_HAS_PRIOR | PITH_HAS_SPHERICAL_PRIOR, .add = add, .draw = draw};
