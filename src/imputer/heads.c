/* Each column's distribution. Categories have a softmax. Numbers have one over their levels and,
 * unless those are all, a few normal components. These lie in the column's standard values, around
 * the linear prediction and in units of its spread. A column's outputs are
 *
 *   [COMPONENTS] means, [COMPONENTS] log-scales, [COMPONENTS] logits, [levels] logits. */
#include "imputer/imputer.h"
#include "likelihoods/categorical.h"

enum { COMPONENTS = 4, LOG_SCALES = COMPONENTS, LOGITS = 2 * COMPONENTS, FIXED = 3 * COMPONENTS };
enum { MOST_SHARES = PITH_MAX_CATEGORIES + 1 };
_Static_assert(COMPONENTS + PITH_MOST_LEVELS <= MOST_SHARES, "a column of numbers must fit");

#define LEAST_DEVIATION 0.03F /* of a component */
#define ROUNDING 0.3F         /* the deviation that rounding gives, in steps of the last decimal */
#define MOST_LOG_SCALE 4.0F
#define LOG_ROOT_TAU 0.9189385F

size_t pith_head_outputs(const pith_config *config)
{
    return (size_t)config->categories + config->levels + FIXED * pith_number_columns(config);
}

pith_head pith_head_of(const pith_pass *pass, size_t row, size_t feature)
{
    const pith_coding *c = &pass->codebook->columns[feature];
    const size_t first =
        c->first + (c->has_words ? 0 : pass->config->categories + (size_t)FIXED * c->number);
    return (pith_head){pass, c, pith_cells_at(pass, row)[feature], first,
                       pith_values_at(&pass->context->predictions, row) + first};
}

/* The softmax's part of the outputs: any components, then the slots. */
typedef struct choices {
    size_t first, components, count;
} choices;

static choices choices_of(const pith_coding *c)
{
    if (c->discrete)
        return (choices){c->has_words ? 0 : FIXED, 0, c->count};
    return (choices){LOGITS, COMPONENTS, COMPONENTS + c->count};
}

typedef struct normal {
    float mean, variance;
    float learned; /* the part of the variance that is not its floor */
} normal;

static normal component_of(const pith_head *h, size_t i)
{
    const pith_coding *c = h->coding;
    const float rounding =
        c->knee > 0 || c->decimals > 0 ? 0 : (float)fmin(ROUNDING / c->spread, 1);
    const float least = rounding > LEAST_DEVIATION ? rounding : LEAST_DEVIATION;
    const float log_scale = h->outputs[LOG_SCALES + i];
    const float scale =
        h->cell.spread * expf(log_scale < MOST_LOG_SCALE ? log_scale : MOST_LOG_SCALE);
    const float apart =
        ((float)i + 0.5F) / COMPONENTS - 0.5F; /* so that they start out different */
    return (normal){h->cell.centre + h->cell.spread * (h->outputs[i] + apart),
                    scale * scale + least * least, scale * scale};
}

/* Returns the logarithm of the sum of the components' densities, each times its logit's
 * exponential. Takes each one's share of that from its `shares`, and writes the gradient of the
 * means and scales. */
static float weigh_components(const pith_head *h, float weight, float *shares, float *gradient)
{
    normal normals[COMPONENTS];
    float logits[COMPONENTS], parts[COMPONENTS];
    for (size_t i = 0; i < COMPONENTS; i++) {
        const normal n = normals[i] = component_of(h, i);
        const float miss = n.mean - h->cell.value;
        logits[i] = h->outputs[LOGITS + i] - (miss * miss / n.variance + logf(n.variance)) / 2;
    }
    const float total = pith_softmax(h->pass->kernels, logits, COMPONENTS, parts);
    for (size_t i = 0; gradient && i < COMPONENTS; i++) {
        const normal n = normals[i];
        const float miss = n.mean - h->cell.value, factor = weight * parts[i] / n.variance;
        gradient[i] = factor * miss * h->cell.spread;
        gradient[LOG_SCALES + i] = h->outputs[LOG_SCALES + i] < MOST_LOG_SCALE
                                       ? factor * (1 - miss * miss / n.variance) * n.learned
                                       : 0;
        shares[i] -= parts[i];
    }
    return total - LOG_ROOT_TAU;
}

float pith_head_cost(const pith_head *h, float weight, float *gradient)
{
    const choices c = choices_of(h->coding);
    if (h->cell.slot < 0 && !c.components)
        return 0; /* a value that training never saw: the VAE judges it */
    float shares[MOST_SHARES],
        cost = pith_softmax(h->pass->kernels, h->outputs + c.first, c.count, shares);
    if (h->cell.slot < 0) {
        cost -= weigh_components(h, weight, shares, gradient);
    } else {
        const size_t own = c.components + (size_t)h->cell.slot;
        cost -= h->outputs[c.first + own];
        shares[own]--;
    }
    if (gradient)
        h->pass->kernels->scale(shares, weight, gradient + c.first, c.count);
    return cost;
}

static double rounded(const pith_coding *c, double value)
{
    const double shift = pow(10, c->decimals);
    return nearbyint(value * shift) / shift + 0.0; /* which makes -0 into 0 */
}

static double level_at(const pith_head *h, size_t slot)
{
    return h->pass->codebook->levels[h->coding->first + slot];
}

/* The mean of a component, in the data's units, by Gauss-Hermite quadrature. */
static double mean_of(const pith_coding *c, normal n)
{
    const double reach = sqrt(3.0 * n.variance);
    return (pith_plain_value(c, n.mean - reach) + 4 * pith_plain_value(c, n.mean) +
            pith_plain_value(c, n.mean + reach)) /
           6;
}

double pith_head_guess(const pith_head *h)
{
    const pith_coding *coding = h->coding;
    const choices c = choices_of(coding);
    if (coding->has_words) /* the last slot is for the rare ones, which have no name */
        return (double)pith_largest(h->outputs, c.count - 1);
    if (!coding->discrete && coding->low > coding->high)
        return NAN;
    float shares[MOST_SHARES];
    pith_softmax(h->pass->kernels, h->outputs + c.first, c.count, shares);
    double mean = 0, sum = 0;
    for (size_t i = 0; i < c.count; i++) {
        mean += shares[i] * (i < c.components ? mean_of(coding, component_of(h, i))
                                              : level_at(h, i - c.components));
        sum += shares[i];
    }
    mean /= sum; /* beside a large offset, the shares' rounding would show */
    if (!coding->discrete)
        return rounded(coding, mean);
    size_t nearest = 0;
    for (size_t i = 1; i < c.count; i++)
        nearest = fabs(level_at(h, i) - mean) < fabs(level_at(h, nearest) - mean) ? i : nearest;
    return level_at(h, nearest);
}

double pith_head_draw(const pith_head *h, float uniform, float noise)
{
    const pith_coding *coding = h->coding;
    const choices c = choices_of(coding);
    if (!coding->discrete && coding->low > coding->high)
        return NAN;
    const size_t count = c.count - coding->has_words;
    float shares[MOST_SHARES];
    pith_softmax(h->pass->kernels, h->outputs + c.first, count, shares);
    size_t chosen = 0;
    for (; chosen + 1 < count && uniform >= shares[chosen]; chosen++)
        uniform -= shares[chosen];
    if (chosen >= c.components)
        return coding->has_words ? (double)chosen : level_at(h, chosen - c.components);
    const normal n = component_of(h, chosen);
    return fmin(fmax(rounded(coding, pith_plain_value(coding, n.mean + sqrtf(n.variance) * noise)),
                     coding->low),
                coding->high);
}
