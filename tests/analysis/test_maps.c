/* Interpolation, PCA, neighbours and t-SNE. */
#include "analysis/repulsion.h"
#include "synthetic.h"

Test(interpolation, linear_and_spherical)
{
    const float from[2] = {2, 0}, to[2] = {0, 4}, leg = 3 / sqrtf(2);
    float codes[6];
    pith_interpolate_codes(from, to, 2, 3, PITH_PATH_LINEAR, codes);
    ASSERT_NEAR(relative_error(codes, (float[]){2, 0, 1, 2, 0, 4}, 6), 0, 0);
    pith_interpolate_codes(from, to, 2, 3, PITH_PATH_SPHERICAL, codes);
    ASSERT_NEAR(relative_error(codes, (float[]){2, 0, leg, leg, 0, 4}, 6), 0, 1e-7);
}

Test(interpolation, is_linear_where_no_turn_is_defined)
{
    const float from[2] = {1, 3}, ends[][2] = {{0, 0}, {1, 3}, {2, 6}, {-1, -3}};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        float linear[10], spherical[10];
        pith_interpolate_codes(from, ends[i], 2, 5, PITH_PATH_LINEAR, linear);
        pith_interpolate_codes(from, ends[i], 2, 5, PITH_PATH_SPHERICAL, spherical);
        cr_assert(same_bits(linear, spherical, sizeof linear));
    }
}

Test(interpolation, ends_at_the_reconstructions_of_a_conditional_model)
{
    pith_data data = spot_rows(32);
    pith_model *model = fitted_model(&data, NULL, "classes=4 epochs=1");
    data.select = (const size_t[]){7, 3};
    data.rows = 2;
    float path[5][SPOT_PIXELS], ends[2][SPOT_PIXELS];
    OK(pith_interpolate(model, &data, 0, 1, 5, PITH_PATH_SPHERICAL, *path, &last_error));
    OK(pith_reconstruct(model, &data, *ends, &last_error));
    ASSERT_NEAR(relative_error(path[0], ends[0], SPOT_PIXELS), 0, 1e-5);
    ASSERT_NEAR(relative_error(path[4], ends[1], SPOT_PIXELS), 0, 1e-5);
    REFUSED(PITH_INVALID, "row 2",
            pith_interpolate(model, &data, 0, 2, 5, PITH_PATH_LINEAR, *path, &last_error));
    pith_destroy(model);
}

Test(subsample, takes_one_row_of_each_stretch)
{
    size_t indices[10], again[10];
    pith_data view = pith_subsample(&(pith_data){.rows = 1000}, 10, 1, indices);
    for (size_t i = 0; i < 10; i++)
        cr_assert_eq(view.select[i] / 100, i);
    cr_assert_eq(pith_subsample(&view, 50, 2, again).rows, 10);
    cr_assert(same_bits(indices, again, sizeof indices));
}

Test(pca, gives_zeros_where_nothing_varies)
{
    float xy[6];
    double explained[2];
    OK(pith_pca((float[]){1, 2, 6}, 3, 1, xy, explained, &last_error));
    ASSERT_NEAR(relative_error(xy, (float[]){-2, 0, -1, 0, 3, 0}, 6), 0, 1e-7);
    ASSERT_NEAR(explained[0], 1, 1e-12);
    ASSERT_NEAR(explained[1], 0, 0);
    REFUSED(PITH_BAD_DATA, "point 1", pith_pca((float[]){1, NAN}, 2, 1, xy, NULL, &last_error));
    REFUSED(PITH_INVALID, "0 points", pith_pca(xy, 0, 1, xy, NULL, &last_error));
}

Test(accuracy, counts_votes_and_breaks_ties_by_nearness)
{
    const float points[5] = {0, 1, 10, 11, 2.5F};
    const int32_t labels[5] = {7, 7, 9, 9, 9};
    double accuracy;
    OK(pith_neighbour_accuracy(points, labels, 5, 1, 2, NULL, &accuracy, &last_error));
    ASSERT_NEAR(accuracy, 0.8, 1e-12);
    REFUSED(PITH_INVALID, "two",
            pith_neighbour_accuracy(points, labels, 1, 1, 2, NULL, &accuracy, &last_error));
}

Test(accuracy, of_equal_codes_is_chance_even_for_sorted_labels)
{
    enum { ROWS = 400 };
    int32_t labels[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        labels[row] = row / 100;
    double accuracy;
    OK(pith_neighbour_accuracy(FLOATS(ROWS), labels, ROWS, 1, 5, NULL, &accuracy, &last_error));
    ASSERT_NEAR(accuracy, 0.25, 0.1);
}

static pith_status compare_repulsion(analysis_workspace *workspace, void *context)
{
    enum { ROWS = 700 };
    const pith_place *xy = (const pith_place *)cluster_points(ROWS, 2, 5, NULL);
    pith_place *pushes = scratch(ROWS, sizeof *pushes), *exact = scratch(ROWS, sizeof *exact);
    double total = pith_repel(pith_repulsion_create(workspace, ROWS), xy, pushes), exact_total = 0;
    for (size_t i = 0; i < ROWS; i++)
        for (size_t j = 0; j < ROWS; j++) {
            float x = xy[i].x - xy[j].x, y = xy[i].y - xy[j].y, q = 1 / (1 + x * x + y * y);
            exact[i] = (pith_place){exact[i].x + q * q * x, exact[i].y + q * q * y};
            exact_total += i == j ? 0 : q;
        }
    ASSERT_NEAR(total / exact_total, 1, 0.02);
    ASSERT_NEAR(relative_error((float *)pushes, (float *)exact, (size_t)2 * ROWS), 0, 0.05);
    (void)context;
    return PITH_OK;
}

Test(tsne, the_tree_agrees_with_all_pairs)
{
    FOR_EACH_ISA(isa)
    OK(pith_workspace_run(&(pith_analysis_options){.isa = isa}, 1000, compare_repulsion, NULL,
                          &last_error));
}

/* The share of points whose nearest on the map is from their own cluster. */
static double map_clusters(size_t rows, size_t clusters, float scale, pith_isa isa)
{
    int32_t *labels = scratch(rows, sizeof *labels);
    float *points = cluster_points(rows, 7, clusters, labels), *xy = FLOATS(2 * rows);
    for (size_t i = 0; i < 7 * rows; i++)
        points[i] *= scale;
    double accuracy;
    OK(pith_tsne(points, rows, 7, 0, &(pith_analysis_options){.isa = isa}, xy, &last_error));
    OK(pith_neighbour_accuracy(xy, labels, rows, 2, 1, NULL, &accuracy, &last_error));
    return accuracy;
}

Test(tsne, separates_clusters_on_every_table)
{
    FOR_EACH_ISA(isa)
    ASSERT_NEAR(map_clusters(75, 5, 1, isa), 1, 0);
}

Test(tsne, maps_ten_points_at_any_scale)
{
    const float scales[] = {1, 1e-25F, 1e25F};
    for (size_t i = 0; i < COUNT_OF(scales); i++)
        ASSERT_NEAR(map_clusters(10, 2, scales[i], PITH_ISA_AUTO), 1, 0);
}

Test(tsne, maps_equal_points_to_the_origin)
{
    float points[60], xy[40];
    for (size_t rows = 1; rows <= 20; rows++) {
        for (size_t i = 0; i < 3 * rows; i++)
            points[i] = 0.1F;
        OK(pith_tsne(points, rows, 3, 0, NULL, xy, &last_error));
        ASSERT_NEAR(relative_error(xy, FLOATS(2 * rows), 2 * rows), 0, 0);
    }
}

Test(tsne, keeps_crowds_of_equal_points_apart)
{
    enum { ROWS = 120 };
    float points[ROWS], xy[2 * ROWS];
    int32_t labels[ROWS];
    for (int32_t row = 0; row < ROWS; row++)
        points[row] = labels[row] = row % 2;
    double accuracy;
    OK(pith_tsne(points, ROWS, 1, 5, NULL, xy, &last_error));
    OK(pith_neighbour_accuracy(xy, labels, ROWS, 2, 5, NULL, &accuracy, &last_error));
    ASSERT_NEAR(accuracy, 1, 0);
}

static bool after_three(void *calls) { return ++*(int *)calls > 3; }

Test(tsne, stops_when_cancelled_and_refuses_a_bad_perplexity)
{
    int calls = 0;
    float *points = normal_floats(300), xy[200];
    pith_analysis_options options = {.cancelled = after_three, .cancelled_user = &calls};
    REFUSED(PITH_STOPPED, "", pith_tsne(points, 100, 3, 0, &options, xy, &last_error));
    REFUSED(PITH_INVALID, "perplexity", pith_tsne(points, 100, 3, NAN, NULL, xy, &last_error));
}
