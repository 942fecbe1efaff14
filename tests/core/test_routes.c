/* Whole models against the oracle, over seeded shapes, batch sizes and densities, so that every
 * dense, zero-skipping, fused and stored route of every table is taken. */
#include "model/model.h"
#include "oracle.h"

#define TOLERANCE 1e-4
#define KINK_MARGIN 2e-6
#define STEPS 3
#define SEEDS 50

/* The routes show in how the products are called, so each table is wrapped to count them. */
typedef enum route {
    DENSE,
    SPARSE_FORWARD,
    SPARSE_FUSED,
    SPARSE_STORED,
    SPARSE_WITH_DX,
    SPARSE_DY,
    ROUTES
} route;

static struct {
    const pith_kernels *real;
    pith_kernels counting;
    bool stores_gradients;
    size_t taken[ROUTES];
} tables[PITH_ISA_COUNT], *current;

static void count_product(const pith_product *product)
{
    /* Only a bias has an input with no step; its product is always dense. */
    current->taken[DENSE] += product->a_step != 0;
    current->real->product(product);
}

static void count_sparse_product(const pith_sparse_product *product)
{
    current->taken[SPARSE_FORWARD]++;
    current->real->sparse_product(product);
}

static void count_list_product(const pith_list_product *product)
{
    const bool of_weights = product->trained.weights;
    current->taken[SPARSE_FUSED] += product->step != NULL;
    current->taken[SPARSE_STORED] += current->stores_gradients && of_weights;
    current->taken[SPARSE_WITH_DX] += product->dots != NULL;
    current->taken[SPARSE_DY] += !of_weights;
    current->real->list_product(product);
}

static void count_routes(pith_model *model)
{
    current = &tables[info_of(model).isa];
    if (!current->real) {
        current->real = model->weights->kernels;
        current->counting = *current->real;
        current->counting.product = count_product;
        current->counting.sparse_product = count_sparse_product;
        current->counting.list_product = count_list_product;
    }
    current->stores_gradients = model->options.keep_gradients;
    model->weights->kernels = &current->counting;
}

/* Small values are as likely as large ones. */
static uint32_t random_size(size_t most)
{
    return (uint32_t)random_between(1, random_chance(0.3) ? min_size(most, 20) : most);
}

static void randomise_objective(pith_config *c)
{
    c->likelihood = random_chance(0.4) ? PITH_BERNOULLI : (pith_likelihood)random_between(1, 3);
    c->fixed_scale = c->likelihood >= PITH_MSE && random_chance(0.3) ? 0.8 : 0;
    c->missing = random_chance(0.25);
    c->classes = random_chance(0.25) ? (uint32_t)random_between(2, 20) : 0;
    if (random_chance(0.25)) {
        c->model = PITH_AE;
        c->contractive = c->hidden.count && !c->conv.count && random_chance(0.6) ? 0.05 : 0;
        c->sparsity = c->hidden.count + c->conv.count && random_chance(0.5) ? 0.05 : 0;
        return;
    }
    c->beta = random_chance(0.5) ? 1 : 2.5;
    c->samples = random_chance(0.6) ? 1 : (uint32_t)random_between(2, 5);
    c->iwae = c->samples > 1 && random_chance(0.6);
    c->free_bits = !c->iwae && random_chance(0.3) ? 0.05 : 0;
}

/* Whether the oracle has room for it, and takes little time over it. */
static bool affordable(const pith_config *c)
{
    size_t width = c->features, widest = width, work = 40 * width, channels = c->shape.channels;
    for (size_t i = 0; i < c->conv.count; channels = c->conv.width[i++]) {
        width =
            (size_t)(c->shape.width >> (i + 1)) * (c->shape.height >> (i + 1)) * c->conv.width[i];
        widest = max_size(widest, width);
        work += width * 16 * channels;
    }
    for (size_t i = 0; i < c->hidden.count; width = c->hidden.width[i++])
        work += width * c->hidden.width[i];
    work = (work + width * c->latent) * (c->batch_size + 10) * c->samples;
    return widest + c->classes <= ORACLE_MAX_WIDTH && work <= 3000000;
}

static pith_config random_config(pith_layers conv, pith_shape shape)
{
    pith_config c = config_of(1, "scaling=none lr=0.003");
    c.conv = conv;
    c.shape = shape;
    c.features = conv.count ? shape.width * shape.height * shape.channels
                            : random_size(random_chance(0.3) ? 900 : 200);
    c.hidden.count = random_chance(0.5)
                         ? !conv.count
                         : (uint32_t)random_between(0, ORACLE_MAX_HIDDEN - conv.count);
    for (size_t i = 0; i < c.hidden.count; i++)
        c.hidden.width[i] = random_size(random_chance(0.3) ? 500 : 150);
    c.latent = random_size(70);
    c.batch_size = random_size(conv.count ? 40 : 300);
    c.activation = random_chance(0.7) ? PITH_RELU : (pith_activation)random_between(1, 2);
    c.weight_decay = random_chance(0.3) ? 0.5 : 0;
    randomise_objective(&c);
    return c;
}

static pith_config dense_config(void) { return random_config((pith_layers){0}, (pith_shape){0}); }

static pith_config conv_config(void)
{
    pith_layers conv = {.count = (uint32_t)random_between(1, ORACLE_MAX_HIDDEN)};
    pith_shape shape = {.channels = (uint32_t)random_between(1, 4)};
    shape.width = (uint32_t)random_between(1U << conv.count, 28);
    shape.height = (uint32_t)random_between(1U << conv.count, 28);
    for (size_t i = 0; i < conv.count; i++)
        conv.width[i] = random_size(80);
    return random_config(conv, shape);
}

static pith_data random_batch(const pith_config *c, size_t rows)
{
    static const double densities[] = {0, 0.02, 0.2, 0.2, 0.5, 0.8, 1, 1};
    pith_data batch = random_rows(rows, c->features, densities[random_between(0, 7)]);
    for (size_t i = 0; c->missing && i < rows * c->features; i++)
        if (random_chance(0.1))
            ((float *)batch.values)[i] = NAN;
    int32_t *labels = scratch(rows, sizeof *labels);
    for (size_t row = 0; c->classes && row < rows; row++)
        labels[row] = (int32_t)random_between(0, c->classes - 1);
    batch.labels = labels;
    return batch;
}

/* Shifted biases make ReLU layers anything from all zeros to none. */
static float *starting_weights(const pith_model *model)
{
    float *weights = weights_of(model), *next = weights;
    pith_tensor_info info;
    for (size_t i = 0; pith_tensor_at(model, i, &info); i++, next += info.count) {
        float shift = random_chance(0.5) ? 0 : random_uniform(-0.6F, 0.6F);
        for (size_t j = 0; info.rank == 1 && j < info.count; j++)
            next[j] = random_uniform(-0.2F, 0.2F) + shift;
    }
    return weights;
}

/* One step's inputs, and what it must give. */
typedef struct trial {
    pith_data batch;
    const float *noise, *weights;
    oracle_result expected;
    float *updated, *slack; /* [parameters]: after Adam, and how far rounding may move each */
} trial;

static trial draw_trial(const pith_model *model, const float *weights, size_t rows)
{
    const pith_config *c = pith_get_config(model);
    trial t = {.weights = weights};
    int attempts = 0;
    do {
        attempts++;
        cr_assert_lt(attempts, 100, "%s: every batch touches a kink", current_case());
        t.batch = random_batch(c, rows);
        t.noise = c->model == PITH_VAE ? normal_floats(c->samples * rows * c->latent) : NULL;
        t.expected = oracle_step(model, weights, &t.batch, t.noise);
    } while (t.expected.margin < KINK_MARGIN);
    return t;
}

typedef struct moments {
    double mean, square, error; /* `error` bounds that of any gradient so far */
} moments;

/* Adam divides by the gradient's size, so a weight with a tiny gradient has much slack. */
static void expect_update(const pith_model *model, trial *t, moments *state, int step)
{
    const pith_config *c = pith_get_config(model);
    t->updated = FLOATS(info_of(model).parameters);
    t->slack = FLOATS(info_of(model).parameters);
    double mean_share = 1 - pow(0.9, step), square_share = 1 - pow(0.999, step);
    pith_tensor_info info;
    for (size_t index = 0, first = 0; pith_tensor_at(model, index, &info); index++) {
        double largest = 0;
        for (size_t i = first; i < first + info.count; i++)
            largest = fmax(largest, fabsf(t->expected.gradients[i]));
        for (size_t i = first; i < first + info.count; i++) {
            moments *m = &state[i];
            double gradient = t->expected.gradients[i];
            m->mean += 0.1 * (gradient - m->mean);
            m->square += 0.001 * (gradient * gradient - m->square);
            m->error = fmax(m->error, TOLERANCE * largest);
            double size = sqrt(m->square / square_share) + 1e-8;
            t->updated[i] = (float)(t->weights[i] * (1 - c->lr * c->weight_decay) -
                                    c->lr * m->mean / mean_share / size);
            /* An unused weight stays put. Under l1 a zero may also be signs that cancel. */
            bool unused = m->square == 0 && c->likelihood != PITH_L1;
            t->slack[i] = (float)(2e-7 + (unused ? 0 : c->lr * m->error / size));
        }
        first += info.count;
    }
}

static void check_tensors(const pith_model *model, const trial *t, bool keeps_gradients)
{
    const float *weights = weights_of(model);
    const float *gradients = keeps_gradients ? gradients_of(model) : NULL;
    pith_tensor_info info;
    for (size_t index = 0, first = 0; pith_tensor_at(model, index, &info); index++) {
        double error =
            gradients ? relative_error(gradients + first, t->expected.gradients + first, info.count)
                      : 0;
        cr_assert_leq(error, TOLERANCE, "%s: the gradient of %s is off by %.3g", current_case(),
                      info.name, error);
        for (size_t i = first; i < first + info.count; i++)
            check_near(weights[i], t->updated[i], t->slack[i], info.name, __LINE__);
        first += info.count;
    }
}

static void check_step(pith_model *model, const trial *t, bool keeps_gradients)
{
    const pith_config *c = pith_get_config(model);
    size_t codes = t->batch.rows * c->latent;
    set_weights(model, t->weights);
    float *means = FLOATS(codes), *outputs = FLOATS(t->batch.rows * c->features);
    OK(pith_encode(model, &t->batch, means, NULL, &last_error));
    ASSERT_NEAR(relative_error(means, t->expected.means, codes), 0, TOLERANCE);
    if (c->model == PITH_AE) {
        OK(pith_reconstruct(model, &t->batch, outputs, &last_error));
        ASSERT_NEAR(relative_error(outputs, t->expected.outputs, t->batch.rows * c->features), 0,
                    TOLERANCE);
    }

    pith_losses losses, expected = t->expected.losses;
    OK(pith_replay_step(model, &t->batch, t->noise, true, &losses, &last_error));
    ASSERT_NEAR(losses.reconstruction, expected.reconstruction,
                1e-5 * (1 + fabs(expected.reconstruction)));
    ASSERT_NEAR(losses.kl, expected.kl, 1e-5 * (1 + expected.kl));
    ASSERT_NEAR(losses.objective, expected.objective, 1e-5 * (1 + fabs(expected.objective)));
    check_tensors(model, t, keeps_gradients);
}

/* Two models for each table, with and without stored gradients, follow one oracle. */
static void check_config(const pith_config *c, unsigned seed)
{
    pith_model *models[2 * PITH_ISA_COUNT] = {NULL};
    size_t count = 0;
    describe_case("seed %u", seed);
    pith_data first = random_rows(8, c->features, 0.5);
    first.labels = scratch(8, sizeof(int32_t));
    FOR_EACH_ISA (isa) {
        for (int keep = 0; keep < 2; keep++) {
            pith_options options = {.isa = isa, .threads = 1, .keep_gradients = keep};
            models[count] = model_from(c, options);
            OK(pith_adapt(models[count++], &first, &last_error));
        }
    }
    const float *weights = starting_weights(models[0]);
    moments *state = scratch(info_of(models[0]).parameters, sizeof *state);
    for (int step = 1; step <= STEPS; step++) {
        size_t rows = step == 2 ? random_size(c->batch_size) : c->batch_size;
        trial t = draw_trial(models[0], weights, rows);
        expect_update(models[0], &t, state, step);
        for (size_t i = 0; i < count; i++) {
            describe_case("seed %u, %s, %s, step %d: %zu rows of %u, hidden %u x%u, latent %u, "
                          "activation %d, likelihood %d, model %d, %u samples, iwae %d, %u "
                          "classes, conv %u x%u on %ux%u",
                          seed, pith_isa_name(info_of(models[i]).isa), i % 2 ? "stored" : "fused",
                          step, rows, c->features, c->hidden.width[0], c->hidden.count, c->latent,
                          c->activation, c->likelihood, c->model, c->samples, c->iwae, c->classes,
                          c->conv.width[0], c->conv.count, c->shape.width, c->shape.height);
            count_routes(models[i]);
            check_step(models[i], &t, i % 2);
        }
        weights = t.updated;
    }
    while (count)
        pith_destroy(models[--count]);
    release_scratch();
}

/* PITH_TEST_SEEDS asks for a longer search, or a shorter one. */
static unsigned long seed_count(void)
{
    const char *asked = getenv("PITH_TEST_SEEDS");
    return asked ? strtoul(asked, NULL, 10) : SEEDS;
}

static void search(pith_config (*draw_config)(void), unsigned long seeds)
{
    for (unsigned seed = 0; seed < seeds; seed++) {
        seed_random(seed);
        pith_config config = draw_config();
        while (!affordable(&config))
            config = draw_config();
        check_config(&config, seed);
    }
}

Test(routes, dense_models_follow_the_oracle_on_every_route)
{
    search(dense_config, seed_count());
    FOR_EACH_ISA (isa) {
        /* A shortened search need not reach the rarest route. */
        for (route r = DENSE; r < (seed_count() < SEEDS ? SPARSE_DY : ROUTES); r++)
            cr_expect_gt(tables[isa].taken[r], 0, "%s never took route %d", pith_isa_name(isa), r);
    }
}

Test(routes, convolutional_models_follow_the_oracle) { search(conv_config, seed_count() / 2); }
