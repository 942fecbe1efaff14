/* The noise streams: their distributions, and that any element can be reached directly. */
#include "guarded.h"

enum { DRAWS = 40000 };
static const pith_noise STREAM = {.seed = 7, .step = 3, .purpose = 1};

static void check_entry(const pith_kernels *kernels, size_t count)
{
    /* Also across the points where a 32-bit index or counter would wrap. */
    static const uint64_t origins[] = {0, (UINT64_C(1) << 32) - 70, (UINT64_C(1) << 34) - 70};
    uint64_t origin = origins[count % COUNT_OF(origins)];
    size_t skipped = random_between(0, 130);
    float *uniform = FLOATS(skipped + count), *normal = FLOATS(skipped + count);
    pith_kernels_scalar.uniform(STREAM, origin, uniform, skipped + count);
    pith_kernels_scalar.normal(STREAM, origin, normal, skipped + count);

    float *x = guarded_uniform(count, 0, 1);
    for (size_t i = 0; i < count; i += 5)
        x[i] = (const float[]){0, 1, NAN}[i % 3];
    float *u = guarded_nans(count), *n = guarded_nans(count), *bits = guarded_copy(x, count);
    float *dropped = guarded_uniform(count, 2, 2), *jittered = guarded_uniform(count, 2, 2);
    uint64_t first = origin + skipped;
    kernels->uniform(STREAM, first, u, count);
    kernels->normal(STREAM, first, n, count);
    kernels->binarize(STREAM, first, pith_one_row(bits, count));
    kernels->drop(STREAM, first, 0.3F, pith_one_row(dropped, count));
    kernels->jitter(STREAM, first, 0.5F, pith_one_row(jittered, count));
    for (size_t i = 0; i < count; i++) {
        ASSERT_NEAR(u[i], uniform[skipped + i], 0);
        ASSERT_CLOSE(n[i], normal[skipped + i]);
        ASSERT_NEAR(isnan(bits[i]) ? -1 : bits[i], isnan(x[i]) ? -1 : u[i] < x[i], 0);
        ASSERT_NEAR(dropped[i], u[i] < 0.3F ? 0 : 2, 0);
        ASSERT_CLOSE(jittered[i], 2 + 0.5 * n[i]);
    }
}

Test(noise, every_table_enters_the_same_stream_anywhere) { sweep_counts(check_entry); }

Test(noise, rows_go_on_in_the_stream_and_leave_their_gaps)
{
    FOR_EACH_ISA (isa) {
        for (size_t width = 1; width < 140; width += random_between(1, 9)) {
            describe_case("%s, width %zu", pith_isa_name(isa), width);
            pith_rows rows = {NULL, random_between(1, 6), width, width + random_between(0, 3)};
            rows.values = guarded_matrix(rows.count, width, rows.stride, 0);
            float *normal = guarded_nans(rows.count * width);
            kernels_of(isa)->normal(STREAM, 5 * width, normal, rows.count * width);
            kernels_of(isa)->jitter(STREAM, 5 * width, 1, rows);
            for (size_t i = 0; i < rows.count * width; i++)
                ASSERT_NEAR(rows.values[i / width * rows.stride + i % width], normal[i], 0);
            check_gaps(rows.values, rows.count, width, rows.stride);
        }
    }
}

static int ascending(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Kolmogorov and Smirnov's statistic, which true draws keep below 1.95 in 999 of 1,000 cases. */
static double distance_from(float *draws, bool normal)
{
    qsort(draws, DRAWS, sizeof *draws, ascending);
    double distance = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        double below = normal ? erfc(-draws[i] / M_SQRT2) / 2 : draws[i];
        distance = fmax(distance, fabs(below - ((double)i + 0.5) / DRAWS));
    }
    return distance * sqrt(DRAWS);
}

Test(noise, draws_have_their_distributions)
{
    float *draws = FLOATS(DRAWS);
    kernels_of(PITH_ISA_AUTO)->uniform(STREAM, 0, draws, DRAWS);
    cr_assert_lt(distance_from(draws, false), 1.95);
    cr_assert(draws[0] > 0 && draws[DRAWS - 1] < 1);
    kernels_of(PITH_ISA_AUTO)->normal(STREAM, 0, draws, DRAWS);
    cr_assert_lt(distance_from(draws, true), 1.95);
    cr_assert(draws[0] < -3.5F && draws[DRAWS - 1] > 3.5F);
}

/* Neither the values nor their squares may be correlated. */
static void check_independent(const float *a, const float *b)
{
    double values = 0, squares = 0;
    for (size_t i = 0; i < DRAWS; i++) {
        values += a[i] * b[i];
        squares += (a[i] * a[i] - 1) * (b[i] * b[i] - 1) / 2;
    }
    ASSERT_NEAR(values / sqrt(DRAWS), 0, 4);
    ASSERT_NEAR(squares / sqrt(DRAWS), 0, 4);
}

Test(noise, neighbours_and_other_streams_are_independent)
{
    const uint64_t high = UINT64_C(1) << 32;
    const pith_noise others[] = {
        {8, 3, 1}, {7 + high, 3, 1}, {7, 4, 1}, {7, 3 + high, 1}, {7, 3, 2}};
    float *draws = FLOATS(DRAWS + 64), *other = FLOATS(DRAWS);
    kernels_of(PITH_ISA_AUTO)->normal(STREAM, 0, draws, DRAWS + 64);
    for (size_t lag = 1; lag <= 64; lag *= 2) {
        describe_case("lag %zu", lag);
        check_independent(draws, draws + lag);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        describe_case("stream %zu", i);
        kernels_of(PITH_ISA_AUTO)->normal(others[i], 0, other, DRAWS);
        check_independent(draws, other);
    }
    kernels_of(PITH_ISA_AUTO)->normal(STREAM, 4 * high, other, DRAWS);
    check_independent(draws, other);
}
