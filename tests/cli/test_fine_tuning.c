#include "harness.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

CLI_SUITE(fine_tuning);

static void train_source(void)
{
    write_images("images");
    pith_ok("train images -o source " SMALL_MODEL " --epochs 8");
}

Test(fine_tuning, goes_on_from_the_weights_and_leaves_the_source_alone)
{
    train_source();
    shell("cp source copy");
    const char *fresh = pith_ok("train images -o fresh " SMALL_MODEL " --epochs 1 --json").out;
    const char *tuned =
        pith_ok("train images --from source -o new --epochs 1 --freeze encoder --json").out;
    cr_expect(count_lines(tuned) == 1 && number_at(json_line(tuned, 0), "epoch") == 1);
    cr_expect_lt(number_at(json_line(tuned, 0), "loss"),
                 0.7 * number_at(json_line(fresh, 0), "loss"));
    cr_expect_str_eq(pith_ok("encode new images -o -").out,
                     pith_ok("encode source images -o -").out);
    cr_expect(has(pith_ok("plan images --from source --freeze decoder").out, "weight frozen"));
    cr_expect(same_bytes("source", "copy"));
}

Test(fine_tuning, the_same_command_resumes_it)
{
    train_source();
    const char *call = "train images --from source --freeze decoder --clip-norm 1 --shape 8x8";
    pith_ok("%s -o whole --epochs 4", call);
    pith_ok("%s -o broken --epochs 2", call);
    pith_ok("%s -o broken --epochs 4 --resume", call);
    cr_expect(same_bytes("whole", "broken"));
}

Test(fine_tuning, refuses_what_does_not_fit)
{
    train_source();
    write_sensors("t.csv", 100, 1, 0);
    shell("cp source m.unfinished");
    expect_refusal("train images --from source -o m2 --latent 4", 2, "latent, which is 3");
    expect_refusal("train images --from source -o m2 --conditional", 2, "--conditional");
    expect_refusal("train images --from source -o source --force", 2, "overwrite an input");
    expect_refusal("train images --from m.unfinished -o m --force", 2, "m.unfinished");
    expect_refusal("train images -o m2 --freeze encoder", 2, "random");
    cr_expect(pith("train t.csv --from source -o m2").status != 0);
    cr_expect(!exists("m2") && same_bytes("source", "m.unfinished"));
}

Test(fine_tuning, remembers_new_missing_values)
{
    write_sensors("old.csv", 100, 1, 0);
    shell("awk -F, -v OFS=, 'NR %% 9 == 0 { $3 = \"broken\" } 1' old.csv >later.csv");
    pith_ok("train old.csv -o source --epochs 1");
    pith_ok("train later.csv --from source -o new --epochs 1 --missing-values broken");
    cr_expect_eq(count_lines(pith_ok("score new later.csv").out), 101);
}

/* Moves temperature, whose deviation is about 10, and puts the columns in another order. */
static void write_moved(const char *path, unsigned short seed, size_t fault_every, int by)
{
    write_sensors("plain.csv", 400, seed, fault_every);
    shell("awk -F, -v OFS=, 'NR > 1 { $2 += %d } { t = $2; $2 = $4; $4 = t; print }' plain.csv >%s",
          by, path);
}

static double flagged(const char *model, const char *path)
{
    const char *scores = pith_ok("score %s %s", model, path).out;
    double count = 0;
    for (size_t row = 0; row < 400; row++)
        count += cell_number(scores, row, "anomaly");
    return count;
}

Test(fine_tuning, a_moved_column_becomes_normal_and_faults_still_show)
{
    write_sensors("old.csv", 400, 1, 0);
    pith_ok("train old.csv -o source");
    for (int by = 30; by <= 3000; by *= 100) {
        write_moved("train.csv", 2, 0, by);
        write_moved("normal.csv", 3, 0, by);
        write_moved("faulty.csv", 3, 10, by);
        const char *said = pith_ok("train train.csv --from source -o new --force").err;
        cr_expect(!has(said, "left out"), "%s", said);
        cr_expect_gt(flagged("source", "normal.csv"), 390);
        cr_expect_lt(flagged("new", "normal.csv"), 20, "moved by %d", by);
        const char *auc = strstr(pith_ok("score new faulty.csv").err, "ROC AUC");
        cr_expect(auc && strtod(auc + strlen("ROC AUC"), NULL) > 0.99, "moved by %d: %s", by, auc);
    }
}
