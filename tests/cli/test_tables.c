/* Tables that mix words and numbers, through the command. */
#include "harness.h"

#include <string.h>

CLI_SUITE(tables);

/* Pilots earn about 80 and work at the airport; the others earn 30 in town. */
static void write_staff(const char *path, size_t rows)
{
    FILE *file = fopen(path, "w");
    fputs("staff_id,job,age,pay,site\n", file);
    for (size_t row = 0; row < rows; row++) {
        const bool pilot = row % 3 == 0;
        fprintf(file, "%zu,%s,%zu,%.2f,%s\n", 100 + row,
                pilot          ? "pilot"
                : row % 3 == 1 ? "nurse"
                               : "<b>clerk",
                20 + row * 7 % 41, (pilot ? 80 : 30) + (double)(row * 37 % 401) / 100,
                pilot ? "airport" : "town");
    }
    fclose(file);
}

static outcome train_on_staff(const char *flags)
{
    write_staff("t.csv", 600);
    return pith_ok("train t.csv -o m --force --epochs 60 %s", flags);
}

Test(tables, types_are_said_once_and_can_be_overridden)
{
    const char *said = train_on_staff("").err;
    const char *types =
        strstr(said, "column types are positive: pay; whole: age; yes-no: site; category: job\n");
    cr_assert(types && !has(types + 1, "column types"), "%s", said);
    cr_expect(has(train_on_staff("--types age=category,pay=real").err,
                  "real: pay; yes-no: site; category: job, age"));
    cr_expect(has(pith_ok("info m --json").out, "\"category\""));
    cr_expect(!has(pith_ok("train t.csv -o m --resume --epochs 61 --types age=category").err,
                   "column types"));
    expect_refusal("train t.csv -o n --types pay=whole", 1, "has fractions");
    expect_refusal("train t.csv -o n --types age=yes-no", 1, "more than two values");
}

Test(tables, impute_changes_only_the_missing_cells)
{
    train_on_staff("");
    write_text("gaps.csv", "note;SITE;pay;age;job\n\"a;b\";;81,50;30;Pilot\nc;airport;82,0;41;"
                           "NA\nd;town;31,0;040;astronaut\n");
    cr_expect_str_eq(pith_ok("impute m gaps.csv -o -").out,
                     "note;SITE;pay;age;job\n\"a;b\";airport;81,50;30;Pilot\nc;airport;82,0;41;"
                     "pilot\nd;town;31,0;040;astronaut\n");
    write_text("gaps.csv", "job,age,pay,site\npilot,30,,airport\n");
    const char *drawn = pith_ok("impute m - --draws 3 -o - <gaps.csv").out;
    for (size_t row = 0; row < 3; row++) {
        cr_expect_eq(cell_number(drawn, row, "draw"), (double)row);
        cr_expect_float_eq(cell_number(drawn, row, "pay"), 82, 6);
    }
    cr_expect_neq(cell_number(drawn, 0, "pay"), cell_number(drawn, 1, "pay"));
    pith_ok("impute m gaps.csv -o filled.npy");
    cr_expect(has(shell("head -c 60 filled.npy | tr -cd '[:print:]'").out, "<f8"));
    expect_refusal("impute m gaps.csv -o gaps.csv", 2, "overwrite");
}

Test(tables, samples_have_words_and_follow_what_is_given)
{
    train_on_staff("");
    const char *csv = pith_ok("sample m -n 40 --given site=Airport,age=33 -o -").out;
    size_t pilots = 0;
    cr_expect(!strncmp(csv, "job,age,pay,site\n", 17));
    for (size_t row = 0; row < 40; row++) {
        cr_expect(!strcmp(cell(csv, row, "site"), "airport") &&
                  !strcmp(cell(csv, row, "age"), "33"));
        pilots += !strcmp(cell(csv, row, "job"), "pilot") && cell_number(csv, row, "pay") > 70;
    }
    cr_expect_geq(pilots, 38);
    expect_refusal("sample m --given site=airprot -o -", 2, "airport");
    expect_refusal("sample m --given sight=town -o -", 2, "no column 'sight'");
    expect_refusal("sample m --given age=old -o -", 2, "takes a number");
    cr_expect(has(pith_ok("sample m --mixture t.csv -n 30 -o -").out, ",town\n"));
    const char *rebuilt = pith_ok("reconstruct m t.csv --limit 1 -o -").out;
    cr_expect(!strncmp(rebuilt, "staff_id,job,age,pay,site\n100,pilot,", 36), "%s", rebuilt);
}

Test(tables, score_blames_an_odd_combination_in_a_file_and_in_a_stream)
{
    train_on_staff("");
    write_text("odd.csv",
               "job,age,pay,site\npilot,30,82,airport\npilot,30,82,town\nchef,30,32,town\n");
    const char *out = pith_ok("score m odd.csv").out;
    cr_expect_str_eq(pith_ok("score m - <odd.csv").out, out);
    cr_expect(cell_number(out, 0, "anomaly") == 0 && cell_number(out, 1, "anomaly") == 1);
    cr_expect_str_eq(cell(out, 1, "cause_1"), "site");
    cr_expect_str_eq(cell(out, 2, "cause_1"), "job");
    cr_expect_str_eq(cell(out, 2, "job"), "chef");
}

Test(tables, the_report_sets_samples_beside_real_rows)
{
    train_on_staff("");
    pith_ok("report m t.csv -o r.html");
    const char *page = read_text("r.html");
    cr_expect(has(page, "Pairs of columns") && has(page, "held-out rows</span>") &&
              has(page, "no guarantee of privacy"));
    cr_expect(has(page, "&#60;b&#62;clerk") && !has(page, "<b>clerk") && !has(page, "nan<"));
    write_staff("other.csv", 200);
    pith_ok("report m other.csv -o r.html");
    cr_expect(has(read_text("r.html"), "--trained-on"));
    pith_ok("report m other.csv --trained-on t.csv -o r.html");
    cr_expect(has(read_text("r.html"), "no guarantee of privacy"));
}

Test(tables, categories_work_under_other_models_or_are_set_aside)
{
    static const char *const taking[] = {
        "--model ae",         "--prior mixture --flow 1",          "--likelihood l1 --scaling none",
        "--samples 2 --iwae", "--label-column site --conditional", "--no-missing --denoise 0"};
    write_staff("t.csv", 200);
    for (size_t i = 0; i < sizeof taking / sizeof *taking; i++) {
        cr_expect(
            has(pith_ok("train t.csv -o m --force --epochs 2 %s", taking[i]).err, "category: job"),
            "%s", taking[i]);
        pith_ok("score m t.csv");
        pith_ok("impute m t.csv -o same.csv");
        cr_expect(same_bytes("same.csv", "t.csv"));
        pith_ok("report m t.csv -o r.html");
    }
    pith_ok("eval m t.csv --ais 2 --limit 4");
    expect_refusal("reconstruct m t.csv --mcmc 2 -o -", 2, "impute");
    cr_expect(has(pith_ok("train t.csv -o m --force --epochs 1 --decoder autoregressive").err,
                  "job (text)"));
}

Test(tables, a_table_of_nothing_but_words_trains)
{
    write_staff("all.csv", 300);
    shell("cut -d, -f2,5 all.csv >t.csv");
    pith_ok("train t.csv -o m --epochs 60");
    write_text("gaps.csv", "job,site\npilot,\n");
    cr_expect_str_eq(pith_ok("impute m gaps.csv -o -").out, "job,site\npilot,airport\n");
    cr_expect_eq(count_lines(pith_ok("score m - <t.csv").out), 301);
    pith_ok("report m t.csv -o r.html");
}
