#include "harness.h"
#include "samples.h"

#include <string.h>

CLI_SUITE(train);

static const char *setting(const char *model, const char *name)
{
    return shell("\"$PITH\" info %s | awk '$1 == \"%s\" { printf \"%%s\", $2 }'", model, name).out;
}

Test(train, json_has_a_line_per_epoch_and_the_loss_falls)
{
    write_images("images");
    const char *out = pith_ok("train images -o m " SMALL_MODEL " --epochs 8 --json").out;
    cr_assert(count_lines(out) == 8);
    json_t *first = json_line(out, 0), *last = json_line(out, 7);
    cr_expect(number_at(last, "epoch") == 8 && number_at(last, "seconds") > 0);
    cr_expect(number_at(last, "test_loss") < 0.7 * number_at(first, "loss"));
    cr_expect_float_eq(number_at(last, "loss"),
                       number_at(last, "reconstruction") + number_at(last, "kl"), 1e-3);
    out = pith_ok("train images/train-images-idx3-ubyte -o alone --epochs 1 --json").out;
    cr_expect(!json_object_get(json_line(out, 0), "test_loss"));
}

Test(train, defaults_follow_the_data_and_flags_override_them)
{
    write_images("images");
    write_sensors("t.csv", 200, 1, 0);
    const char *said = pith_ok("train images -o i --epochs 1").err;
    cr_expect(has(said, "300 images of 8x8") && has(said, "hidden 400, latent 20, bernoulli"), "%s",
              said);

    said = pith_ok("train t.csv -o t --epochs 1").err;
    cr_expect(has(said, "200 rows of 4 columns, standardised") && has(said, "gaussian"), "%s",
              said);
    cr_expect_str_eq(setting("t", "missing"), "true");
    pith_ok("train t.csv -o u --epochs 1 --no-missing --likelihood l1 --latent 2 --ignore flow");
    cr_expect_str_eq(setting("u", "missing"), "false");
    cr_expect_str_eq(setting("u", "likelihood"), "l1");
    cr_expect_str_eq(setting("u", "features"), "3");
}

Test(train, a_tables_defaults_give_way_to_any_one_flag)
{
    write_sensors("t.csv", 100, 1, 0);
    const char *flags[] = {"--model ae",
                           "--likelihood mse",
                           "--validation 0",
                           "--patience 2",
                           "--lr-schedule constant",
                           "--iwae --samples 3",
                           "--free-bits 0.5",
                           "--denoise 0",
                           "--scaling none",
                           "--window 3",
                           "--beta 2"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        pith_ok("train t.csv -o m --force --epochs 1 %s", flags[i]);
    write_text("bits.csv", "a,b\n0,1\n1,0\n1,1\n0,1\n0,0\n");
    pith_ok("train bits.csv -o bits --epochs 1 --likelihood bernoulli");
    expect_refusal("train t.csv -o n --model ae --iwae", 2, "iwae");
    expect_refusal("train t.csv -o n --conditional", 2, "--conditional needs labels");
}

Test(train, many_epochs_print_few_lines_and_quiet_prints_none)
{
    write_sensors("t.csv", 60, 1, 0);
    outcome run = pith_ok("train t.csv -o m --epochs 300 --hidden 16");
    cr_expect(count_lines(run.err) < 20 && has(run.err, "epoch 300/300"), "%s", run.err);
    cr_expect(!strpbrk(run.err, "\r\033"), "no terminal, so no bar");
    cr_expect(has(run.out, "saved m at epoch 300"));
    cr_expect_str_empty(pith_ok("train t.csv -o n --epochs 50 --quiet").err);
}

Test(train, an_existing_model_needs_force_or_resume)
{
    write_images("images");
    write_text("m", "precious");
    expect_refusal("train images -o m", 2, "--resume to continue it, or --force");
    expect_refusal("train images -o m --resume", 1, "m");
    expect_refusal("train absent -o m --force", 1, "absent");
    cr_expect_str_eq(read_text("m"), "precious");
    pith_ok("train images -o m --force --epochs 1");
    cr_expect(number_at(json_line(pith_ok("info m --json").out, 0), "epochs") == 1);
}

Test(train, an_unwritable_model_is_found_before_the_data_is_read)
{
    write_images("images");
    expect_refusal("train absent.csv -o no/such/m", 1, "cannot write no/such/m");
    expect_refusal("train absent.csv -o images", 1, "it is a folder");
    expect_refusal("train images -o -", 2, "needs a file's name");
    expect_refusal("train images -o images/train-labels-idx1-ubyte --force", 2,
                   "overwrite an input");
}

Test(train, resuming_gives_the_bytes_of_an_unbroken_run)
{
    write_images("images");
    pith_ok("train images -o whole " SMALL_MODEL " --binarize --seed 7 --epochs 5 --threads 1");
    pith_ok("train images -o parts " SMALL_MODEL " --binarize --seed 7 --epochs 2");
    const char *out = pith_ok("train images -o parts --resume --epochs 5 --lr 1e-2 --json").out;
    cr_expect(count_lines(out) == 3 && number_at(json_line(out, 0), "epoch") == 3);
    cr_expect(same_bytes("whole", "parts"));
    pith_ok("train images -o parts --resume");
    cr_expect(same_bytes("whole", "parts"));
    pith_ok("train images -o other " SMALL_MODEL " --binarize --seed 8 --epochs 5");
    cr_expect(!same_bytes("whole", "other"));
}

Test(train, resuming_refuses_a_flag_that_contradicts_the_model)
{
    write_images("images");
    pith_ok("train images -o m " SMALL_MODEL " --epochs 2");
    shell("cp m before");
    expect_refusal("train images -o m --resume --latent 4", 2, "--latent is 3, not 4");
    expect_refusal("train images -o m --resume --binarize", 2, "--binarize is false, not true");
    expect_refusal("train images -o m --resume --conditional", 2, "not --conditional");
    cr_expect(same_bytes("m", "before"));
}

Test(train, collapse_is_warned_of_once)
{
    write_images("images");
    const char *said = pith_ok("train images -o m " SMALL_MODEL " --beta 500 --epochs 25 -q").err;
    cr_expect(count_lines(said) == 1 && has(said, "collapse"), "%s", said);
    cr_expect(has_finding(json_line(pith_ok("eval m images --json").out, 0), "posterior_collapse"));
    cr_expect_str_empty(pith_ok("train images -o n " SMALL_MODEL " --epochs 25 -q").err);
}

Test(train, early_stopping_says_which_epoch_it_kept)
{
    write_images("images");
    outcome run = pith_ok("train images -o m " SMALL_MODEL " --patience 2 --epochs 5000");
    cr_expect(has(run.err, "stopped early") && has(run.out, ", the best"), "%s%s", run.err,
              run.out);
    json_t *info = json_line(pith_ok("info m --json").out, 0);
    cr_expect(number_at(info, "epochs") == number_at(info, "best_epoch") + 2);
}
