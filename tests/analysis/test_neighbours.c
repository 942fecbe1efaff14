/* The neighbour search and t-SNE on sets large enough for threads and trees. */
#include "analysis/neighbours.h"
#include "synthetic.h"

enum { COUNT = 10 };

static pith_status search(analysis_workspace *workspace, void *context)
{
    void **arguments = context;
    return pith_find_neighbours(workspace, *(point_set *)arguments[0], COUNT, arguments[1]);
}

static neighbour *neighbours_of(point_set points, pith_analysis_options options)
{
    neighbour *found = scratch(points.rows * COUNT, sizeof *found);
    OK(pith_workspace_run(&options, points.rows, search, (void *[]){&points, found}, &last_error));
    return found;
}

/* How many other points lie nearer to `row` than `other` does. */
static size_t rank_of(point_set points, size_t row, size_t other)
{
    const float *own = point_at(points, row);
    double limit = squared_distance(own, point_at(points, other), points.dimensions) * (1 - 1e-6);
    size_t rank = 0;
    for (size_t i = 0; i < points.rows; i++)
        rank += i != row && squared_distance(own, point_at(points, i), points.dimensions) < limit;
    return rank;
}

/* The share of true neighbours found, over some 40 rows. */
static double recall(point_set points, const neighbour *found)
{
    size_t right = 0, tried = 0;
    for (size_t row = 0; row < points.rows; row += points.rows / 40 + 1)
        for (size_t i = 0; i < COUNT; i++, tried++) {
            const neighbour *entry = &found[row * COUNT + i];
            cr_assert(entry->row != row && (i == 0 || entry[-1].distance <= entry->distance));
            cr_assert(i == 0 || entry[-1].row != entry->row);
            right += rank_of(points, row, entry->row) < COUNT;
        }
    return (double)right / (double)tried;
}

Test(neighbours, are_exact_in_small_sets)
{
    FOR_EACH_ISA(isa)
    for (size_t rows = COUNT + 1; rows < 400; rows += random_between(1, 60)) {
        size_t dimensions = random_between(1, 21);
        point_set points = {normal_floats(rows * dimensions), rows, dimensions};
        describe_case("%s, %zu by %zu", pith_isa_name(isa), rows, dimensions);
        ASSERT_NEAR(recall(points, neighbours_of(points, (pith_analysis_options){.isa = isa})), 1,
                    0);
    }
}

Test(neighbours, are_nearly_all_found_in_large_sets)
{
    size_t rows = PITH_EXACT_NEIGHBOURS + 99;
    point_set points = {normal_floats(rows * 6), rows, 6};
    cr_assert_gt(recall(points, neighbours_of(points, (pith_analysis_options){0})), 0.98);
}

Test(tsne, is_trustworthy_and_the_same_on_any_threads)
{
    enum { ROWS = 520, DIMENSIONS = 5 };
    point_set points = {cluster_points(ROWS, DIMENSIONS, 4, NULL), ROWS, DIMENSIONS};
    float xy[2][2 * ROWS];
    for (unsigned threads = 1; threads <= 2; threads++)
        OK(pith_tsne(points.values, ROWS, DIMENSIONS, 0,
                     &(pith_analysis_options){.threads = threads}, xy[threads - 1], &last_error));
    cr_assert(same_bits(xy[0], xy[1], sizeof *xy));

    const neighbour *found = neighbours_of((point_set){*xy, ROWS, 2}, (pith_analysis_options){0});
    double strays = 0;
    for (size_t i = 0; i < (size_t)ROWS * COUNT; i++)
        strays += fmax(0, (double)rank_of(points, i / COUNT, found[i].row) + 1 - COUNT);
    cr_assert_gt(1 - 2 * strays / (ROWS * COUNT * (2.0 * ROWS - 3 * COUNT - 1)), 0.975);
}

Test(mixture, is_the_same_on_any_threads)
{
    const float *points = cluster_points(1000, 3, 7, NULL);
    pith_mixture fits[2];
    for (unsigned threads = 1; threads <= 2; threads++)
        OK(pith_mixture_fit(points, 1000, 3, NULL, &(pith_analysis_options){.threads = threads},
                            &fits[threads - 1], &last_error));
    cr_assert(
        same_bits(fits[0].covariances, fits[1].covariances, fits->components * 9 * sizeof(double)));
    pith_mixture_free(&fits[0]);
    pith_mixture_free(&fits[1]);
}
