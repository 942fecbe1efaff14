#include "oracle.h"

#include "oracle_layers.h"

typedef double vector[ORACLE_MAX_WIDTH];

/* values[i] enters layers[i]; the last is the input of whatever follows the stack. */
typedef struct stack {
    size_t count, label_at; /* the label joins values[label_at] */
    layer layers[ORACLE_MAX_HIDDEN + 1];
    vector values[ORACLE_MAX_HIDDEN + 1];
} stack;

typedef struct oracle {
    const pith_config *config;
    const pith_data *batch;
    const float *weights, *noise;
    double *gradients;
    stack encoder, decoder;
    layer to_mean, to_log_variance, to_output;
    size_t scale_offset;
    size_t row;
    vector mean, log_variance, kl_weight;
    oracle_result result;
} oracle;

static double near_kink(oracle *o, double distance)
{
    o->result.margin = fmin(o->result.margin, fabs(distance));
    return distance;
}

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }
static double sign(double x) { return (x > 0) - (x < 0); }

static double activate(oracle *o, double x)
{
    if (o->config->activation == PITH_RELU)
        return fmax(near_kink(o, x), 0);
    return o->config->activation == PITH_TANH ? tanh(x) : sigmoid(x);
}

static double slope_at(const oracle *o, double h)
{
    if (o->config->activation == PITH_RELU)
        return h > 0;
    return o->config->activation == PITH_TANH ? 1 - h * h : h * (1 - h);
}

/* Gives the stack's output, from the first `width` of values[0]. */
static const double *run_stack(oracle *o, stack *s, size_t width)
{
    for (size_t i = 0;; i++) {
        for (size_t label = 0; i == s->label_at && label < o->config->classes; label++)
            s->values[i][width + label] = label == (size_t)o->batch->labels[o->row];
        if (i == s->count)
            return s->values[i];
        forward(&s->layers[i], s->values[i], s->values[i + 1]);
        width = s->layers[i].outputs;
        for (size_t j = 0; j < width; j++)
            s->values[i + 1][j] = activate(o, s->values[i + 1][j]);
    }
}

/* Adds the penalties on the first hidden layer to the objective, their gradient by that layer's
 * activations to dh, and their direct one to its weights. */
static void penalise(oracle *o, double *dh)
{
    const pith_config *c = o->config;
    const layer *first = &o->encoder.layers[0];
    for (size_t j = 0; j < first->outputs; j++) {
        double h = o->encoder.values[1][j], slope = slope_at(o, h), norm = 0;
        for (size_t i = 0; c->contractive > 0 && i < c->features; i++) {
            double w = first->weight[j * first->inputs + i];
            norm += w * w;
            first->weight_gradient[j * first->inputs + i] += 2 * c->contractive * slope * slope * w;
        }
        double bend = c->activation == PITH_TANH ? -2 * h : 1 - 2 * h;
        if (c->activation != PITH_RELU)
            dh[j] += 2 * c->contractive * norm * slope * bend;
        dh[j] += c->sparsity * sign(c->activation == PITH_TANH ? near_kink(o, h) : h);
        o->result.losses.objective += c->contractive * slope * slope * norm + c->sparsity * fabs(h);
    }
}

/* Turns the gradient by the stack's output into that by its input. */
static void unwind_stack(oracle *o, const stack *s, double *gradient)
{
    for (size_t i = s->count; i-- > 0;) {
        if (i == 0 && s == &o->encoder && o->config->model == PITH_AE)
            penalise(o, gradient);
        vector dy = {0};
        for (size_t j = 0; j < s->layers[i].outputs; j++)
            dy[j] = gradient[j] * slope_at(o, s->values[i + 1][j]);
        memset(gradient, 0, sizeof(vector));
        backward(&s->layers[i], s->values[i], dy, gradient);
    }
}

static double cell(const oracle *o, size_t j)
{
    return ((const float *)o->batch->values)[o->row * o->config->features + j];
}

static void encode(oracle *o)
{
    for (size_t j = 0; j < o->config->features; j++)
        o->encoder.values[0][j] = isnan(cell(o, j)) ? 0 : cell(o, j);
    const double *h = run_stack(o, &o->encoder, o->config->features);
    forward(&o->to_mean, h, o->mean);
    forward(&o->to_log_variance, h, o->log_variance);
}

static double unit_kl(const oracle *o, size_t j)
{
    return (o->mean[j] * o->mean[j] + exp(o->log_variance[j]) - o->log_variance[j] - 1) / 2;
}

static double draw(const oracle *o, size_t sample, size_t j)
{
    return o->noise ? o->noise[(sample * o->batch->rows + o->row) * o->config->latent + j] : 0;
}

/* The cost of feature j. Replaces *y by its gradient; both gradients are scaled by `weight`. */
static double cell_cost(oracle *o, size_t j, double *y, double weight)
{
    const pith_config *c = o->config;
    double x = cell(o, j), output = *y, mean = c->likelihood ? output : sigmoid(output);
    o->result.outputs[o->row * c->features + j] = (float)mean;
    *y = 0;
    if (isnan(x))
        return 0;
    if (c->likelihood == PITH_BERNOULLI) {
        *y = weight * (mean - x);
        return fmax(output, 0) + log1p(exp(-fabs(output))) - x * output;
    }
    size_t p = o->scale_offset + (c->likelihood == PITH_GAUSSIAN ? j : 0);
    double learned = c->fixed_scale > 0 ? 0 : exp((double)o->weights[p]);
    double scale = c->fixed_scale > 0 ? c->fixed_scale : sqrt(c->variance_floor + learned);
    double r = (output - x) / scale;
    bool laplace = c->likelihood == PITH_L1;
    *y = weight * (laplace ? sign(near_kink(o, r)) : r) / scale;
    if (learned > 0)
        o->gradients[p] +=
            weight * (1 - (laplace ? fabs(r) : r * r)) * learned / (2 * scale * scale);
    return laplace ? fabs(r) + log(2 * scale) : r * r / 2 + log(scale * sqrt(2 * M_PI));
}

/* One draw's reconstruction cost. Unless dz is NULL, backpropagates `weight` times it into dz. */
static double decode(oracle *o, size_t sample, double weight, double *dz)
{
    for (size_t j = 0; j < o->config->latent; j++)
        o->decoder.values[0][j] = o->mean[j] + exp(o->log_variance[j] / 2) * draw(o, sample, j);
    const double *h = run_stack(o, &o->decoder, o->config->latent);
    vector y = {0};
    forward(&o->to_output, h, y);
    double cost = 0;
    for (size_t j = 0; j < o->config->features; j++)
        cost += cell_cost(o, j, &y[j], weight);
    if (dz) {
        backward(&o->to_output, h, y, dz);
        unwind_stack(o, &o->decoder, dz);
    }
    return cost;
}

/* Each draw's normalised importance weight; adds the bound to the objective. */
static void weigh_draws(oracle *o, double *weights)
{
    size_t samples = o->config->samples;
    double top = -INFINITY, sum = 0;
    for (size_t k = 0; k < samples; k++) {
        weights[k] = -decode(o, k, 0, NULL);
        for (size_t j = 0; j < o->config->latent; j++) {
            double z = o->decoder.values[0][j], noise = draw(o, k, j);
            weights[k] -= o->config->beta * (z * z - noise * noise - o->log_variance[j]) / 2;
        }
        top = fmax(top, weights[k]);
    }
    for (size_t k = 0; k < samples; k++)
        sum += weights[k] = exp(weights[k] - top);
    for (size_t k = 0; k < samples; k++)
        weights[k] /= sum;
    o->result.losses.objective -= top + log(sum / (double)samples);
}

static void train_on_row(oracle *o)
{
    const pith_config *c = o->config;
    encode(o);
    double weights[ORACLE_MAX_SAMPLES] = {0}, ratio_weight = c->iwae ? c->beta : 0;
    if (c->iwae)
        weigh_draws(o, weights);
    vector d_mean = {0}, d_log_variance = {0}, dh = {0};
    for (size_t k = 0; k < c->samples; k++) {
        vector dz = {0};
        double weight = c->iwae ? weights[k] : 1.0 / c->samples, cost = decode(o, k, weight, dz);
        o->result.losses.reconstruction += cost / c->samples;
        o->result.losses.objective += c->iwae ? 0 : weight * cost;
        for (size_t j = 0; j < c->latent; j++) {
            double z = o->decoder.values[0][j], total = dz[j] + weight * ratio_weight * z;
            if (c->iwae) /* doubly reparameterised */
                total = (1 - c->beta + c->beta * weight) *
                        (total - weight * c->beta * (z - o->mean[j]) / exp(o->log_variance[j]));
            d_mean[j] += total;
            d_log_variance[j] += total * (z - o->mean[j]) / 2;
        }
    }
    for (size_t j = 0; j < c->latent; j++) {
        o->result.means[o->row * c->latent + j] = (float)o->mean[j];
        d_mean[j] += o->kl_weight[j] * o->mean[j];
        d_log_variance[j] += o->kl_weight[j] * (exp(o->log_variance[j]) - 1) / 2;
    }
    backward(&o->to_mean, o->encoder.values[o->encoder.count], d_mean, dh);
    backward(&o->to_log_variance, o->encoder.values[o->encoder.count], d_log_variance, dh);
    unwind_stack(o, &o->encoder, dh);
}

/* The analytic KL comes first, since free bits judge each unit by the whole batch. */
static void weigh_units(oracle *o)
{
    const pith_config *c = o->config;
    vector kl = {0};
    for (o->row = 0; o->row < o->batch->rows; o->row++) {
        encode(o);
        for (size_t j = 0; j < c->latent; j++)
            kl[j] += unit_kl(o, j);
    }
    double free = c->free_bits * (double)o->batch->rows;
    for (size_t j = 0; j < c->latent; j++) {
        o->result.losses.kl += kl[j];
        if (!c->iwae) {
            o->kl_weight[j] = free == 0 || near_kink(o, kl[j] / free - 1) > 0 ? c->beta : 0;
            o->result.losses.objective += c->beta * fmax(kl[j], free);
        }
    }
}

static void add_layers(oracle *o, const pith_model *model, stack *s, const char *stem, size_t count)
{
    for (size_t number = 1; number <= count; number++)
        s->layers[s->count++] = find_layer(model, o->weights, o->gradients, stem, number);
}

static void find_layers(oracle *o, const pith_model *model)
{
    const pith_config *c = o->config;
    add_layers(o, model, &o->encoder, "encoder.conv", c->conv.count);
    o->encoder.label_at = o->encoder.count;
    add_layers(o, model, &o->encoder, "encoder.fc", c->hidden.count);
    o->to_mean = find_layer(model, o->weights, o->gradients, "encoder.fc_mu", 0);
    if (c->model == PITH_VAE)
        o->to_log_variance = find_layer(model, o->weights, o->gradients, "encoder.fc_logvar", 0);
    add_layers(o, model, &o->decoder, "decoder.fc", c->hidden.count + 1);
    add_layers(o, model, &o->decoder, "decoder.deconv", c->conv.count);
    o->to_output = o->decoder.layers[--o->decoder.count];
    o->scale_offset = tensor_offset(model, "pith.likelihood.log_variance", NULL);
}

oracle_result oracle_step(const pith_model *model, const float *weights, const pith_data *batch,
                          const float *noise)
{
    const pith_config *c = pith_get_config(model);
    size_t count = info_of(model).parameters, rows = batch->rows;
    oracle *o = scratch(1, sizeof *o);
    *o = (oracle){.config = c, .batch = batch, .weights = weights, .noise = noise};
    o->gradients = scratch(count, sizeof(double));
    o->result = (oracle_result){.gradients = FLOATS(count),
                                .means = FLOATS(rows * c->latent),
                                .outputs = FLOATS(rows * c->features),
                                .margin = INFINITY};
    find_layers(o, model);
    if (c->model == PITH_VAE)
        weigh_units(o);
    for (o->row = 0; o->row < rows; o->row++)
        train_on_row(o);

    for (size_t i = 0; i < count; i++)
        o->result.gradients[i] = (float)o->gradients[i];
    pith_losses *losses = &o->result.losses;
    losses->reconstruction /= (double)rows;
    losses->kl /= (double)rows;
    losses->objective /= (double)rows;
    losses->loss = losses->reconstruction + losses->kl;
    return o->result;
}
