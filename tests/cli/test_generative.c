/* The autoregressive decoder, learned priors, MCMC and comparisons, through the command. */
#include "harness.h"
#include "samples.h"

#include <math.h>

CLI_SUITE(generative);

#define ORDERED "--decoder autoregressive --decoder-width 8 --prior mixture --prior-components 4"

Test(generative, an_autoregressive_model_of_images_serves_every_command)
{
    write_images("images");
    pith_ok("train images -o m " SMALL_MODEL " --epochs 12 --lr-warmup 0 --flow 1 " ORDERED);
    const json_t *settings =
        json_object_get(json_line(pith_ok("info m --json").out, 0), "settings");
    cr_expect(number_at(settings, "kl-warmup") == 3 && number_at(settings, "free-bits") > 0);

    const json_t *result =
        json_line(pith_ok("eval m images --limit 20 --samples 500 --ais 30 --json").out, 0);
    cr_expect_float_eq(number_at(result, "ais_nll"), number_at(result, "nll"), 0.5);
    cr_expect(number_at(result, "encoder_gap") <= number_at(result, "ais_gap") + 0.1);
    cr_expect(number_at(result, "active_units") > 0);
    cr_expect(has(pith_ok("eval m images --limit 2 --ais 2 --chains 2").out, "is the encoder's"));

    cr_expect(
        has(pith_ok("sample m --rejection images -n 9 -o s.png").err, "% of the prior's draws"));
    result = json_line(pith_ok("sample m --rejection images -n 9 -o s.npy --json").out, 0);
    cr_expect(number_at(result, "acceptance") > 0.05 && number_at(result, "acceptance") <= 1);
    pith_ok("sample m --mixture images -n 9 -o s.png");
    pith_ok("interpolate m images -o i.png");
    pith_ok("score m images");
    pith_ok("report m images -o r.html");
    cr_expect(has(read_text("r.html"), "autoregressive"));
}

Test(generative, mcmc_fills_in_the_hidden_half_of_an_image)
{
    write_images("images");
    pith_ok("train images -o m " SMALL_MODEL " --epochs 40");
    /* Dark in the upper half, which only class 1 is; its lower half is bright. */
    shell("(seq -s, -f 'x%%g' 0 63; for i in $(seq 64); do [ $i -le 32 ] && echo 9 || echo nan; "
          "done | paste -sd,) >half.csv");
    expect_refusal("reconstruct m half.csv -o -", 1, "missing");
    const char *filled = pith_ok("reconstruct m half.csv --mcmc 60 -o -").out;
    cr_expect(cell_number(filled, 0, "x63") > 128 && cell_number(filled, 0, "x7") < 64, "%s",
              filled);
}

Test(generative, a_table_is_drawn_with_its_columns_in_agreement)
{
    write_sensors("t.csv", 600, 1, 0);
    pith_ok("train t.csv -o m --decoder autoregressive");
    const char *csv = pith_ok("sample m -n 50 -o -").out;
    size_t agreeing = 0;
    for (size_t row = 0; row < 50; row++) {
        const double load = (cell_number(csv, row, "temperature") - 300) / 10;
        agreeing += fabs(cell_number(csv, row, "power") - 100 - 20 * load) < 10;
    }
    cr_expect_geq(agreeing, 45);
    cr_expect(!has_finding(json_line(pith_ok("eval m t.csv --json").out, 0), "unused_code"));
}

Test(generative, a_report_sets_two_runs_side_by_side)
{
    write_sensors("t.csv", 200, 1, 0);
    shell("mkdir a 'b<i>'");
    pith_ok("train t.csv -o a/m --epochs 3");
    pith_ok(
        "train t.csv -o 'b<i>/m' --epochs 3 --latent 2 --columns power,flow,pressure,temperature");
    pith_ok("report a/m t.csv --against 'b<i>/m' -o r.html");
    const char *page = read_text("r.html");
    cr_expect(has(page, "<th>latent</th><td>4</td><td>2</td>") && !has(page, "<th>epochs</th>"));
    cr_expect(has(page, "b&#60;i&#62;/m") && !has(page, "b<i>") &&
              !has(page, "cannot be compared"));
    pith_ok("train t.csv -o plain --epochs 3 --model ae");
    pith_ok("report a/m t.csv --against plain -o r.html");
    cr_expect(has(read_text("r.html"), "cannot be compared"));
    pith_ok("train t.csv -o narrow --epochs 1 --columns flow,power");
    expect_refusal("report a/m t.csv --against narrow -o r.html", 2, "4 and of 2");
}

Test(generative, what_makes_no_sense_is_refused_with_the_reason)
{
    write_sensors("t.csv", 200, 1, 0);
    expect_refusal("train t.csv -o m --prior-components 5", 2, "is for");
    expect_refusal("train t.csv -o m --decoder-width 5", 2, "autoregressive");
    expect_refusal("train t.csv -o m --decoder autoregressive --decoder-reach 5", 2, "on images");
    pith_ok("train t.csv -o m --epochs 1 --model ae");
    expect_refusal("eval m t.csv --ais 5", 2, "posterior");
    expect_refusal("eval m t.csv --chains 5", 2, "--ais");
    expect_refusal("sample m --rejection t.csv -o -", 2, "no prior");
    expect_refusal("sample m --rejection t.csv --mixture t.csv -o -", 2, "one of them");
}
