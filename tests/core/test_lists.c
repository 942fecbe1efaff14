/* Lists of non-zeros and the products over them, on every table, against double precision. */
#include "guarded.h"

static const double DENSITIES[] = {0, 0.03, 0.2, 0.5, 0.9, 1};

/* x[rows][units] and its lists, for a b[rows][columns]. */
typedef struct listed {
    size_t rows, units, columns, stride, b_stride;
    const float *x;
    pith_lists lists;
} listed;

static float x_at(const listed *l, size_t row, size_t unit) { return l->x[row * l->stride + unit]; }

static void make_lists(const pith_kernels *kernels, listed *l, double density)
{
    l->x = guarded_matrix(l->rows, l->units, l->stride, density);
    uint64_t *masks = scratch(div_up(l->rows, PITH_BLOCK) * l->stride, sizeof *masks);
    size_t total = 0;
    for (size_t i = 0; i < l->rows * l->units; i++) {
        const size_t row = i / l->units, unit = i % l->units;
        const uint64_t set = x_at(l, row, unit) != 0;
        masks[row / PITH_BLOCK * l->stride + unit] |= set << row % PITH_BLOCK;
        total += set;
    }
    l->lists = (pith_lists){l->units, guarded(total, sizeof(pith_nonzero)),
                            guarded(l->units + 1, sizeof(size_t))};
    kernels->list_nonzeros(l->x, l->stride, l->rows, masks, l->stride, l->b_stride, l->lists);
    cr_assert_eq(l->lists.bounds[l->units], total, "%s", current_case());
}

static void sweep(void (*check)(const pith_kernels *, const listed *))
{
    FOR_EACH_ISA (isa) {
        const pith_kernels *kernels = kernels_of(isa);
        for (size_t vectors = 1; vectors <= kernels->panel_vectors; vectors++) {
            for (size_t i = 0; i < 4 * COUNT_OF(DENSITIES); i++) {
                listed l = {.units = random_between(1, 9), .columns = vectors * kernels->lanes};
                l.rows =
                    random_chance(0.3) ? kernels->list_rows : random_between(1, kernels->list_rows);
                l.stride = l.units + random_between(0, 3);
                l.b_stride = random_between(vectors, kernels->panel_vectors) * kernels->lanes;
                describe_case("%s, %zu rows, %zu units, %zu columns", pith_isa_name(isa), l.rows,
                              l.units, l.columns);
                make_lists(kernels, &l, DENSITIES[i % COUNT_OF(DENSITIES)]);
                check(kernels, &l);
                release_scratch();
            }
        }
    }
}

static pith_list_product product_of(const listed *l)
{
    const size_t count = l->units * l->columns;
    pith_list_product p = {.lists = l->lists,
                           .columns = l->columns,
                           .b = guarded_matrix(l->rows, l->columns, l->b_stride, 1),
                           .c = guarded_uniform(count, -1, 1),
                           .trained.weights = guarded_uniform(count, -1, 1)};
    p.start = random_chance(0.5) ? p.c : NULL;
    return p;
}

static double *expected_sums(const listed *l, const pith_list_product *p)
{
    double *sums = scratch(l->units * l->columns, sizeof *sums);
    for (size_t i = 0; i < l->units * l->columns; i++) {
        sums[i] = p->start ? p->start[i] : 0;
        for (size_t row = 0; row < l->rows; row++)
            sums[i] +=
                (double)x_at(l, row, i / l->columns) * p->b[row * l->b_stride + i % l->columns];
    }
    return sums;
}

static void add_dots(const pith_kernels *kernels, pith_list_product *p)
{
    const size_t vectors = p->lists.bounds[p->lists.count] + kernels->lanes - 1;
    p->dots = guarded_uniform(vectors * kernels->lanes, 0, 0);
}

/* The product ran `times` times. dx must stay as it was where x is zero. */
static void check_dots(const pith_kernels *kernels, const listed *l, const pith_list_product *p,
                       const float *weights, int times)
{
    float *dx = guarded_nans((l->rows - 1) * l->stride + l->units);
    kernels->scatter_dots(l->lists, p->dots, dx, l->stride);
    for (size_t i = 0; i < l->rows * l->units; i++) {
        const size_t row = i / l->units, unit = i % l->units;
        double dot = 0;
        for (size_t c = 0; c < l->columns; c++)
            dot += (double)times * weights[unit * l->columns + c] * p->b[row * l->b_stride + c];
        if (x_at(l, row, unit) != 0)
            ASSERT_NEAR(dx[row * l->stride + unit], dot, 3e-7 * times * (double)(l->columns + 4));
        else
            cr_assert(isnan(dx[row * l->stride + unit]), "%s", current_case());
    }
    check_gaps(dx, l->rows, l->units, l->stride);
}

static void check_stored(const pith_kernels *kernels, const listed *l)
{
    pith_list_product p = product_of(l);
    if (random_chance(0.5))
        add_dots(kernels, &p);
    const double *sums = expected_sums(l, &p);
    kernels->list_product(&p);
    for (size_t i = 0; i < l->units * l->columns; i++)
        ASSERT_NEAR(p.c[i], sums[i], 3e-7 * (double)(l->rows + 4));
    if (p.dots) {
        kernels->list_product(&p);
        check_dots(kernels, l, &p, p.trained.weights, 2);
    }
}

Test(lists, products_and_dots_at_every_width_and_density) { sweep(check_stored); }

static void check_fused(const pith_kernels *kernels, const listed *l)
{
    const pith_adam_args args = {0.05, 0.9, 0.999, 1e-8, 0.3, random_between(1, 2000)};
    const pith_adam_step step = pith_adam_factors(&args);
    const size_t count = l->units * l->columns;
    pith_list_product p = product_of(l);
    p.step = &step;
    p.trained.mean = guarded_uniform(count, 0.5F, 2.5F);
    p.trained.square = guarded_uniform(count, 0.5F, 2.5F);
    const pith_trainable t = p.trained;
    const float *weights = guarded_copy(t.weights, count), *mean = guarded_copy(t.mean, count);
    const float *square = guarded_copy(t.square, count), *c = guarded_copy(p.c, count);
    if (random_chance(0.5))
        add_dots(kernels, &p);
    const double *sums = expected_sums(l, &p);
    kernels->list_product(&p);
    for (size_t i = 0; i < count; i++) {
        adam_state next = after_adam(&args, (adam_state){weights[i], mean[i], square[i]}, sums[i]);
        ASSERT_CLOSE(t.weights[i], next.weight);
        ASSERT_CLOSE(t.mean[i], next.mean);
        ASSERT_CLOSE(t.square[i], next.square);
    }
    cr_assert(same_bits(p.c, c, count * sizeof(float)), "%s: wrote c", current_case());
    if (p.dots)
        check_dots(kernels, l, &p, weights, 1);
}

Test(lists, adam_takes_the_sums_and_dots_use_the_weights_before_it) { sweep(check_fused); }
