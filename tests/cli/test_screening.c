/* What the command does and says about stray cells, labels, dead columns and other data. */
#include "harness.h"
#include "samples.h"

#include <string.h>

CLI_SUITE(screening);

#define QUICK "--hidden 32 --epochs 40"

/* Writes 500 sensor rows, changed by an awk program in which $3 is the pressure. */
static void write_changed(const char *path, unsigned short seed, const char *program)
{
    write_sensors("plain.csv", 500, seed, 0);
    cr_assert(shell("awk -F, -v OFS=, '%s 1' plain.csv >%s", program, path).status == 0);
}

static void expect_high_pressure_flagged(void)
{
    write_changed("high.csv", 2, "NR > 1 { $3 = int($3) + 10 }");
    cr_expect(number_after(pith_ok("score m high.csv").err, "flagged ") == 500);
}

Test(screening, a_stray_cell_is_named_by_its_line_and_blinds_nothing)
{
    write_changed("t.csv", 1, "NR == 1 { print \"# plant 7\" } NR == 41 { $3 = -9999 }");
    const char *said = pith_ok("train t.csv -o m " QUICK).err;
    cr_expect(has(said, "line 42, column 'pressure' is -9999"), "%s", said);
    expect_high_pressure_flagged();
}

Test(screening, a_declared_code_is_an_empty_cell_in_training_and_ever_after)
{
    write_changed("coded.csv", 1, "NR % 7 == 0 { $3 = 0 }");
    write_changed("empty.csv", 1, "NR % 7 == 0 { $3 = \"\" }");
    pith_ok("train coded.csv -o m --missing-values 0 " QUICK);
    pith_ok("train empty.csv -o n " QUICK);
    const char *expected = pith_ok("score n empty.csv").out;
    cr_expect_str_eq(pith_ok("score m coded.csv").out, expected);
    cr_expect_str_eq(pith_ok("score m - <coded.csv").out, pith_ok("score n - <empty.csv").out);
}

Test(screening, a_column_named_like_a_label_is_set_aside_and_said)
{
    write_sensors("labelled.csv", 200, 1, 10);
    const char *names[] = {"target", "class", "anomaly", "is_anomaly", "outlier", "Target"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        shell("sed '1s/label/%s/' labelled.csv >t.csv", names[i]);
        const char *said = pith_ok("train t.csv -o m --force --epochs 1").err;
        char note[32];
        snprintf(note, sizeof note, "%s (the label)", names[i]);
        cr_expect(has(said, note) && has(said, "rows of 4 columns"), "%s", said);
    }
}

Test(screening, a_dead_column_is_named_once_in_a_file_and_in_a_stream)
{
    write_sensors("t.csv", 500, 1, 0);
    pith_ok("train t.csv -o m --epochs 1");
    write_changed("dead.csv", 2, "NR > 200 { $3 = \"\" }");
    write_changed("gap.csv", 2, "NR == 200 { $3 = \"\" }");
    const char *warning = "column 'pressure' has stopped", *ways[] = {"", "- <"};
    for (size_t i = 0; i < 2; i++) {
        const char *named = strstr(pith_ok("score m %sdead.csv", ways[i]).err, warning);
        cr_expect(named && !has(named + strlen(warning), "has stopped"), "way %zu", i);
        cr_expect(!has(pith_ok("score m %sgap.csv", ways[i]).err, "has stopped"), "way %zu", i);
    }
}

Test(screening, a_row_with_one_cell_of_eight_gets_no_verdict)
{
    write_changed("t.csv", 1, "{ $0 = NR > 1 ? $0 OFS $2 OFS $3 OFS $4 OFS $5 : $0 \",a,b,c,d\" }");
    pith_ok("train t.csv -o m --epochs 1");
    write_text("few.csv", "temperature,pressure,flow,power,a,b,c,d\n"
                          "300,5,40,100,300,5,40,\n300,,,,,,,\n");
    outcome run = pith_ok("score m few.csv");
    cr_expect(*cell(run.out, 0, "anomaly") && !*cell(run.out, 1, "anomaly"));
    cr_expect(has(run.err, "line 3 has too few values"), "%s", run.err);
}

Test(screening, resuming_a_finished_model_on_other_data_leaves_its_file_untouched)
{
    write_sensors("t.csv", 500, 1, 0);
    write_sensors("other.csv", 500, 2, 0);
    pith_ok("train t.csv -o m --epochs 2");
    shell("cp m before");
    outcome run = pith("train other.csv -o m --resume");
    cr_expect(run.status != 0 && has(run.err, "other data"), "%s", run.err);
    cr_expect(same_bytes("m", "before") && !exists("m.unfinished"));
}
