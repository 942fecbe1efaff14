#include "harness.h"
#include "samples.h"

#include <string.h>

CLI_SUITE(inference);

static void train_on_images(const char *flags)
{
    write_images("images");
    pith_ok("train images -o m " SMALL_MODEL " --epochs 20 %s", flags);
}

/* The class whose half is bright in a row of CSV, or -1. */
static int class_shown(const char *csv, size_t row)
{
    const char *probes[] = {"x7", "x63", "x56"}; /* top right, bottom right, bottom left */
    for (int label = 0; label < 3; label++)
        if (cell_number(csv, row, probes[label]) > 128)
            return label;
    return -1;
}

static void expect_png(const char *path, int width, int height)
{
    char wanted[32];
    snprintf(wanted, sizeof wanted, "%d %d\n", width, height);
    cr_expect_str_eq(shell("od -An -tu4 --endian=big -j16 -N8 %s | xargs", path).out, wanted);
}

Test(inference, eval_reports_the_documented_keys)
{
    train_on_images("");
    json_t *result = json_line(pith_ok("eval m images --samples 50 --json").out, 0);
    cr_expect(number_at(result, "rows") == TEST_IMAGES && number_at(result, "active_units") >= 1);
    cr_expect_float_eq(number_at(result, "loss"),
                       number_at(result, "reconstruction") + number_at(result, "kl"), 1e-4);
    cr_expect(number_at(result, "nll") < number_at(result, "loss"));
    cr_expect(json_array_size(json_object_get(result, "kl_per_unit")) == 3);
    cr_expect(!has_finding(result, "posterior_collapse"));

    result = json_line(pith_ok("eval m images --limit 7 --json").out, 0);
    cr_expect(number_at(result, "rows") == 7 && !json_object_get(result, "nll"));
    cr_expect(has(pith_ok("eval m images").out, "active units"));
}

Test(inference, decoding_the_codes_is_reconstructing)
{
    train_on_images("");
    pith_ok("reconstruct m images -o direct.npy");
    const char *codes[] = {"codes.npy", "codes.csv"};
    for (size_t i = 0; i < 2; i++) {
        pith_ok("encode m images -o %s", codes[i]);
        pith_ok("decode m %s -o decoded.npy", codes[i]);
        cr_expect(same_bytes("direct.npy", "decoded.npy"), "through %s", codes[i]);
    }
    const char *csv = pith_ok("reconstruct m images --limit 6 -o -").out;
    for (size_t row = 0; row < 6; row++)
        cr_expect(class_shown(csv, row) == (int)row % 3);
}

Test(inference, floats_from_0_to_1_suit_a_model_trained_on_bytes)
{
    train_on_images("");
    shell(
        "od -An -v -tu1 -w64 -j16 images/t10k-images-idx3-ubyte | awk '{ for (i = 1; i <= NF; i++) "
        "printf \"%%.8f%%s\", $i / 255, i < NF ? \",\" : \"\\n\" }' > floats.csv");
    cr_expect_float_eq(number_at(json_line(pith_ok("eval m floats.csv --json").out, 0), "loss"),
                       number_at(json_line(pith_ok("eval m images --json").out, 0), "loss"), 1e-3);
}

Test(inference, samples_follow_the_seed)
{
    train_on_images("");
    pith_ok("sample m -n 9 -o a.png");
    pith_ok("sample m -n 9 -o b.png");
    pith_ok("sample m -n 9 -o c.png --seed 2");
    expect_png("a.png", 24, 24);
    cr_expect(same_bytes("a.png", "b.png") && !same_bytes("a.png", "c.png"));
    expect_refusal("sample m --class 1 -o d.png", 2, "--conditional");
}

Test(inference, a_conditional_model_samples_the_class_asked_for)
{
    train_on_images("--conditional --kl-warmup 0 --beta 4");
    for (int label = 0; label < 3; label++) {
        const char *csv = pith_ok("sample m -n 4 --class %d -o -", label).out;
        for (size_t row = 0; row < 4; row++)
            cr_expect(class_shown(csv, row) == label);
    }
    expect_refusal("sample m --class 3 -o s.png", 2, "no class '3'");
    pith_ok("encode m images -o codes.npy");
    expect_refusal("decode m codes.npy -o s.png", 2, "give --class or --labels");
    cr_expect(class_shown(pith_ok("decode m codes.npy --class 1 -o -").out, 0) == 1);
    pith_ok("encode m images -o codes.csv");
    cr_expect(class_shown(pith_ok("decode m codes.csv -o -").out, 2) == 2);
}

Test(inference, a_plain_auto_encoder_samples_from_a_mixture)
{
    train_on_images("--model ae");
    expect_refusal("sample m -o s.png", 2, "add --mixture DATA");
    const char *csv = pith_ok("sample m -n 30 --mixture images --components 3 -o -").out;
    unsigned seen = 0;
    for (size_t row = 0; row < 30; row++)
        seen |= 1U << (class_shown(csv, row) + 1);
    cr_expect(seen == 0xE, "all three classes and nothing else, not %x", seen);
}

Test(inference, a_path_runs_from_one_row_to_the_other)
{
    train_on_images("");
    const char *line = pith_ok("interpolate m images --from 0 --to 1 --steps 5 -o -").out;
    const char *arc = pith_ok("interpolate m images --steps 5 --method spherical -o -").out;
    cr_expect(count_lines(line) == 6 && strcmp(line, arc) != 0);
    cr_expect(class_shown(line, 0) == 0 && class_shown(line, 4) == 1);
    cr_expect(class_shown(arc, 0) == 0 && class_shown(arc, 4) == 1);
    pith_ok("interpolate m images --from 2 --to 119 -o path.png");
    expect_png("path.png", 80, 8);
    expect_refusal("interpolate m images --to 120 -o path.png", 2, "run from 0 to 119");
}

static double map_distance(const char *csv, size_t a, size_t b)
{
    double x = cell_number(csv, a, "x") - cell_number(csv, b, "x");
    double y = cell_number(csv, a, "y") - cell_number(csv, b, "y");
    return x * x + y * y;
}

Test(inference, maps_keep_a_class_together)
{
    train_on_images("");
    const char *methods[] = {"tsne", "pca"};
    for (size_t i = 0; i < 2; i++) {
        const char *csv = pith_ok("project m images --method %s -o -", methods[i]).out;
        cr_expect(count_lines(csv) == TEST_IMAGES + 1 && cell_number(csv, 2, "label") == 2);
        cr_expect(map_distance(csv, 0, 3) < map_distance(csv, 0, 1));
    }
}

Test(inference, the_report_names_files_but_not_their_folders)
{
    train_on_images("");
    json_t *result = json_line(pith_ok("report m \"$PWD/images/\" -o r.html --json").out, 0);
    cr_expect(!has_finding(result, "posterior_collapse"));
    const char *page = read_text("r.html");
    cr_expect(has(page, "<svg") && has(page, "images") && !has(page, "pith-cli-"));
}

Test(inference, a_tables_outputs_are_in_its_units_with_gaps_filled)
{
    write_sensors("t.csv", 400, 1, 0);
    pith_ok("train t.csv -o m --epochs 100 --hidden 32");
    write_text("gap.csv", "time,power,flow,pressure,temperature\nnoon,120,36,,310\n");
    const char *csv = pith_ok("reconstruct m gap.csv -o -").out;
    cr_expect_str_eq(cell(csv, 0, "time"), "noon");
    cr_expect_float_eq(cell_number(csv, 0, "temperature"), 310, 4, "%s", csv);
    cr_expect_float_eq(cell_number(csv, 0, "pressure"), 6, 0.4, "%s", csv);
    cr_expect_float_eq(cell_number(pith_ok("sample m -o -").out, 0, "temperature"), 300, 50);
    expect_refusal("sample m -o s.png", 2, "s.png");
}

Test(inference, a_bad_output_is_refused_and_no_input_is_overwritten)
{
    train_on_images("");
    expect_refusal("sample m -o s.gif", 2, "s.gif");
    expect_refusal("sample m -n 100000000 -o s.png", 2, "limit");
    expect_refusal("sample m -o - --json", 2, "--json");
    expect_refusal("encode m absent -o codes.png", 2, "codes.png");
    expect_refusal("encode m absent -o no/codes.csv", 1, "cannot write");
    expect_refusal("report m images -o r.pdf", 2, ".html");

    pith_ok("sample m -o s.csv");
    shell("cp s.csv before; ln -s s.csv link.csv; mkdir pictures; cp m m.npy");
    pith_ok("sample m -n 1 -o pictures/one.png");
    expect_refusal("reconstruct m s.csv -o ./s.csv", 2, "overwrite an input");
    expect_refusal("reconstruct m s.csv -o link.csv", 2, "overwrite an input");
    expect_refusal("reconstruct m - -o s.csv < s.csv", 2, "overwrite an input");
    expect_refusal("sample m --mixture s.csv -o s.csv", 2, "overwrite an input");
    expect_refusal("sample m.npy -o m.npy", 2, "overwrite an input");
    expect_refusal("reconstruct m pictures -o pictures/one.png", 2, "overwrite an input");
    cr_expect(same_bytes("s.csv", "before"));
}
