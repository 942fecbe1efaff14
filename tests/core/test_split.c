/* The rows that a threshold rests on: unseen, no copies of training rows, and not anomalies. */
#include "plant.h"
#include "schema/split.h"

enum { FRESH = 1000 };

static pith_data repeated(pith_data data, size_t times)
{
    size_t *select = scratch(data.rows * times, sizeof *select);
    for (size_t i = 0; i < data.rows * times; i++)
        select[i] = i / times;
    data.select = select;
    data.rows *= times;
    return data;
}

static pith_row_split split_of(const pith_data *data, const char *settings)
{
    pith_config config = config_of(data->features, settings);
    pith_row_split split;
    OK(pith_split_rows(&config, data, &split, &last_error));
    return split;
}

static size_t row_at(const pith_row_split *split, size_t position)
{
    size_t row = pith_permute(&split->order, position);
    return split->data.select ? split->data.select[row] : row;
}

Test(split, copies_stay_on_one_side)
{
    for (size_t times = 2; times < 40; times *= 3) {
        pith_data data = repeated(plant_rows(200), times);
        pith_row_split split = split_of(&data, "validation=0.2");
        cr_assert(split.distinct == 200 && split.held_out == 40 && split.training == 160 * times);
        bool trained[200] = {false};
        for (size_t i = 0; i < split.training; i++)
            trained[row_at(&split, i)] = true;
        for (size_t i = 0; i < split.held_out; i++)
            cr_assert_not(trained[row_at(&split, split.training + i)]);
        pith_split_free(&split);
    }
}

Test(split, rows_that_repeat_by_nature_and_a_frequent_state_all_train)
{
    pith_data levels = plant_rows(1000), resting = plant_rows(1000);
    for (size_t i = 0; i < levels.rows * SENSORS; i++) {
        *cell_of(levels, 0, i) = (double)random_between(0, 2);
        *cell_of(resting, 0, i) *= i / SENSORS < 400 ? 0 : 1;
    }
    for (size_t seed = 0; seed < 20; seed++) {
        char settings[40];
        snprintf(settings, sizeof settings, "validation=0.2 seed=%zu", seed);
        pith_row_split split = split_of(&levels, settings);
        cr_assert(split.training == 800 && split.held_out == 200);
        pith_split_free(&split);
        split = split_of(&resting, settings);
        cr_assert(split.training == 880 && split.held_out == 120);
        pith_split_free(&split);
    }
}

Test(split, labels_mark_anomalies_only_where_they_can_mean_that)
{
    static const struct {
        const char *normal, *other, *settings;
        size_t others, left_out;
        bool other_held_out;
    } cases[] = {
        {"0", "1", "", 10, 10, false},   {"Good", "scratch", "", 10, 10, false},
        {"0", "1", "", 50, 0, false},    {"0", "1", "classes=2", 50, 0, true},
        {"cat", "dog", "", 50, 0, true}, {"0", "7", "", 50, 0, true},
        {"no", "yes", "", 90, 0, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *texts[100];
        int32_t labels[100];
        for (size_t row = 0; row < 100; row++)
            texts[row] = row < cases[i].others ? cases[i].other : cases[i].normal;
        pith_data data = plant_rows(100);
        pith_schema *schema;
        OK(pith_schema_create(&(pith_source){.width = SENSORS}, &schema, &last_error));
        OK(pith_schema_number_labels(schema, (pith_names){100, texts}, 0, labels, &last_error));
        data.schema = schema;
        data.labels = labels;
        char settings[40];
        snprintf(settings, sizeof settings, "validation=0.2 %s", cases[i].settings);
        pith_row_split split = split_of(&data, settings);
        bool other_held_out = false;
        for (size_t k = 0; k < split.held_out; k++)
            other_held_out |= row_at(&split, split.training + k) < cases[i].others;
        cr_assert(split.anomalies == cases[i].left_out && split.held_out >= 18 &&
                      split.training + split.held_out == 100 - cases[i].left_out &&
                      other_held_out == cases[i].other_held_out,
                  "case %zu", i);
        pith_split_free(&split);
        pith_schema_destroy(schema);
    }
}

Test(split, labelled_anomalies_are_not_learned_and_set_no_threshold)
{
    pith_data train = plant_rows(2000);
    int32_t *labels = scratch(train.rows, sizeof *labels);
    for (size_t row = 0; row < train.rows; row += 10) {
        *cell_of(train, row, FLOW) += 3;
        labels[row] = 1;
    }
    train.labels = labels;
    detector d = train_detector(&train);
    cr_assert(strstr(d.notices, "200 rows are labelled as anomalies"), "%s", d.notices);
    ASSERT_NEAR(share_flagged(d.model, faulty_rows(FRESH)), 1, 0.005);
    OK(pith_calibrate(d.model, &train, 0.01, &last_error));
    ASSERT_NEAR(share_flagged(d.model, faulty_rows(FRESH)), 1, 0.005);
    pith_destroy(d.model);
}

Test(split, images_are_held_out_unless_test_rows_can_serve)
{
    pith_data train = pattern_rows(200, 64), fresh = pattern_rows(30, 64), defects = fresh;
    int32_t labels[30];
    for (size_t row = 0; row < 30; row++)
        labels[row] = row % 2 == 1;
    train.labels = fresh.labels = NULL;
    defects.labels = labels;
    const pith_data *tests[] = {NULL, &train, &defects, &fresh};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        pith_config config;
        OK(pith_config_for_data(&config, &train, tests[i], false,
                                (const char *[]){"shape", "hidden", "epochs"},
                                (const char *[]){"8x8", "8", "1"}, 3, &last_error));
        pith_model *model = model_from(&config, (pith_options){0});
        OK(pith_fit(model, &train, tests[i], NULL, NULL, &last_error));
        OK(pith_calibrate_fitted(model, &train, tests[i], 0.01, &last_error));
        const bool serves = tests[i] == &fresh;
        cr_assert_eq(pith_get_calibration(model).source,
                     serves ? PITH_FROM_TEST : PITH_FROM_VALIDATION);
        cr_assert_eq(config.validation == 0, serves);
        pith_destroy(model);
    }
}

Test(split, a_finished_model_refuses_other_data)
{
    pith_data train = plant_rows(300), other = faulty_rows(300);
    detector d = train_detector(&train);
    pith_model *before = saved_and_loaded(d.model, (pith_options){0});
    REFUSED(PITH_INVALID, "other data", pith_fit(d.model, &other, NULL, NULL, NULL, &last_error));
    OK(pith_fit(d.model, &train, NULL, NULL, NULL, &last_error));
    cr_assert(same_files(d.model, before));
    pith_destroy(before);
    pith_destroy(d.model);
}

/* ---- What must change the flags only a little ---- */

typedef struct trial {
    pith_data train, fresh;
} trial;

static trial with_other_units(trial t)
{
    t = (trial){copy_of(t.train), copy_of(t.fresh)};
    for (size_t column = 0; column < SENSORS; column++) {
        double unit = pow(10, random_uniform(-9, 9)) * (random_chance(0.5) ? 1 : -1);
        double offset = unit * pow(10, random_uniform(0, 9));
        for (size_t row = 0; row < t.train.rows; row++)
            *cell_of(t.train, row, column) = *cell_of(t.train, row, column) * unit + offset;
        for (size_t row = 0; row < t.fresh.rows; row++)
            *cell_of(t.fresh, row, column) = *cell_of(t.fresh, row, column) * unit + offset;
    }
    return t;
}

static trial with_repeats(trial t)
{
    return (trial){repeated(t.train, random_between(2, 8)), t.fresh};
}

static trial with_spoiled_cells(trial t)
{
    t.train = copy_of(t.train);
    for (size_t i = 0; i < t.train.rows * SENSORS; i++) {
        double *value = cell_of(t.train, 0, i);
        if (random_chance(0.01))
            *value = random_chance(0.3) ? -9999 : *value * pow(10, (double)random_between(1, 6));
    }
    return t;
}

Test(invariance, units_offsets_repeats_and_spoiled_cells_hardly_change_the_flags)
{
    trial (*const changes[])(trial) = {with_other_units, with_repeats, with_spoiled_cells};
    for (uint64_t seed = 1; seed <= 3; seed++) {
        seed_random(seed);
        trial plain = {plant_rows(random_between(1000, 3000)), plant_rows(FRESH)};
        for (size_t row = 0; row < FRESH; row += 5)
            *cell_of(plain.fresh, row, random_between(FLOW, TEMPERATURE)) += 6;
        detector d = train_detector(&plain.train);
        const bool *expected = flags_of(d.model, plain.fresh);
        ASSERT_NEAR(share_flagged(d.model, plain.fresh), 0.215, 0.02);
        pith_destroy(d.model);
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            describe_case("seed %zu, change %zu", (size_t)seed, i);
            trial changed = changes[i](plain);
            d = train_detector(&changed.train);
            const bool *flags = flags_of(d.model, changed.fresh);
            double differing = 0;
            for (size_t row = 0; row < FRESH; row++)
                differing += flags[row] != expected[row];
            ASSERT_NEAR(differing / FRESH, 0, 0.03);
            pith_destroy(d.model);
        }
    }
}
