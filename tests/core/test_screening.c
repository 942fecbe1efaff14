/* Scaling that does not trust every cell: outliers, codes, offsets, constants and gaps. */
#include "plant.h"
#include "schema/outliers.h"

#include <float.h>

enum { ROWS = 2000, FRESH = 1000 };
#define FEW_ALARMS 0.035 /* 1% is promised, from 200 held-out rows */

static double deviation_of(const pith_model *model, size_t column)
{
    const float *offset, *factor;
    pith_get_scaling(model, &offset, &factor);
    return 1 / factor[column];
}

static pith_data with_column(pith_data data, size_t column, double (*value)(void))
{
    for (size_t row = 0; row < data.rows; row++)
        *cell_of(data, row, column) = value();
    return data;
}

static pith_data shifted(pith_data data, size_t column, double by)
{
    for (size_t row = 0; row < data.rows; row++)
        *cell_of(data, row, column) += by;
    return data;
}

static double normal(void) { return random_normal(); }
static double log_normal(void) { return exp(1.5 * random_normal()); }
static double pareto(void) { return pow(random_uniform(1e-7F, 1), -1 / 1.5); }
static double cauchy(void) { return tan(M_PI * random_uniform(-0.49999F, 0.49999F)); }
static double mostly_zero(void) { return random_chance(0.08) ? log_normal() : 0; }
static double rare_flag(void) { return random_chance(0.005); }

/* How many of `count` draws fall outside the fences, after `spoiled` of them become `value`. */
static size_t outside_fences(double (*draw)(void), size_t count, size_t spoiled, double value)
{
    double *values = scratch(count, sizeof *values), *sample = scratch(count, sizeof *sample);
    for (size_t i = 0; i < count; i++)
        values[i] = sample[i] = i < spoiled ? value * (double)(i + 1) : draw();
    pith_sort(sample, count);
    const pith_fences fences = pith_find_fences(sample, count, PITH_CELL_RULE, NULL);
    size_t outside = 0;
    for (size_t i = 0; i < count; i++)
        outside += !pith_within(fences, values[i]);
    return outside;
}

Test(screening, fences_find_gross_outliers_and_spare_a_tail)
{
    double (*const draws[])(void) = {normal, log_normal, pareto, cauchy, mostly_zero, rare_flag};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        size_t outside = 0;
        for (size_t trial = 0; trial < 20; trial++)
            outside += outside_fences(draws[i], ROWS, 0, 0);
        cr_assert_leq(outside, 8, "distribution %zu loses %zu of 40,000 values", i, outside);
    }
    for (size_t trial = 0; trial < 20; trial++) {
        cr_assert_eq(outside_fences(normal, ROWS, 1, 25), 1);
        cr_assert_eq(outside_fences(normal, ROWS, 20, -12), 20);
        cr_assert_eq(outside_fences(normal, 30, 1, -9999), 1);
        cr_assert_eq(outside_fences(log_normal, ROWS, 20, 1e6), 20);
    }
}

Test(screening, codes_for_no_reading_are_known_by_their_look)
{
    static const double codes[] = {-99, 999, -9999, 999.9, -9999.99, 65535, -32768, FLT_MAX};
    static const double others[] = {0, -1, 9, 100, 998, 1000, 999.5, 1e6, 1e9, NAN};
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        cr_assert(pith_looks_like_code(codes[i]), "%g", codes[i]);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_assert_not(pith_looks_like_code(others[i]), "%g", others[i]);
}

Test(screening, a_stray_cell_sets_neither_scale_nor_threshold_and_is_named)
{
    pith_config config;
    pith_config_init_table(&config, SENSORS, ROWS);
    pith_model *splitter = model_from(&config, (pith_options){0});
    size_t held_out[ROWS];
    pith_validation_rows(splitter, ROWS, held_out);
    pith_destroy(splitter);

    const struct {
        size_t row;
        double value;
    } cases[] = {{700, -9999}, {held_out[0], -9999}, {5, 60 + 25 * 2}, {1, 1e300}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%g in row %zu", cases[i].value, cases[i].row);
        pith_data train = plant_rows(ROWS);
        *cell_of(train, cases[i].row, TEMPERATURE) = cases[i].value;
        detector d = train_detector(&train);
        char place[48];
        snprintf(place, sizeof place, "row %zu, column 3", cases[i].row + 1);
        cr_assert(strstr(d.notices, place), "%s: %s", current_case(), d.notices);
        ASSERT_NEAR(deviation_of(d.model, TEMPERATURE), 2.06, 0.15);
        ASSERT_NEAR(share_flagged(d.model, shifted(plant_rows(FRESH), TEMPERATURE, 8)), 1, 0);
        ASSERT_NEAR(share_flagged(d.model, plant_rows(FRESH)), 0, FEW_ALARMS);

        float *scores = FLOATS(ROWS);
        OK(pith_score(d.model, &train, scores, NULL, &last_error));
        for (size_t row = 0; row < ROWS; row++)
            cr_assert(row == cases[i].row || scores[row] < scores[cases[i].row]);
        cr_assert(isfinite(scores[cases[i].row]));
        pith_destroy(d.model);
    }
}

static pith_data with_dropouts(pith_data data, double code)
{
    for (size_t row = 0; row < data.rows; row += 10)
        *cell_of(data, row, TEMPERATURE) = code;
    return data;
}

Test(screening, a_frequent_or_a_declared_code_is_a_missing_cell)
{
    for (int declared = 0; declared < 2; declared++) {
        const double code = declared ? -1 : -999;
        pith_schema *schema;
        OK(pith_schema_create(
            &(pith_source){.width = SENSORS, .missing_values = declared ? "ERR,-1" : NULL}, &schema,
            &last_error));
        pith_data train = with_dropouts(plant_rows(ROWS), code);
        train.schema = schema;
        detector d = train_detector(&train);
        OK(pith_set_schema(d.model, schema, &last_error));
        pith_model *loaded = saved_and_loaded(d.model, (pith_options){0});
        cr_assert_eq(strstr(d.notices, "-999") != NULL, !declared);
        ASSERT_NEAR(deviation_of(loaded, TEMPERATURE), 2.06, 0.15);
        ASSERT_NEAR(share_flagged(loaded, with_dropouts(plant_rows(FRESH), code)), 0, FEW_ALARMS);
        ASSERT_NEAR(share_flagged(loaded, shifted(plant_rows(FRESH), TEMPERATURE, 8)), 1, 0);
        pith_destroy(loaded);
        pith_destroy(d.model);
        pith_schema_destroy(schema);
    }
}

static pith_data with_rests(pith_data data, size_t every, double speed)
{
    for (size_t row = 0; row < data.rows; row += every) {
        *cell_of(data, row, SPEED) = speed;
        *cell_of(data, row, FLOW) = 0;
    }
    return data;
}

Test(screening, a_far_state_is_learned_and_does_not_blind_its_column)
{
    static const struct {
        size_t every;
        double speed;
    } cases[] = {{5, 0}, {30, -127}, {3, 1e6}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        describe_case("%g in every %zu rows", cases[i].speed, cases[i].every);
        pith_data train = with_rests(plant_rows(ROWS), cases[i].every, cases[i].speed);
        detector d = train_detector(&train);
        ASSERT_NEAR(deviation_of(d.model, SPEED), 100, 8);
        pith_data fresh = with_rests(plant_rows(FRESH), cases[i].every, cases[i].speed);
        ASSERT_NEAR(share_flagged(d.model, fresh), 0, FEW_ALARMS);
        ASSERT_NEAR(share_flagged(d.model, shifted(plant_rows(FRESH), SPEED, 800)), 1, 0.01);

        /* At rest, yet with a flow. */
        pith_data odd = shifted(with_rests(plant_rows(100), 1, cases[i].speed), FLOW, 30);
        ASSERT_NEAR(share_flagged(d.model, odd), 1, 0);
        float rebuilt[SENSORS];
        pith_data resting = some_rows(fresh, 0, 1);
        OK(pith_reconstruct(d.model, &resting, rebuilt, &last_error));
        ASSERT_NEAR(rebuilt[SPEED], cases[i].speed, 0.2 * fabs(cases[i].speed - 1500));
        pith_destroy(d.model);
    }
}

Test(screening, a_heavy_tail_or_a_rare_state_raises_no_alarms_and_hides_no_fault)
{
    double (*const draws[])(void) = {log_normal, pareto, mostly_zero, rare_flag};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        describe_case("distribution %zu", i);
        pith_data train = with_column(plant_rows(ROWS), SPARE, draws[i]);
        detector d = train_detector(&train);
        cr_assert_str_empty(d.notices);
        ASSERT_NEAR(share_flagged(d.model, with_column(plant_rows(FRESH), SPARE, draws[i])), 0,
                    FEW_ALARMS);
        ASSERT_NEAR(share_flagged(d.model, with_column(faulty_rows(FRESH), SPARE, draws[i])), 1,
                    0.05);
        pith_destroy(d.model);
    }
}

static double meter(void) { return 1.7e9 + 5 * (double)random_normal(); }

Test(screening, a_large_offset_costs_no_digits)
{
    pith_data train = with_column(plant_rows(ROWS), SPARE, meter);
    detector d = train_detector(&train);
    pith_model *loaded = saved_and_loaded(d.model, (pith_options){.inference_only = true});
    pith_data fresh = with_column(plant_rows(FRESH), SPARE, meter);
    ASSERT_NEAR(deviation_of(loaded, SPARE), 5, 0.3);
    ASSERT_NEAR(share_flagged(loaded, fresh), 0, FEW_ALARMS);
    ASSERT_NEAR(share_flagged(loaded, shifted(fresh, SPARE, 50)), 1, 0);
    pith_destroy(loaded);
    pith_destroy(d.model);
}

static double zero(void) { return 0; }

Test(screening, any_change_in_a_constant_column_is_flagged)
{
    static const double constants[] = {0, 0.1, 1.7e9};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const double c = constants[i], changes[] = {0.2, -1e6, c == 0 ? 1e-20 : 1e-9 * c};
        describe_case("%g", c);
        pith_data train = shifted(with_column(plant_rows(ROWS), SPARE, zero), SPARE, c);
        detector d = train_detector(&train);
        pith_data fresh = shifted(with_column(plant_rows(FRESH), SPARE, zero), SPARE, c);
        ASSERT_NEAR(share_flagged(d.model, fresh), 0, FEW_ALARMS);
        for (size_t j = 0; j < COUNT_OF(changes); j++)
            ASSERT_NEAR(share_flagged(d.model, shifted(copy_of(fresh), SPARE, changes[j])), 1, 0);

        /* The same rows as floats are no change, and the output has the constant itself. */
        float *floats = FLOATS((size_t)FRESH * SENSORS), sample[SENSORS];
        for (size_t row = 0; row < FRESH; row++)
            pith_data_row(&fresh, row, floats + row * SENSORS);
        ASSERT_NEAR(share_flagged(d.model, float_rows(floats, FRESH, SENSORS)), 0, FEW_ALARMS);
        OK(pith_sample(d.model, 1, NULL, 1, sample, &last_error));
        ASSERT_NEAR(sample[SPARE], (float)c, 0);
        pith_destroy(d.model);
    }
}

Test(screening, a_wide_table_is_not_taken_for_a_sparse_one)
{
    enum { COLUMNS = 30, TRAINING = 200 };
    pith_data train = table_rows(TRAINING, COLUMNS), fresh = table_rows(100, COLUMNS);
    for (size_t row = 0; row < TRAINING; row++)
        ((float *)train.values)[row * COLUMNS] = 0;
    for (size_t row = 0; row < fresh.rows; row++)
        ((float *)fresh.values)[row * COLUMNS] = 1e-6F;
    detector d = train_detector(&train);
    ASSERT_NEAR(share_flagged(d.model, fresh), 1, 0);
    pith_destroy(d.model);
}

Test(screening, a_sparse_table_keeps_its_promise)
{
    enum { COLUMNS = 100, TRAINING = 500 };
    float *cells = FLOATS((size_t)(TRAINING + FRESH) * COLUMNS);
    for (size_t i = 0; i < (size_t)(TRAINING + FRESH) * COLUMNS; i++)
        cells[i] = random_chance(0.002);
    pith_data all = float_rows(cells, TRAINING + FRESH, COLUMNS);
    pith_data train = some_rows(all, 0, TRAINING);
    detector d = train_detector(&train);
    ASSERT_NEAR(share_flagged(d.model, some_rows(all, TRAINING, FRESH)), 0, FEW_ALARMS);
    pith_destroy(d.model);
}

Test(screening, a_dead_column_is_found_and_a_row_with_few_cells_gets_no_score)
{
    pith_data train = plant_rows(ROWS), fresh = plant_rows(100);
    for (size_t row = 0; row < ROWS; row += 3)
        *cell_of(train, row, SPARE) = NAN;
    detector d = train_detector(&train);
    for (size_t row = 0; row < fresh.rows; row++) {
        *cell_of(fresh, row, TEMPERATURE) = row < 70 ? 60 : NAN;
        *cell_of(fresh, row, SPARE) = row % 10 < 5 ? 2 : NAN;
    }
    *cell_of(fresh, 99, FLOW) = NAN;

    size_t runs[SENSORS] = {0};
    bool dead[SENSORS] = {false};
    for (size_t row = 0; row < fresh.rows; row++) { /* as a stream */
        pith_data one = some_rows(fresh, row, 1);
        OK(pith_find_dead_columns(d.model, &one, runs, dead, &last_error));
        cr_assert(dead[TEMPERATURE] == (row >= 89) && !dead[SPARE] && !dead[FLOW], "row %zu", row);
    }
    float scores[100];
    OK(pith_score(d.model, &fresh, scores, NULL, &last_error));
    cr_assert(isfinite(scores[98]) && isnan(scores[99]));
    pith_destroy(d.model);
}

Test(screening, later_training_follows_data_that_has_moved)
{
    pith_data train = with_column(plant_rows(ROWS), SPARE, zero);
    detector d = train_detector(&train);
    pith_data moved = shifted(plant_rows(ROWS), TEMPERATURE, 60);
    OK(pith_set_epochs(d.model, 3 * pith_get_config(d.model)->epochs, &last_error));
    OK(pith_fit(d.model, &moved, NULL, NULL, NULL, &last_error));
    OK(pith_calibrate_fitted(d.model, &moved, NULL, 0.01, &last_error));
    ASSERT_NEAR(deviation_of(d.model, SPARE), 0.1, 0.01);
    ASSERT_NEAR(share_flagged(d.model, shifted(plant_rows(FRESH), TEMPERATURE, 60)), 0, FEW_ALARMS);
    ASSERT_NEAR(share_flagged(d.model, plant_rows(FRESH)), 1, 0);
    pith_destroy(d.model);
}

Test(screening, the_tail_cost_is_bounded_and_is_put_on_its_cell)
{
    pith_data train = plant_rows(ROWS), rows = plant_rows(3);
    static const double spares[] = {2.3, 2.5, 1e4};
    float scores[2][3], excess[2][3][SENSORS];
    for (size_t row = 0; row < 3; row++)
        memcpy(cell_of(rows, row, 0), (double[]){1500, 30, 60, spares[row]},
               sizeof(double[SENSORS]));
    for (size_t i = 0; i < 2; i++) {
        pith_config config = config_of(SENSORS, "hidden=8 epochs=1 scaling=standard likelihood=l1 "
                                                "fixed-scale=1000");
        config.tail_cost = 4 * (double)i;
        pith_model *model = model_from(&config, (pith_options){0});
        OK(pith_fit(model, &train, NULL, NULL, NULL, &last_error));
        OK(pith_score(model, &rows, scores[i], excess[i][0], &last_error));
        pith_destroy(model);
    }
    /* Three deviations out is free. Five cost 30 * 1.36^2 = 55 nats, which a limit of 16
     * makes 12.4. */
    ASSERT_NEAR(scores[1][0] - scores[0][0], 0, 0);
    ASSERT_NEAR(scores[1][1] - scores[0][1], 12.4, 0.8);
    ASSERT_NEAR(excess[1][1][SPARE] - excess[0][1][SPARE], scores[1][1] - scores[0][1], 1e-3);
    ASSERT_NEAR(excess[1][2][SPARE] - excess[0][2][SPARE], 16, 0.01);
}
