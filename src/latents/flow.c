/* A Gaussian posterior followed by inverse autoregressive steps (Kingma et al., 2016). Each step is
 *   z' = z * exp(tanh(s)) + shift,
 * where a masked network makes each unit's s and shift from the units before it, and from a third
 * head of the encoder. The order of the units reverses from step to step. */
#include "graph/builder.h"
#include "graph/share.h"
#include "latents/latent.h"
#include "layers/layers.h"

enum { CODE, HEADS }; /* the node's inputs; the heads are the shifts, then s */

typedef struct flow_step {
    pith_node node;
    float *stretch; /* [draws][rows][2][units]: tanh(s), and its exponential */
} flow_step;

static void transform_rows(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const flow_step *self = context;
    const pith_kernels *k = pass->kernels;
    const size_t units = self->node.out.width;
    for (size_t at = rows.first; at < rows.first + rows.count; at++) {
        const float *heads = pith_values_at(&self->node.in[HEADS], at);
        float *log_scale = self->stretch + at * 2 * units, *scale = log_scale + units;
        float *moved = pith_values_at(&self->node.out, at);
        k->activate(PITH_TANH, heads + units, log_scale, units);
        k->exp(log_scale, scale, units);
        k->scale(heads, 1, moved, units);
        k->add_product(pith_values_at(&self->node.in[CODE], at), scale, moved, units);
        k->add_scaled(log_scale, -1, pass->context->ratio_terms + at * units, units);
    }
}

static void forward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, (size_t)2 * PITH_COST_EXP, transform_rows, node);
}

static void differentiate(void *context, pith_pass *pass, span rows, unsigned worker)
{
    (void)worker;
    const flow_step *self = context;
    const pith_view *code = &self->node.in[CODE], *heads = &self->node.in[HEADS];
    const size_t units = code->width;
    for (size_t at = rows.first; at < rows.first + rows.count; at++) {
        const float *log_scale = self->stretch + at * 2 * units, *scale = log_scale + units;
        const float *dy = pith_gradient_at(&self->node.out, at), *z = pith_values_at(code, at);
        const float weight = pith_ratio_weight(pass, at);
        float *grad_heads = pith_gradient_at(heads, at), *grad_z = pith_gradient_at(code, at);
        for (size_t j = 0; j < units; j++) {
            grad_z[j] = dy[j] * scale[j];
            grad_heads[j] = dy[j];
            grad_heads[units + j] = (grad_z[j] * z[j] - weight) * (1 - log_scale[j] * log_scale[j]);
        }
        pith_clear_padding(pass->kernels, code, at);
        pith_clear_padding(pass->kernels, heads, at);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    pith_share_rows(pass, &node->out, PITH_COST_EXP, differentiate, node);
}

static void prepare(pith_node *node, pith_builder *b)
{
    ((flow_step *)node)->stretch =
        pith_borrow(b, "stretch", pith_capacity(b, &node->out), 2 * node->out.width * sizeof(float),
                    PITH_FORWARD | PITH_BACKWARD);
}

static const pith_op_kind kind = {.name = "flow_step",
                                  .node_bytes = sizeof(flow_step),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward,
                                  .backward_reads_inputs = true};

static size_t hidden_units(const pith_config *c) { return max_size((size_t)4 * c->latent, 32); }

/* Whether a hidden unit sees the unit of the code that is at `place` in this step's order. */
static bool sees(const pith_config *c, size_t hidden, size_t place)
{
    return place < pith_sight(hidden, hidden_units(c), c->latent);
}

/* The hidden layer's inputs are the code, then the encoder's head. */
static bool forward_inputs(const pith_config *c, size_t input, size_t hidden)
{
    return input >= c->latent || sees(c, hidden, input);
}

static bool reversed_inputs(const pith_config *c, size_t input, size_t hidden)
{
    return input >= c->latent || sees(c, hidden, c->latent - 1 - input);
}

static bool forward_outputs(const pith_config *c, size_t hidden, size_t output)
{
    return !sees(c, hidden, output % c->latent);
}

static bool reversed_outputs(const pith_config *c, size_t hidden, size_t output)
{
    return !sees(c, hidden, c->latent - 1 - output % c->latent);
}

static pith_id add(pith_draft *d, pith_id posterior)
{
    const pith_config *c = d->config;
    pith_id z = pith_add_gaussian_draw(d, posterior);
    const pith_id context = pith_add_repetition(d, "flow.context", posterior, c->latent);
    for (unsigned i = 1; i <= c->flow; i++) {
        pith_id x = pith_add_concatenation(d, pith_format_name("flow.input%u", i).text, z, context);
        x = pith_add_masked_dense(d, pith_format_name("flow.hidden%u", i).text, x, hidden_units(c),
                                  i % 2 ? forward_inputs : reversed_inputs);
        x = pith_add_activation(d, x, PITH_TANH);
        x = pith_add_masked_dense(d, pith_format_name("flow.output%u", i).text, x,
                                  (size_t)2 * c->latent,
                                  i % 2 ? forward_outputs : reversed_outputs);
        z = pith_add_op(d, &kind, pith_format_name("flow.step%u", i).text, z, x, d->values[z]);
    }
    return z;
}

const pith_latent_kind pith_flow_latent = {
    .capabilities = PITH_HAS_POSTERIOR,
    .heads = {"encoder.fc_mu", "encoder.fc_logvar", "encoder.fc_context"},
    .head_count = 3,
    .add = add};
