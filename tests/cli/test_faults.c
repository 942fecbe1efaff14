/* Files that are easy to misread or to score wrongly, run with no flags. PITH_FAULTS_DIR names
 * their folder, which each test links as f; without it the tests are skipped. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void enter_faults(void)
{
    enter_scratch();
    const char *folder = getenv("PITH_FAULTS_DIR");
    cr_assert(!folder || symlink(folder, "f") == 0);
}

TestSuite(faults, .init = enter_faults, .fini = leave_scratch);

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Returns what `train` says. */
static const char *train(const char *name)
{
    if (!exists("f"))
        cr_skip_test("PITH_FAULTS_DIR is not set");
    return pith_ok("train f/%s -o m --force --threads 1", name).err;
}

static outcome score(const char *data) { return pith_ok("score m %s --threads 1", data); }

static double flagged(outcome run) { return number_after(run.err, "flagged "); }

Test(faults, the_right_rows_are_flagged)
{
    static const struct {
        const char *train, *test;
        double least, most;
        const char *said; /* by train */
    } cases[] = {
        {"parts", "f/parts", 15, 17, "110 images"},
        {"clean-train.csv", "f/hot.csv", 1000, 1000, "2000 rows of 4 columns"},
        {"sentinel-train.csv", "f/hot.csv", 1000, 1000, "line 702, column 'temp' is -9999"},
        {"heldout-spike-train.csv", "f/heldout-spike-test.csv", 1000, 1000,
         "line 16, column 'temp' is -9999"},
        /* 2,000 normal rows, and a promise of 1.6% that rests on 60 distinct rows. */
        {"repeats-train.csv", "f/repeats-fresh.csv", 0, 100, "expect 1.6%"},
        {"offset-train.csv", "f/offset-plus10sd.csv", 1000, 1000, "5 columns"},
        {"const-train.csv", "f/const-changed.csv", 1000, 1000, "5 columns"},
        {"ha_long.csv", "f/ha_swap.csv", 2, 2, "category: entity_id"},
        /* 1,000 normal rows, in which only `target` has changed. */
        {"target-train.csv", "f/target-test.csv", 0, 30, "set aside: target (the label)"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *said = train(cases[i].train);
        cr_expect(has(said, cases[i].said), "%s: %s", cases[i].train, said);
        double count = flagged(score(cases[i].test));
        cr_expect(count >= cases[i].least && count <= cases[i].most, "%s: %g are flagged",
                  cases[i].train, count);
    }
}

Test(faults, a_mistyped_cell_ranks_first_in_its_own_training_file)
{
    train("typo.csv");
    const char *out = score("f/typo.csv").out;
    cr_expect(cell_number(out, 5, "anomaly") == 1);
    double top = cell_number(out, 5, "score");
    for (size_t row = 0; row < 569; row++)
        cr_expect(row == 5 || cell_number(out, row, "score") < top, "row %zu", row);
}

Test(faults, a_dead_sensor_is_named)
{
    train("clean-train.csv");
    cr_expect(has(score("f/temp-empty.csv").err, "column 'temp' has stopped"));
}

Test(faults, grey_and_12_bit_images_rank_their_anomalies)
{
    static const struct {
        const char *train, *test;
        double least_auc;
    } cases[] = {
        {"blobs-train.npy", "f/blobs-test.npy --labels f/blobs-labels.txt", 0.995},
        {"u12-train.npy.gz", "f/u12-test.npy.gz --labels f/u12-labels.npy", 0.965},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        train(cases[i].train);
        double auc = number_after(score(cases[i].test).err, "ROC AUC ");
        cr_expect(auc >= cases[i].least_auc, "%s: ROC AUC %g", cases[i].train, auc);
    }
}

Test(faults, one_pixel_of_256_rescales_no_image)
{
    train("int-train.npy.gz");
    double count = flagged(score("f/int-test-256.npy.gz"));
    cr_expect(count >= 95 && count == flagged(score("f/int-test.npy.gz")), "%g are flagged", count);
}

Test(faults, images_on_white_keep_half_their_variance)
{
    train("white-background.npy.gz");
    pith_ok("report m f/white-background.npy.gz -o r.html --threads 1");
    cr_expect(number_after(read_text("r.html"), "Variance kept</dt><dd>") >= 50);
}

Test(faults, the_data_is_found_in_each_file)
{
    static const struct {
        const char *name, *size;
        const char *columns; /* the last of the features, as `info` lists them */
    } cases[] = {
        {"parts_val", "10 images of 6x6", ""},
        {"two-exif.jpg", "1 image of 8x16", ""},
        {"numbered-header.csv", "20 rows of 3 columns", "0, 1, 2\n"},
        {"toa5.dat", "60 rows of 3 columns", "Temp, RH, Pres\n"},
        {"bench.lvm", "60 rows of", "A, B\n"},
        {"influx.csv", "120 rows of", "_value, _field\n"},
        {"scope_numeric_names.csv", "60 rows of", "1, 2\n"},
        {"scope_short_rows.csv", "60 rows of 2 columns", "CH1, CH2\n"},
        {"scope_side_notes.csv", "60 rows of 1 column", ""},
        {"small.arff", "60 rows of 3 columns", ""},
        {"comment.arff", "60 rows of 3 columns", ""},
        {"ha.csv", "60 rows of 1 column", "state\n"},
        {"pair.npz", "50 rows of 3 columns", ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *said = train(cases[i].name), *size = strstr(said, cases[i].size);
        cr_expect(size && (size == said || size[-1] == '\n'), "%s: %s", cases[i].name, said);
        cr_expect(has(pith_ok("info m").out, cases[i].columns), "%s", cases[i].name);
    }
}

Test(faults, a_refusal_names_its_cause)
{
    train("kg-train.csv");
    expect_refusal("score m f/grams.csv", 1, "in 'g', but the model was trained on 'kg'");
    expect_refusal("train f/nul_splice.csv -o n", 1, "line 21 holds NUL bytes");
    expect_refusal("train f/../data/pbmc3k/matrix.mtx.gz -o n", 1, "Matrix Market");
}

Test(faults, the_one_odd_row_is_read_and_flagged)
{
    static const struct {
        const char *train, *test;
        size_t rows, odd_row;
    } cases[] = {
        {"decimal-train.csv", "- <f/decimal-today.csv", 4, 3},
        {"site-train.csv", "f/hash-row.csv", 3, 1},
        {"site-train.csv", "f/fltmax.csv", 2, 1},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        train(cases[i].train);
        const char *out = score(cases[i].test).out;
        cr_assert(count_lines(out) == cases[i].rows + 1, "%s: %s", cases[i].test, out);
        for (size_t row = 0; row < cases[i].rows; row++)
            cr_expect(cell_number(out, row, "anomaly") == (row == cases[i].odd_row), "%s: %s",
                      cases[i].test, out);
    }
}

Test(faults, an_accountants_zero_and_debit_score_as_plain_numbers)
{
    write_text("plain.csv", "amount,qty\n5.25,0.5\n0,1.5\n-3.5,2.5\n");
    const char *names[] = {"accounting.csv", "currency.csv"};
    for (size_t i = 0; i < COUNT(names); i++) {
        train(names[i]);
        const char *plain = score("plain.csv").out, *own = pith_ok("score m f/%s", names[i]).out;
        for (size_t row = 0; row < 3; row++)
            cr_expect_float_eq(cell_number(own, row, "score"), cell_number(plain, row, "score"),
                               1e-3, "%s, row %zu", names[i], row);
    }
}

Test(faults, a_newline_may_follow_a_gzip_file)
{
    train("ha.csv");
    cr_assert(shell("{ gzip <f/ha.csv; echo; } >ha.csv.gz").status == 0);
    cr_expect_str_eq(score("ha.csv.gz").out, score("f/ha.csv").out);
}

Test(faults, carried_text_stays_text)
{
    train("latin1.csv");
    json_t *line = json_line(score("f/latin1.csv --json").out, 0);
    json_t *site = json_object_get(json_object_get(line, "input"), "site");
    cr_expect(json_is_string(site) && !strcmp(json_string_value(site), "K\\xF6ln"));

    train("site-train.csv");
    const char *shown = on_terminal("dumb", "\"$PITH\" score m f/escape.csv");
    cr_expect(has(shown, "[31mred") && !has(shown, "\033"));
}
