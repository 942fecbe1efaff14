#include "harness.h"
#include "samples.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

CLI_SUITE(score);

#define HEADER "time,temperature,pressure,flow,power\n"
#define USUAL "300,5,40,100"
#define ODD_PRESSURE "300,8,40,100"

static void train_on_sensors(size_t rows, const char *flags)
{
    write_sensors("t.csv", rows, 1, 0);
    pith_ok("train t.csv -o m --hidden 32 --epochs 60 %s", flags);
}

Test(score, faults_are_flagged_with_their_cause)
{
    train_on_sensors(1000, "");
    write_sensors("today.csv", 200, 2, 10);
    outcome run = pith_ok("score m today.csv");
    cr_assert(count_lines(run.out) == 201);
    size_t blamed = 0;
    for (size_t row = 9; row < 200; row += 10) {
        cr_expect(cell_number(run.out, row, "anomaly") == 1 &&
                  cell_number(run.out, row, "label") == 1);
        blamed += !strcmp(cell(run.out, row, "cause_1"), "pressure");
    }
    cr_expect(blamed == 20);
    cr_expect_str_eq(cell(run.out, 61, "time"), "2024-05-01 00:01:01");
    cr_expect(number_after(run.err, "ROC AUC ") > 0.99);
    cr_expect(number_after(run.err, "average precision ") > 0.95);

    json_t *line = json_line(pith_ok("score m today.csv --json").out, 9);
    cr_expect(json_is_true(json_object_get(line, "anomaly")) && number_at(line, "row") == 9);
    cr_expect_float_eq(number_at(line, "score"), cell_number(run.out, 9, "score"), 1e-4);
}

Test(score, false_alarms_on_fresh_rows_are_near_the_rate_asked_for)
{
    train_on_sensors(4000, "--false-alarms 0.05 --epochs 10");
    write_sensors("fresh.csv", 4000, 2, 0);
    cr_expect_float_eq(number_after(pith_ok("score m fresh.csv").err, "flagged ") / 4000, 0.05,
                       0.025);
    write_sensors("normal.csv", 2000, 3, 0);
    const char *said = pith_ok("score m fresh.csv --calibrate normal.csv --false-alarms 0.2").err;
    cr_expect_float_eq(number_after(said, "flagged ") / 4000, 0.2, 0.03);
    expect_refusal("score m fresh.csv --false-alarms 0.2", 2, "--calibrate NORMAL");
}

Test(score, too_few_rows_say_what_rate_is_achievable)
{
    write_sensors("t.csv", 95, 1, 0);
    const char *said = pith_ok("train t.csv -o m --epochs 2 --validation 0.2").err;
    cr_expect(has(said, "19 held-out rows: too few for 1% false alarms, which takes 99; expect 5%"),
              "%s", said);
    cr_expect(has(pith_ok("train t.csv -o n --epochs 2 --validation 0").err, "95 training rows"));
}

Test(score, a_rows_score_depends_on_nothing_around_it)
{
    train_on_sensors(200, "");
    write_text("a.csv", HEADER "a," USUAL "\nb," ODD_PRESSURE "\nc,,,,\n");
    write_text("b.csv", "power,pressure,anomaly,flow,temperature\n100,8,=1+1,40,300\n");
    outcome a = pith_ok("score m a.csv");
    const char *b = pith_ok("score m b.csv").out;
    cr_expect_float_eq(cell_number(a.out, 1, "score"), cell_number(b, 0, "score"), 1e-3);
    cr_expect(!*cell(a.out, 2, "score") && !*cell(a.out, 2, "anomaly") && has(a.err, "line 4"));
    cr_expect_str_eq(cell(b, 0, "input_anomaly"), "'=1+1");
    cr_expect(cell_number(b, 0, "anomaly") == 1);
}

static void send_line(child *running, const char *line)
{
    fputs(line, running->in);
    fflush(running->in);
}

Test(score, a_stream_is_answered_line_by_line_and_outlives_a_bad_one, .timeout = 120)
{
    train_on_sensors(600, "");
    child running = start_pith("score m - --top 0");
    send_line(&running, HEADER "a," USUAL "\n");
    cr_expect_str_eq(next_line(&running), "row,time,score,anomaly\n");
    const char *line = next_line(&running);
    cr_expect(!strncmp(line, "0,a,", 4) && has(line, ",0\n"), "%s", line);
    send_line(&running, "b,300,oops,40,100\nc," ODD_PRESSURE "\n");
    line = next_line(&running);
    cr_expect(!strncmp(line, "2,c,", 4) && has(line, ",1\n"), "%s", line);
    outcome end = finish(&running);
    cr_expect(end.status == 0 && has(end.err, "line 3") && has(end.err, "skipped 1 bad line"), "%s",
              end.err);

    cr_expect_str_eq(pith_ok("score m - --top 0 < t.csv | cut -d, -f1,2,4").out,
                     pith_ok("score m t.csv --top 0 | cut -d, -f1,2,4").out);
    write_text("bad.csv", HEADER "b,300,oops,40,100\n");
    expect_refusal("score m bad.csv", 1, "line 2");
    expect_refusal("score m - < bad.csv", 1, "no line");
}

Test(score, a_stream_outlives_a_value_that_the_model_refuses)
{
    train_on_sensors(100, "--no-missing --epochs 2");
    write_text("gap.csv", HEADER "a," USUAL "\nb,300,,40,100\nc," USUAL "\n");
    outcome run = pith_ok("score m - < gap.csv");
    cr_expect(count_lines(run.out) == 3 && has(run.err, "line 3"), "%s", run.err);
}

Test(score, a_missing_cell_is_no_alarm)
{
    write_sensors("t.csv", 1000, 1, 0);
    pith_ok("train t.csv -o m --hidden 32");
    write_text("gap.csv", HEADER "a,315,,34,130\nb,,3.5,46,70\n");
    cr_expect(number_after(pith_ok("score m gap.csv").err, "flagged ") == 0);
}

Test(score, ctrl_c_ends_a_stream_with_its_summary)
{
    train_on_sensors(200, "");
    child running = start_pith("score m - --json");
    send_line(&running, HEADER "a," ODD_PRESSURE "\n");
    next_line(&running);
    kill(running.id, SIGINT);
    outcome end = finish(&running);
    cr_expect(end.status == 130 && has(end.err, "flagged 1 of 1"), "%d: %s", end.status, end.err);
}

Test(score, a_window_is_answered_at_its_last_row)
{
    train_on_sensors(300, "--window 4 --epochs 5");
    const char *ways[] = {"t.csv", "- < t.csv"};
    for (size_t i = 0; i < 2; i++) {
        const char *csv = pith_ok("score m %s", ways[i]).out;
        cr_expect(count_lines(csv) == 1 + 297 && cell_number(csv, 0, "row") == 3);
        cr_expect_str_eq(cell(csv, 0, "time"), "2024-05-01 00:00:03");
    }
}

Test(score, a_small_disagreement_between_sensors_is_not_drowned_by_their_tails)
{
    write_sensors("t.csv", 2000, 1, 0);
    pith_ok("train t.csv -o m");
    write_sensors("fresh.csv", 300, 2, 0);
    shell("awk -F, -v OFS=, 'NR > 1 { $3 += 1 } 1' fresh.csv > off.csv");
    cr_expect(number_after(pith_ok("score m off.csv").err, "flagged ") >= 295);
}

Test(score, labels_in_words_rank_the_right_way_round)
{
    train_on_sensors(600, "");
    write_sensors("today.csv", 100, 2, 10);
    shell("sed 's/,0$/,Normal/; s/,1$/,attack/' today.csv > words.csv;"
          "sed 's/,1$/,-1/; s/,0$/,1/' today.csv > signs.csv");
    cr_expect(number_after(pith_ok("score m words.csv").err, "ROC AUC ") > 0.99);
    cr_expect(has(pith_ok("score m signs.csv").err, "--normal"));
    cr_expect(number_after(pith_ok("score m signs.csv --normal 1").err, "ROC AUC ") > 0.99);
}

Test(score, an_image_model_has_a_threshold_and_names_pixels)
{
    write_images("images");
    pith_ok("train images -o m " SMALL_MODEL " --epochs 20");
    cr_expect(number_after(pith_ok("score m images").err, "flagged ") <= 2);
    /* The first image has a bright top half; light its last pixel too. */
    shell("cp images/t10k-images-idx3-ubyte odd; printf '\\377' | dd of=odd bs=1 seek=79 "
          "conv=notrunc");
    const char *csv = pith_ok("score m odd --limit 1").out;
    cr_expect(cell_number(csv, 0, "anomaly") == 1);
    cr_expect_str_eq(cell(csv, 0, "cause_1"), "x7y7");
}
