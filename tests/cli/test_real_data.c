/* Known results on real data. Each test is skipped unless the environment names what it needs. The
 * ranges are set around PyTorch's results. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

CLI_SUITE(real_data);

#define MNIST "\"$PITH_MNIST_DIR\""
#define TORCH_MODEL "\"$PITH_TORCH_MODEL\""

static void need(const char *variable)
{
    if (!getenv(variable))
        cr_skip_test("%s is not set", variable);
}

static void expect_between(const json_t *object, const char *key, double least, double most)
{
    double number = number_at(object, key);
    cr_expect(number >= least && number <= most, "%s is %g, not %g to %g", key, number, least,
              most);
}

static json_t *evaluation(void) { return json_line(pith_ok("eval m " MNIST " --json").out, 0); }

Test(real_data, the_reference_job_follows_pytorch_and_is_healthy)
{
    need("PITH_MNIST_DIR");
    const char *out = pith_ok("train " MNIST " -o m --epochs 10 --json").out;
    expect_between(json_line(out, 9), "test_loss", 105.0, 106.2);
    out = pith_ok("train " MNIST " -o m --resume --epochs 30 --json").out;
    expect_between(json_line(out, 19), "test_loss", 102.0, 103.3);
    json_t *result = json_line(pith_ok("report m " MNIST " -o r.html --json").out, 0);
    cr_expect(!has_finding(result, "posterior_collapse") && !has_finding(result, "overfitting"));
}

Test(real_data, pytorchs_weights_give_pytorchs_losses)
{
    need("PITH_MNIST_DIR");
    need("PITH_TORCH_MODEL");
    expect_between(json_line(pith_ok("eval " TORCH_MODEL " " MNIST " --json").out, 0), "loss",
                   105.1, 105.5);
    const char *out =
        pith_ok("eval " TORCH_MODEL " " MNIST " --limit 1000 --samples 500 --json").out;
    expect_between(json_line(out, 0), "nll", 99.7, 100.3);

    pith_ok("sample " TORCH_MODEL " -n 64 -o digits.png");
    outcome scored = pith_ok("score " TORCH_MODEL " " MNIST " --limit 5");
    cr_expect(!*cell(scored.out, 0, "anomaly") && has(scored.err, "--calibrate"));
}

Test(real_data, a_large_beta_collapses_and_free_bits_cure_it)
{
    need("PITH_MNIST_DIR");
    cr_expect(has(pith_ok("train " MNIST " -o m --beta 200 --epochs 2").err, "collapse"));
    json_t *result = evaluation();
    expect_between(result, "loss", 205.5, 208.5);
    cr_expect(number_at(result, "active_units") == 0 && has_finding(result, "posterior_collapse"));

    pith_ok("train " MNIST " -o m --force --beta 200 --free-bits 0.5 --epochs 2");
    result = evaluation();
    expect_between(result, "loss", 155, 172); /* the seed moves this one by 10 nats */
    cr_expect(number_at(result, "active_units") == 20 &&
              !has_finding(result, "posterior_collapse"));
}

Test(real_data, a_tuned_recipe_reaches_the_30_epoch_loss_in_10)
{
    need("PITH_MNIST_DIR");
    pith_ok("train " MNIST
            " -o m --epochs 10 --lr 4e-3 --lr-warmup 100 --lr-schedule cosine --mean-bias");
    expect_between(evaluation(), "loss", 101, 103.0);
}

Test(real_data, few_rows_for_many_epochs_overfit)
{
    need("PITH_MNIST_DIR");
    pith_ok("train " MNIST " -o m --limit 500 --epochs 500");
    cr_expect(has_finding(evaluation(), "overfitting"));
}

Test(real_data, the_table_defaults_find_anomalies)
{
    need("PITH_ANOMALY_DIR");
    const char *tables[] = {"cardio", "thyroid", "satellite", "shuttle", "ionosphere", "vowels"};
    double sum = 0;
    for (size_t i = 0; i < 6; i++) {
        pith_ok("train \"$PITH_ANOMALY_DIR/%s-train.csv\" -o m --force", tables[i]);
        outcome run = pith_ok("score m \"$PITH_ANOMALY_DIR/%s-test.csv\" --quiet", tables[i]);
        cr_assert(!strncmp(run.err, "ROC AUC ", 8), "%s", run.err);
        sum += strtod(run.err + 8, NULL);
    }
    cr_expect(sum / 6 >= 0.94, "mean ROC AUC %g", sum / 6);
}
