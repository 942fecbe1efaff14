/* The contractive and sparsity penalties on a hidden layer. Row j of the layer's Jacobian is
 * f'(a_j) times unit j's weights, so its squared norm needs only the norms of the weights. */
#include "model/nodes.h"

#include <string.h>

typedef struct penalty {
    pith_node node;
    pith_tensor hidden;
    pith_matrix weights;
    pith_panels panels;
    float *norms, *slopes; /* [padded units] */
    double *sums;          /* [panels] */
} penalty;

static double penalise_panel(const penalty *self, const pith_pass *pass, span columns)
{
    const pith_kernels *k = pass->kernels;
    const float contractive = (float)pass->config->contractive;
    const size_t width = columns.count, offset = self->weights.depth * columns.first;
    /* The weights of a one-hot label, which come last, are no part of the Jacobian. */
    const size_t floats = contractive > 0 ? pass->config->features * width : 0;
    float *norms = memset(self->norms + columns.first, 0, width * sizeof *norms);
    float *slopes = memset(self->slopes + columns.first, 0, width * sizeof *slopes);

    for (size_t at = offset; at < offset + floats; at += width) {
        const float *weights = self->weights.trained.weights + at;
        k->add_product(weights, weights, norms, width);
    }
    const pith_penalty terms = {self->hidden.activation, contractive, (float)pass->config->sparsity,
                                norms, min_size(width, self->hidden.width - columns.first)};
    double sum = 0;
    for (size_t row = 0; row < pass->rows; row++)
        sum += k->penalise(&terms, pith_values_at(&self->hidden, row) + columns.first,
                           pith_gradient_at(&self->hidden, row) + columns.first, slopes);
    k->scale(slopes, 2 * contractive, slopes, width);
    for (size_t at = offset; at < offset + floats; at += width)
        k->add_product(slopes, self->weights.trained.weights + at, self->weights.gradient + at,
                       width);
    return sum;
}

static void penalise_panels(void *context, pith_pass *pass, span panels, unsigned worker)
{
    (void)worker;
    const penalty *self = context;
    for (size_t panel = panels.first; panel < panels.first + panels.count; panel++)
        self->sums[panel] = penalise_panel(self, pass, pith_panel(self->panels, panel));
}

static void backward(pith_node *node, pith_pass *pass)
{
    penalty *self = (penalty *)node;
    size_t cost = mul_sizes(pith_panel(self->panels, 0).count * PITH_COST_COPY,
                            pass->rows + self->weights.depth);
    pith_share_out(pass, self->panels.count, 1, cost, penalise_panels, self);
    for (size_t panel = 0; panel < self->panels.count; panel++)
        pass->penalty += self->sums[panel];
}

void pith_add_penalty(pith_builder *b, pith_tensor hidden, pith_matrix weights)
{
    penalty self = {.node = {NULL, backward},
                    .hidden = hidden,
                    .weights = weights,
                    .panels = pith_cut_panels(b->kernels, hidden.width)};
    pith_use(b, &hidden, PITH_BACKWARD);
    size_t units = self.panels.padded;
    self.norms = pith_borrow(b, "penalty", "norms", units, sizeof(float), PITH_BACKWARD);
    self.slopes = pith_borrow(b, "penalty", "slopes", units, sizeof(float), PITH_BACKWARD);
    self.sums = pith_borrow(b, "penalty", "sums", self.panels.count, sizeof(double), PITH_BACKWARD);
    pith_add_node(b, "penalty", &self.node, sizeof self);
}
