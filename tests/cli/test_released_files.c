/* The command on the files of each format, which fixtures/make_model_files.py made. */
#include "harness.h"

#include "pith/pith.h"

#include <math.h>

CLI_SUITE(released_files);

static const char *text_at(const json_t *entry, const char *key)
{
    return json_string_value(json_object_get(entry, key));
}

static void expect_near(double got, const json_t *values, size_t index, const json_t *entry)
{
    double expected = json_number_value(json_array_get(values, index));
    cr_expect_float_eq(got, expected, 1e-5 * fmax(1, fabs(expected)), "%s: %g, not %g",
                       text_at(entry, "model"), got, expected);
}

static void expect_results(const json_t *entry)
{
    const char *model = text_at(entry, "model"), *data = text_at(entry, "data");
    if (text_at(entry, "resume")) {
        outcome run = pith_ok("train %s -o %s --resume", text_at(entry, "resume"), model);
        cr_expect(!has(run.err, "not the data"), "%s", run.err);
    }
    const char *scored = pith_ok("score %s %s", model, data).out;
    const char *encoded = pith_ok("encode %s %s -o -", model, data).out;
    const json_t *scores = json_object_get(entry, "scores"),
                 *codes = json_object_get(entry, "codes");
    cr_assert_eq(count_lines(scored), 1 + json_array_size(scores));
    for (size_t row = 0; row < json_array_size(scores); row++) {
        expect_near(cell_number(scored, row, "score"), scores, row, entry);
        expect_near(cell_number(encoded, row, "z0"), codes, 2 * row, entry);
        expect_near(cell_number(encoded, row, "z1"), codes, 2 * row + 1, entry);
    }
}

Test(released_files, give_the_same_codes_and_scores)
{
    for (int format = 1; format <= PITH_FORMAT_VERSION; format++) {
        cr_assert_eq(shell("cp '%s'/tests/fixtures/format-%d/* .", PITH_SOURCE_DIR, format).status,
                     0);
        json_t *entries = json_load_file("expected.json", 0, NULL);
        cr_assert_gt(json_array_size(entries), 0);
        for (size_t i = 0; i < json_array_size(entries); i++)
            expect_results(json_array_get(entries, i));
        json_decref(entries);
    }
}
