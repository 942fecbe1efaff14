/* The dense, sparse and general products of every table, against sums in double precision. */
#include "guarded.h"

static const double DENSITIES[] = {0, 0.03, 0.2, 0.5, 0.9, 1};

static double sum_tolerance(size_t depth) { return 3e-7 * (double)(depth + 4); }

/* Fills in a and b. a is stored by rows or by columns. */
static void random_operands(pith_product *p, size_t lanes, double density)
{
    bool by_columns = random_chance(0.5);
    size_t lines = by_columns ? p->depth : p->rows, length = by_columns ? p->rows : p->depth;
    size_t stride = length + random_between(0, 3), readable = round_up(p->columns, lanes);
    p->a = guarded_matrix(lines, length, stride, density);
    p->a_stride = by_columns ? 1 : stride;
    p->a_step = by_columns ? stride : 1;
    p->b_stride = readable + random_between(0, 3);
    float *b = guarded_matrix(p->depth, readable, p->b_stride, 1);
    for (size_t k = 0; k < p->depth; k++)
        for (size_t c = p->columns; c < readable; c++)
            b[k * p->b_stride + c] = NAN;
    p->b = b;
    p->upcoming[0] = guarded_nans(0);
    p->upcoming_count = random_between(0, 100);
}

/* Fills in c, and starts the sums from zeros, a bias or c. */
static void random_result(pith_product *p)
{
    p->c_stride = p->columns + random_between(0, 3);
    size_t start = random_between(0, 2);
    if (start == 2) {
        p->start = p->c = guarded_matrix(p->rows, p->columns, p->c_stride, 1);
        p->start_stride = p->c_stride;
        return;
    }
    p->c = guarded_nans(p->rows ? (p->rows - 1) * p->c_stride + p->columns : 0);
    p->start = start ? guarded_uniform(p->columns, -1, 1) : NULL;
}

static bool takes_part(const uint64_t *masks, size_t r, size_t k)
{
    return !masks || (masks[r] >> k & 1);
}

/* [rows][columns], before any activation. */
static double *expected_sums(const pith_product *p, const uint64_t *masks)
{
    double *sums = scratch(p->rows * p->columns, sizeof *sums);
    for (size_t r = 0; r < p->rows; r++) {
        double *row = sums + r * p->columns;
        for (size_t c = 0; p->start && c < p->columns; c++)
            row[c] = p->start[r * p->start_stride + c];
        for (size_t k = 0; k < p->depth; k++)
            for (size_t c = 0; takes_part(masks, r, k) && c < p->columns; c++)
                row[c] += (double)p->a[r * p->a_stride + k * p->a_step] * p->b[k * p->b_stride + c];
    }
    return sums;
}

static void check_result(const pith_product *p, const double *sums, pith_activation activation)
{
    for (size_t r = 0; r < p->rows; r++)
        for (size_t c = 0; c < p->columns; c++)
            ASSERT_NEAR(p->c[r * p->c_stride + c], activated(activation, sums[r * p->columns + c]),
                        sum_tolerance(p->depth));
    check_gaps(p->c, p->rows, p->columns, p->c_stride);
    release_scratch();
}

static void describe_product(pith_isa isa, const pith_product *p)
{
    describe_case("%s, %zu rows, depth %zu, %zu columns", pith_isa_name(isa), p->rows, p->depth,
                  p->columns);
}

Test(products, dense_at_every_tile_remainder)
{
    FOR_EACH_ISA (isa) {
        const pith_kernels *kernels = kernels_of(isa);
        for (size_t rows = 0; rows <= 19; rows++) {
            for (size_t columns = 0; columns <= 2 * kernels->tile_columns + 1; columns++) {
                pith_product p = {.rows = rows, .columns = columns, .relu = random_chance(0.3)};
                p.depth = random_between(0, random_chance(0.05) ? 70 : 9);
                describe_product(isa, &p);
                random_operands(&p, kernels->lanes, 0.9);
                random_result(&p);
                const double *sums = expected_sums(&p, NULL);
                kernels->product(&p);
                check_result(&p, sums, p.relu ? PITH_RELU : PITH_LINEAR);
            }
        }
    }
}

/* Elements outside the masks become NaN, since they must not be used. */
static const uint64_t *random_masks(const pith_product *p, double density)
{
    uint64_t *masks = guarded(p->rows, sizeof *masks);
    for (size_t r = 0; r < p->rows; r++) {
        masks[r] = 0;
        for (size_t k = 0; k < p->depth; k++) {
            if (random_chance(density))
                masks[r] |= UINT64_C(1) << k;
            else
                ((float *)p->a)[r * p->a_stride + k * p->a_step] = NAN;
        }
    }
    return masks;
}

/* Columns of p->b as a panel of their own. */
static const float *panel_of(const pith_product *p, span columns)
{
    float *panel = guarded_nans(p->depth * columns.count);
    for (size_t i = 0; i < p->depth * columns.count; i++)
        panel[i] = p->b[i / columns.count * p->b_stride + columns.first + i % columns.count];
    return panel;
}

static void check_sparse(pith_isa isa, size_t vectors, size_t panels, double density)
{
    const pith_kernels *kernels = kernels_of(isa);
    pith_product p = {.rows = random_between(0, 9), .columns = vectors * kernels->lanes};
    p.depth = random_chance(0.4) ? PITH_BLOCK : random_between(0, PITH_BLOCK);
    describe_product(isa, &p);
    do
        random_operands(&p, kernels->lanes, 1);
    while (p.a_step != 1);
    random_result(&p);
    pith_sparse_product job = {.rows = p.rows,
                               .columns = p.columns,
                               .masks = random_masks(&p, density),
                               .a = p.a,
                               .a_stride = p.a_stride,
                               .start = p.start,
                               .start_stride = p.start_stride,
                               .c = p.c,
                               .c_stride = p.c_stride,
                               .relu = random_chance(0.3),
                               .upcoming = {p.upcoming[0], p.upcoming[0]},
                               .upcoming_count = p.upcoming_count};
    for (size_t i = 0; i < panels; i++)
        job.b[i] = panel_of(&p, aligned_part(p.columns, kernels->lanes, panels, i));
    const double *sums = expected_sums(&p, job.masks);
    kernels->sparse_product(&job);
    check_result(&p, sums, job.relu ? PITH_RELU : PITH_LINEAR);
}

Test(products, sparse_at_every_width_and_density)
{
    FOR_EACH_ISA (isa) {
        const size_t widest = kernels_of(isa)->panel_vectors;
        for (size_t i = 0; i < 4 * COUNT_OF(DENSITIES); i++) {
            const double density = DENSITIES[i % COUNT_OF(DENSITIES)];
            for (size_t vectors = 1; vectors <= widest; vectors++)
                check_sparse(isa, vectors, 1, density);
            for (size_t vectors = widest; kernels_of(isa)->paired && vectors <= 2 * widest;
                 vectors++)
                check_sparse(isa, vectors, 2, density);
        }
    }
}

/* Points p at a row-major copy of `stored`, which is [columns][depth]. */
static void use_transposed(pith_product *p, const float *stored, size_t stride)
{
    float *b = FLOATS(p->depth * p->columns);
    for (size_t i = 0; i < p->depth * p->columns; i++)
        b[i] = stored[i % p->columns * stride + i / p->columns];
    p->b = b;
    p->b_stride = p->columns;
}

Test(products, by_dot_products_at_every_remainder)
{
    FOR_EACH_ISA (isa) {
        for (size_t i = 0; i < 1000; i++) {
            pith_product p = {.rows = i % 7, .depth = i % 53, .columns = i % 37, .a_step = 1};
            describe_product(isa, &p);
            p.relu = random_chance(0.3);
            p.a_stride = p.depth + random_between(0, 3);
            p.b_stride = p.depth + random_between(0, 3);
            p.a = guarded_matrix(p.rows, p.depth, p.a_stride, 1);
            p.b = guarded_matrix(p.columns, p.depth, p.b_stride, 1);
            random_result(&p);
            pith_product plain = p;
            use_transposed(&plain, p.b, p.b_stride);
            const double *sums = expected_sums(&plain, NULL);
            kernels_of(isa)->dot_product(&p);
            check_result(&p, sums, p.relu ? PITH_RELU : PITH_LINEAR);
        }
    }
}

static void check_gemm(pith_isa isa, size_t m, size_t n, size_t k, unsigned form)
{
    pith_product p = {.rows = m, .depth = k, .columns = n};
    describe_product(isa, &p);
    random_result(&p);
    pith_gemm_args g = {.m = m, .n = n, .k = k, .c = p.c, .c_stride = p.c_stride};
    g.transpose_a = form & 1;
    g.transpose_b = form & 2;
    g.accumulate = p.start == p.c;
    g.bias = g.accumulate ? NULL : p.start;
    g.activation = g.accumulate ? PITH_LINEAR : (pith_activation)random_between(0, PITH_LINEAR);
    g.a_stride = (g.transpose_a ? m : k) + random_between(0, 3);
    g.b_stride = (g.transpose_b ? k : n) + random_between(0, 3);
    g.a = guarded_matrix(g.transpose_a ? k : m, g.transpose_a ? m : k, g.a_stride, 0.9);
    g.b = guarded_matrix(g.transpose_b ? n : k, g.transpose_b ? k : n, g.b_stride, 1);

    p.a = g.a;
    p.a_stride = g.transpose_a ? 1 : g.a_stride;
    p.a_step = g.transpose_a ? g.a_stride : 1;
    p.b = g.b;
    p.b_stride = g.b_stride;
    if (g.transpose_b)
        use_transposed(&p, g.b, g.b_stride);
    const double *sums = expected_sums(&p, NULL);
    pith_gemm(kernels_of(isa), &g);
    check_result(&p, sums, g.activation);
}

Test(products, gemm_in_every_form)
{
    /* Empty, then long in each direction, past every size of block. */
    static const size_t shapes[][3] = {{0, 5, 5},     {5, 0, 5},    {5, 5, 0},      {1, 1, 1},
                                       {1, 401, 785}, {3, 1, 1030}, {2, 1100, 17},  {1100, 3, 9},
                                       {530, 5, 270}, {9, 70, 257}, {33, 129, 129}, {16, 64, 64}};
    FOR_EACH_ISA (isa) {
        for (unsigned form = 0; form < 4; form++) {
            for (size_t i = 0; i < COUNT_OF(shapes); i++)
                check_gemm(isa, shapes[i][0], shapes[i][1], shapes[i][2], form);
            for (int i = 0; i < 60; i++) {
                size_t m = random_between(1, 20), n = random_between(1, 80);
                check_gemm(isa, m, n, random_between(1, 40), form);
            }
        }
    }
}
