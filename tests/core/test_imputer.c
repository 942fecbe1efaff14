/* Column types, categories, and the network that fills in and draws cells. */
#include "people.h"

enum { ROWS = 1400, FRESH = 400 };

static pith_model *fitted(const pith_data *data, const char *settings)
{
    pith_model *model = model_for(data, settings, (pith_options){0});
    OK(pith_fit(model, data, NULL, NULL, NULL, &last_error));
    return model;
}

static double *doubles_for(size_t rows) { return scratch(rows, sizeof(double[PEOPLE_COLUMNS])); }

Test(types, each_column_gets_the_one_that_fits)
{
    static const char *const expected[] = {"category", "yes-no",   "whole",        "positive",
                                           "spiky",    "positive", "heavy-tailed", "real"};
    const pith_data data = people(ROWS, 0.1);
    pith_model *model = model_for(&data, "", (pith_options){0});
    OK(pith_adapt(model, &data, &last_error));
    pith_model *loaded = saved_and_loaded(model, (pith_options){0});
    for (size_t j = 0; j < PEOPLE_COLUMNS; j++)
        cr_expect_str_eq(pith_column_type_name(pith_get_column_type(loaded, j)), expected[j]);
    cr_expect(same_files(model, loaded));
    pith_destroy(loaded);
    pith_destroy(model);
}

Test(types, categories_need_room_in_the_settings)
{
    const pith_data data = people(50, 0);
    pith_config config;
    pith_config_init_table(&config, PEOPLE_COLUMNS, data.rows);
    pith_model *model = model_from(&config, (pith_options){0});
    REFUSED(PITH_INVALID, "pith_config_for_data",
            pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    pith_destroy(model);
}

Test(imputer, fills_in_what_the_other_cells_decide_and_changes_nothing_else)
{
    const pith_data train = people(ROWS, 0.1), whole = people(FRESH, 0);
    pith_model *model = fitted(&train, "epochs=60");
    const double *truth = whole.values;
    double *holed = memcpy(doubles_for(FRESH), truth, sizeof(double[FRESH][PEOPLE_COLUMNS])),
           *out = doubles_for(FRESH);
    static const size_t asked[] = {JOB, SITE, PAY, CLOCK};
    for (size_t row = 0; row < FRESH; row++)
        holed[row * PEOPLE_COLUMNS + asked[row % 4]] = NAN;
    pith_data data = whole;
    data.values = holed;
    OK(pith_impute(model, &data, out, &last_error));
    double squares[PEOPLE_COLUMNS] = {0};
    for (size_t i = 0; i < (size_t)FRESH * PEOPLE_COLUMNS; i++) {
        cr_assert(isnan(holed[i]) || out[i] == holed[i]);
        squares[i % PEOPLE_COLUMNS] += pow(out[i] - truth[i], 2) * 4 / FRESH;
    }
    cr_expect_eq(squares[JOB] + squares[SITE], 0);
    cr_expect_lt(sqrt(squares[PAY]), 1.6);   /* the noise is 1, and the column's deviation 25 */
    cr_expect_lt(sqrt(squares[CLOCK]), 0.8); /* 0.5, where floats are 128 apart */

    double *other = doubles_for(FRESH);
    size_t differing = 0;
    OK(pith_draw_missing(model, &data, 1, out, &last_error));
    OK(pith_draw_missing(model, &data, 2, other, &last_error));
    for (size_t i = 0; i < (size_t)FRESH * PEOPLE_COLUMNS; i++) {
        cr_assert(isnan(holed[i]) ? isfinite(out[i]) : out[i] == holed[i]);
        differing += out[i] != other[i];
    }
    cr_expect(differing > FRESH / 2 - 10 && differing < FRESH / 2 + 10, "%zu", differing);
    pith_destroy(model);
}

Test(imputer, draws_valid_rows_in_the_right_proportions)
{
    const pith_data train = people(ROWS, 0.1);
    pith_model *model = fitted(&train, "epochs=60");
    double *rows = doubles_for(ROWS), clerks = 0, zeros = 0, agreeing = 0, changes = 0;
    OK(pith_sample_rows(model, ROWS, NULL, NULL, 1, rows, &last_error));
    for (const double *row = rows; row < rows + (size_t)ROWS * PEOPLE_COLUMNS;
         row += PEOPLE_COLUMNS) {
        cr_assert(row[JOB] == 0 || row[JOB] == 1 || row[JOB] == 2);
        cr_assert(row[AGE] == round(row[AGE]) && row[AGE] >= 18 && row[AGE] <= 70);
        cr_assert(row[PAY] == round(100 * row[PAY]) / 100 && row[DEBT] > 0);
        cr_assert(row[BONUS] == 0 || (row[BONUS] >= 100 && row[BONUS] <= 9000));
        clerks += row[JOB] == 0;
        zeros += row[BONUS] == 0;
        agreeing += row[SITE] == (row[JOB] == 1) && fabs(row[CLOCK] - 1.7e9 - row[AGE]) < 3 &&
                    (row[PAY] > 60) == (row[JOB] == 2);
        changes += row[CHANGE] * row[CHANGE];
    }
    ASSERT_NEAR(clerks / ROWS, 0.5, 0.07);
    ASSERT_NEAR(zeros / ROWS, 0.9, 0.04);
    ASSERT_NEAR(changes / ROWS, 1, 0.2);
    cr_expect_gt(agreeing, 0.96 * ROWS);

    double given[PEOPLE_COLUMNS] = {NAN, number_of(&train, SITE, "ward"), 30, NAN, NAN, NAN, NAN,
                                    NAN};
    size_t nurses = 0;
    OK(pith_sample_rows(model, FRESH, given, NULL, 1, rows, &last_error));
    for (const double *row = rows; row < rows + (size_t)FRESH * PEOPLE_COLUMNS;
         row += PEOPLE_COLUMNS) {
        cr_assert(row[SITE] == given[SITE] && row[AGE] == 30);
        nurses += row[JOB] == number_of(&train, JOB, "nurse") && fabs(row[PAY] - 33) < 5;
    }
    cr_expect_gt(nurses, 0.95 * FRESH);
    given[SITE] = 2;
    REFUSED(PITH_BAD_DATA, "column 'site'",
            pith_sample_rows(model, 1, given, NULL, 1, rows, &last_error));
    pith_destroy(model);
}

Test(imputer, an_odd_combination_is_flagged_and_both_its_columns_are_blamed)
{
    const pith_data train = people(ROWS, 0);
    pith_model *model = fitted(&train, "epochs=60");
    OK(pith_calibrate_fitted(model, &train, NULL, 0.01, &last_error));
    const double rows[][PEOPLE_COLUMNS] = {{1, 1, 40, 34, 0, 1.7e9 + 40, 1, 0},
                                           {1, 0, 40, NAN, 0, 1.7e9 + 40, 1, 0},
                                           {3, 0, 40, 24, 0, 1.7e9 + 40, 1, 0}};
    float scores[3], excess[3][PEOPLE_COLUMNS];
    OK(pith_score(model, &(pith_data){rows, PITH_F64, 3, PEOPLE_COLUMNS, .schema = train.schema},
                  scores, *excess, &last_error));
    const double threshold = pith_get_calibration(model).threshold;
    cr_expect(scores[0] < threshold && scores[1] > threshold && isfinite(scores[2]) &&
              scores[2] > scores[0]);
    cr_expect(excess[1][JOB] > 2 && excess[1][SITE] > 2 && excess[1][AGE] < 1 &&
              excess[1][CHANGE] < 1);
    pith_destroy(model);
}

Test(imputer, few_rows_are_enough_for_linear_relations_in_a_wide_table)
{
    enum { COLUMNS = 90, FEW = 300 };
    const pith_data whole = table_rows(FEW, COLUMNS);
    const float *truth = whole.values;
    float *holed = FLOATS((size_t)FEW * COLUMNS);
    for (size_t i = 0; i < (size_t)FEW * COLUMNS; i++)
        holed[i] = random_chance(0.2) ? NAN : truth[i];
    const pith_data data = float_rows(holed, FEW, COLUMNS);
    pith_model *model = fitted(&data, "epochs=3");
    double *out = scratch(FEW, sizeof(double[COLUMNS])), squares = 0, count = 0;
    OK(pith_impute(model, &data, out, &last_error));
    for (size_t i = 0; i < (size_t)FEW * COLUMNS; i++) {
        squares += pow((out[i] - truth[i]) / (double)(i % COLUMNS + 1), 2);
        count += isnan(holed[i]) != 0;
    }
    cr_expect_lt(sqrt(squares / count), 0.36); /* the noise is 0.3 */
    pith_destroy(model);
}

Test(imputer, a_model_without_one_takes_missing_cells_from_its_reconstruction)
{
    const pith_data data = people(FRESH, 0.1);
    pith_model *model = fitted(&data, "epochs=5 imputer-width=0");
    const double *cells = data.values;
    double *out = doubles_for(FRESH);
    float *rebuilt = FLOATS((size_t)FRESH * PEOPLE_COLUMNS);
    OK(pith_impute(model, &data, out, &last_error));
    OK(pith_reconstruct(model, &data, rebuilt, &last_error));
    for (size_t i = 0; i < (size_t)FRESH * PEOPLE_COLUMNS; i++)
        ASSERT_NEAR(out[i], isnan(cells[i]) ? rebuilt[i] : cells[i],
                    isnan(cells[i]) ? 1e-4 + 1e-6 * fabs(out[i]) : 0);
    REFUSED(PITH_INVALID, "imputer-width", pith_draw_missing(model, &data, 1, out, &last_error));
    pith_destroy(model);
}

static bool stop_now_and_then(const pith_progress *progress, void *user)
{
    (void)user;
    return progress->event != PITH_EVENT_EPOCH;
}

Test(imputer, gives_the_same_bits_on_any_threads_and_after_any_stop)
{
    const char *settings = "epochs=4 patience=4 imputer-width=256 batch-size=128";
    const pith_data data = people(ROWS, 0.1);
    pith_model *whole = model_for(&data, settings, (pith_options){.threads = 1});
    pith_model *broken = model_for(&data, settings, (pith_options){.threads = 2});
    OK(pith_fit(whole, &data, NULL, NULL, NULL, &last_error));
    while (pith_fit(broken, &data, NULL, stop_now_and_then, NULL, NULL) == PITH_STOPPED) {
        pith_model *loaded = saved_and_loaded(broken, (pith_options){.threads = 2});
        pith_destroy(broken);
        broken = loaded;
    }
    cr_expect(same_files(whole, broken));
    double *rows[] = {doubles_for(ROWS), doubles_for(ROWS)};
    OK(pith_sample_rows(whole, ROWS, NULL, NULL, 5, rows[0], &last_error));
    OK(pith_sample_rows(broken, ROWS, NULL, NULL, 5, rows[1], &last_error));
    cr_expect(same_bits(rows[0], rows[1], sizeof(double[ROWS][PEOPLE_COLUMNS])));
    pith_destroy(whole);
    pith_destroy(broken);
}

Test(imputer, follows_later_training_data_into_a_new_range)
{
    const pith_data first = people(FRESH, 0), later = people(FRESH, 0);
    for (double *row = (double *)later.values;
         row < (double *)later.values + (size_t)FRESH * PEOPLE_COLUMNS; row += PEOPLE_COLUMNS)
        row[CHANGE] += 5;
    pith_model *source = fitted(&first, "epochs=20"), *model;
    pith_config config;
    OK(pith_config_from(&config, source, &later, NULL, (const char *[]){"epochs"},
                        (const char *[]){"60"}, 1, &last_error));
    OK(pith_create_from(source, &config, NULL, &model, &last_error));
    OK(pith_fit(model, &later, NULL, NULL, NULL, &last_error));
    double *rows = doubles_for(FRESH), mean = 0;
    OK(pith_sample_rows(model, FRESH, NULL, NULL, 1, rows, &last_error));
    for (size_t row = 0; row < FRESH; row++)
        mean += rows[row * PEOPLE_COLUMNS + CHANGE] / FRESH;
    ASSERT_NEAR(mean, 5, 0.4);
    pith_destroy(source);
    pith_destroy(model);
}

static double summed_objective(pith_model *model, const pith_data *batch, const float *weights)
{
    pith_losses losses;
    set_weights(model, weights);
    OK(pith_replay_step(model, batch, NULL, false, &losses, &last_error));
    return losses.objective * (double)batch->rows;
}

/* Along a random direction in each trained tensor. */
Test(imputer, its_gradients_and_the_categories_have_the_slope_of_the_objective)
{
    const pith_data data = people(FRESH, 0.1), batch = some_rows(data, 0, 16);
    FOR_EACH_ISA (isa) {
        pith_model *model =
            model_for(&data, "hidden=6 latent=2 samples=2 imputer-width=128 imputer-depth=1",
                      (pith_options){.isa = isa, .keep_gradients = true});
        OK(pith_adapt(model, &data, &last_error));
        const size_t count = info_of(model).parameters;
        float *weights = weights_of(model), *moved = FLOATS(count);
        summed_objective(model, &batch, weights);
        const float *gradients = gradients_of(model), *direction = normal_floats(count),
                    step = 2e-3F;
        pith_tensor_info info;
        for (size_t t = 0, first = 0; pith_tensor_at(model, t, &info); t++, first += info.count) {
            double sides[2], slope = 0;
            for (size_t side = 0; side < 2; side++) {
                memcpy(moved, weights, count * sizeof *moved);
                for (size_t i = first; i < first + info.count; i++)
                    moved[i] += (side ? step : -step) * direction[i];
                sides[side] = summed_objective(model, &batch, moved);
            }
            for (size_t i = first; i < first + info.count; i++)
                slope += gradients[i] * direction[i];
            describe_case("%s, %s", info.name, pith_isa_name(isa));
            if (!strstr(info.name, "imputer.linear"))
                ASSERT_NEAR((sides[1] - sides[0]) / (2 * step), slope, 0.03 + 0.02 * fabs(slope));
        }
        pith_destroy(model);
    }
}
