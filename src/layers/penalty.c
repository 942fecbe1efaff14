/* The contractive and sparsity penalties on a hidden layer h = f(a). Row j of the layer's Jacobian
 * is f'(a_j) times unit j's weights, so its squared norm needs only the norms of the weights. */
#include "graph/builder.h"
#include "graph/share.h"
#include "layers/layers.h"

#include <string.h>

typedef struct penalty {
    pith_node node;
    pith_matrix weights; /* of the layer; only the contractive penalty has them */
    /* How many of their rows are the Jacobian's. Those of a one-hot label come after. */
    size_t inputs;
    pith_panels panels;
    pith_view grad_a;               /* the forward pass leaves the gradient by a here */
    float *norms, *slopes, *hidden; /* [padded units] */
    double *sums;                   /* [panels] */
} penalty;

static span jacobian_weights(const penalty *self, span columns)
{
    return (span){self->weights.depth * columns.first, self->inputs * columns.count};
}

static double penalise_panel(const penalty *self, const pith_pass *pass, span columns)
{
    const pith_kernels *k = pass->kernels;
    const pith_config *c = pass->config;
    const pith_view *a = &self->node.in[0];
    const size_t width = columns.count;
    float *norms = memset(self->norms + columns.first, 0, width * sizeof *norms);
    float *slopes = memset(self->slopes + columns.first, 0, width * sizeof *slopes);
    float *hidden = self->hidden + columns.first;

    const span floats = jacobian_weights(self, columns);
    for (size_t at = floats.first; at < floats.first + floats.count; at += width) {
        const float *weights = self->weights.trained.weights + at;
        k->add_product(weights, weights, norms, width);
    }
    const pith_penalty terms = {c->activation, (float)c->contractive, (float)c->sparsity, norms,
                                min_size(width, a->width - columns.first)};
    double sum = 0;
    for (size_t row = 0; row < pass->rows; row++) {
        float *gradient = pith_gradient_at(&self->grad_a, row) + columns.first;
        k->activate(c->activation, pith_values_at(a, row) + columns.first, hidden, terms.count);
        sum += k->penalise(&terms, hidden, memset(gradient, 0, width * sizeof *gradient), slopes);
    }
    k->scale(slopes, 2 * terms.contractive, slopes, width);
    return sum;
}

static void penalise_panels(void *context, pith_pass *pass, span panels, unsigned worker)
{
    (void)worker;
    const penalty *self = context;
    for (size_t panel = panels.first; panel < panels.first + panels.count; panel++)
        self->sums[panel] = penalise_panel(self, pass, pith_panel(self->panels, panel));
}

static void for_panels(penalty *self, pith_pass *pass, size_t rows, pith_share_fn work)
{
    size_t cost = mul_sizes(pith_panel(self->panels, 0).count * PITH_COST_COPY, rows);
    pith_share_out(pass, self->panels.count, 1, cost, work, self);
}

static void forward(pith_node *node, pith_pass *pass)
{
    penalty *self = (penalty *)node;
    if (!pass->training)
        return;
    for_panels(self, pass, pass->rows + self->inputs, penalise_panels);
    for (size_t panel = 0; panel < self->panels.count; panel++)
        pass->penalty += self->sums[panel];
}

static void add_weight_gradients(void *context, pith_pass *pass, span panels, unsigned worker)
{
    (void)worker;
    const penalty *self = context;
    for (size_t panel = panels.first; panel < panels.first + panels.count; panel++) {
        const span columns = pith_panel(self->panels, panel);
        const span floats = jacobian_weights(self, columns);
        for (size_t at = floats.first; at < floats.first + floats.count; at += columns.count)
            pass->kernels->add_product(self->slopes + columns.first,
                                       self->weights.trained.weights + at,
                                       self->weights.gradient + at, columns.count);
    }
}

static void backward(pith_node *node, pith_pass *pass)
{
    penalty *self = (penalty *)node;
    if (node->in[0].gradient)
        pith_copy_gradient(pass, &self->grad_a, 0, &node->in[0], (span){0, pass->rows});
    if (self->weights.gradient)
        for_panels(self, pass, self->inputs, add_weight_gradients);
}

static void prepare(pith_node *node, pith_builder *b)
{
    penalty *self = (penalty *)node;
    if (!b->lowering->goal.train)
        return;
    if (b->config->contractive > 0) {
        self->weights = pith_node_matrix(b, PITH_WEIGHT);
        self->inputs = b->config->features;
    }
    self->panels = pith_cut_panels(b->kernels, node->in[0].width);
    const unsigned both = PITH_FORWARD | PITH_BACKWARD;
    const size_t units = self->panels.padded;
    self->grad_a = node->in[0];
    self->grad_a.gradient = pith_borrow(b, "gradient", pith_capacity(b, &self->grad_a),
                                        self->grad_a.stride * sizeof(float), both);
    self->slopes = pith_borrow(b, "slopes", units, sizeof(float), both);
    self->norms = pith_borrow(b, "norms", units, sizeof(float), PITH_FORWARD);
    self->hidden = pith_borrow(b, "hidden", units, sizeof(float), PITH_FORWARD);
    self->sums = pith_borrow(b, "sums", self->panels.count, sizeof(double), PITH_FORWARD);
}

static const pith_op_kind kind = {.name = "penalty",
                                  .node_bytes = sizeof(penalty),
                                  .prepare = prepare,
                                  .forward = forward,
                                  .backward = backward};

void pith_add_penalty(pith_draft *d, pith_id preactivation)
{
    const pith_op *layer = &d->ops[d->values[preactivation].producer];
    pith_add_op(d, &kind, "penalty", preactivation, PITH_NONE, (pith_value){0});
    if (d->config->contractive > 0)
        pith_use_parameter(d, layer->parameters[PITH_WEIGHT]);
}
