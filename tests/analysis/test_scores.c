#include "synthetic.h"

Test(ranking, leaves_out_rows_without_a_score_or_a_label)
{
    const float scores[] = {0.1F, 0.4F, 0.35F, INFINITY, NAN, 9};
    const int32_t labels[] = {0, 0, 1, 2, 1, -1};
    pith_ranking ranking;
    OK(pith_rank_scores(scores, labels, 6, &ranking, &last_error));
    cr_assert(ranking.rows == 4 && ranking.anomalies == 2);
    ASSERT_NEAR(ranking.roc_auc, 0.75, 1e-12);
    ASSERT_NEAR(ranking.average_precision, 5.0 / 6, 1e-12);
}

Test(ranking, needs_both_classes)
{
    pith_ranking ranking;
    OK(pith_rank_scores((float[]){1, 2}, (int32_t[]){0, 0}, 2, &ranking, &last_error));
    cr_assert(isnan(ranking.roc_auc) && isnan(ranking.average_precision));
}

Test(top_features, fold_a_window_onto_its_columns)
{
    const float excess[2][4] = {{1, 5, 3, NAN}, {1, -6, 1, 3}};
    pith_contribution top[4];
    cr_assert_eq(pith_top_features(*excess, 4, 2, 4, top), 3);
    cr_assert(top[0].column == 2 && top[1].column == 3 && top[2].column == 0);
    cr_assert(top[0].excess == 4 && top[1].excess == 3 && top[2].excess == 2);
    cr_assert(pith_top_features(*excess, 4, 1, 1, top) == 1 && top[0].column == 1);
    cr_assert_eq(pith_top_features(*excess, 4, 1, 0, NULL), 0);
}
