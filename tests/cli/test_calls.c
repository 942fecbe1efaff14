/* Wrong calls, and the commands that need no model. */
#include "harness.h"
#include "pith/base.h"
#include "samples.h"

CLI_SUITE(calls);

Test(calls, a_mistyped_word_is_named_with_a_suggestion)
{
    expect_refusal("trian", 2, "unknown command 'trian'; did you mean train?");
    expect_refusal("train d -o m --epohcs 3", 2, "unknown flag --epohcs; did you mean --epochs?");
    expect_refusal("train d -o m --batch=3", 2, "--batch; did you mean --batch-size?");
    expect_refusal("train d -o m --batch_size 3", 2, "did you mean --batch-size?");
    expect_refusal("train d -output m", 2, "-output; did you mean --output?");
    expect_refusal("train d -o m -z", 2, "unknown flag -z\n");
    expect_refusal("train d -o m --activation rleu", 2, "not 'rleu'; did you mean relu?");
    expect_refusal("info --isa avx", 2, "not 'avx'; did you mean avx2?");
    expect_refusal("eval m d --epochs 3", 2, "--epochs is a flag of `pith train`");
}

Test(calls, a_wrong_value_is_named)
{
    expect_refusal("train d -o m --lr fast", 2, "fast");
    expect_refusal("train d -o m --latent -3", 2, "--latent");
    expect_refusal("train d -o m --hidden 40,,3", 2, "40,,3");
    expect_refusal("train d -o m --size 28", 2, "--size takes a size such as 28x28");
    expect_refusal("train d -o m --false-alarms nan", 2, "--false-alarms takes a number");
    expect_refusal("sample m -o s.png -n 0", 2, "not '0'");
    expect_refusal("sample m -o s.png -n -1", 2, "not '-1'");
    expect_refusal("sample m -o s.png -n 1.5", 2, "not '1.5'");
    expect_refusal("sample m -o s.png -n 99999999999999999999999", 2, "--number takes");
    expect_refusal("info --json=yes", 2, "--json takes no value");
}

Test(calls, what_is_missing_or_extra_is_named)
{
    expect_refusal("", 2, "a command is missing");
    expect_refusal("train d", 2, "-o is missing");
    expect_refusal("train -o m", 2, "DATA is missing");
    expect_refusal("eval", 2, "MODEL is missing");
    expect_refusal("train d -o", 2, "-o needs a value");
    expect_refusal("train d -o --force", 2, "-o needs a value");
    expect_refusal("eval m d e", 2, "unexpected argument 'e'");
    expect_refusal("train - -o m --test -", 2, "only one input");
    expect_refusal("info absent.safetensors", 1, "absent.safetensors");
}

Test(calls, an_instruction_set_that_the_cpu_lacks_is_an_error)
{
    bool arm = has(pith_ok("info --json").out, "neon");
    expect_refusal(arm ? "info --isa avx2" : "info --isa neon", 1, arm ? "avx2" : "neon");
    cr_expect(has(pith_ok("info --isa scalar --json").out, "\"isa\": \"scalar\""));
}

Test(calls, help_and_version_go_to_standard_output)
{
    cr_expect_str_eq(pith_ok("--version").out, "pith " PITH_VERSION "\n");
    cr_expect(has(pith_ok("--help").out, "interpolate"));
    outcome help = pith_ok("train --help");
    cr_expect(has(help.out, "--free-bits") && has(help.out, "--[no-]missing") && !*help.err);
    cr_expect_str_eq(pith_ok("help train").out, help.out);
    cr_expect(!has(pith_ok("eval -h").out, "--free-bits"));
}

Test(calls, a_result_that_cannot_be_written_is_an_error)
{
    expect_refusal("info > /dev/full", 1, "cannot write to standard output");
}

Test(calls, plan_gives_the_arena_and_writes_nothing)
{
    write_images("images");
    json_t *small = json_line(pith_ok("plan images --hidden 8 -o m --json").out, 0);
    json_t *large = json_line(pith_ok("plan images --json").out, 0);
    cr_expect(!exists("m"));
    cr_expect(number_at(small, "arena_bytes") < number_at(large, "arena_bytes"));
    json_t *buffers = json_object_get(large, "buffers");
    cr_assert(json_array_size(buffers) > 0);
    for (size_t i = 0; i < json_array_size(buffers); i++) {
        json_t *buffer = json_array_get(buffers, i);
        cr_expect(number_at(buffer, "offset") + number_at(buffer, "bytes") <=
                  number_at(large, "arena_bytes"));
    }
    char line[64];
    snprintf(line, sizeof line, "arena: %.0f bytes", number_at(large, "arena_bytes"));
    cr_expect(has(pith_ok("plan images").out, line));
}

Test(calls, plan_lists_the_operations_and_their_fusion)
{
    write_images("images");
    const char *text = pith_ok("plan images --hidden 8").out;
    cr_expect(has(text, "dense(batch); weight fused, bias fused"));
    cr_expect(has(text, "relu(encoder.fc1); forward in encoder.fc1; backward in encoder.fc_mu"));
    json_t *list =
        json_object_get(json_line(pith_ok("plan images --hidden 8 --json").out, 0), "operations");
    json_t *first_layer = json_array_get(list, 1);
    cr_expect_str_eq(json_string_value(json_object_get(first_layer, "kind")), "dense");
    cr_expect_eq(number_at(first_layer, "width"), 8);
}

Test(calls, bench_measures_without_data)
{
    json_t *result = json_line(pith_ok("bench --threads 1 --json").out, 0);
    cr_expect(number_at(result, "peak_gflops") > 0);
    cr_expect(number_at(result, "arena_bytes") > 652824.0 * 3 * sizeof(float));
    double density = number_at(result, "break_even_density");
    cr_expect(density >= 0 && density <= 1);
    json_t *training = json_object_get(result, "training");
    cr_assert(json_array_size(training) == 2);
    cr_expect(number_at(json_array_get(training, 0), "steps_per_second") > 0);
}
