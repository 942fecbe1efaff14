/* MODEL when it is not a plain file of one's own. */
#include "harness.h"
#include "samples.h"

CLI_SUITE(model_path);

#define RUN "train t.csv --hidden 16 --epochs 5 --save-every 0"

Test(model_path, standard_output_gets_one_whole_model_and_nothing_else)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok(RUN " -o whole");
    const char *const ways[] = {"/dev/stdout >got", "/dev/stdout | cat >got", "/dev/fd/1 >got",
                                "/dev/fd/3 3>got", ">(cat >got); wait $!"};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
        outcome run = shell("rm -f got; set -o pipefail; \"$PITH\" " RUN " -o %s", ways[i]);
        cr_expect(run.status == 0 && same_bytes("whole", "got"), "%s: %s", ways[i], run.err);
    }
    cr_expect_str_eq(shell("ls").out, "got\nt.csv\nwhole\n");
    expect_refusal(RUN " -o /dev/stdout --json", 2, "cannot go with --json");
    expect_refusal(RUN " -o /dev/stdout --resume", 2, "needs a file");
    pith_ok(RUN " -o /dev/null --json >/dev/null");
}

Test(model_path, a_link_is_followed_before_and_after_its_file_exists)
{
    write_sensors("t.csv", 100, 1, 0);
    shell("mkdir store; ln -s store/m link");
    pith_ok(RUN " -o link");
    pith_ok(RUN " -o link --force --seed 2");
    pith_ok(RUN " -o whole --seed 2");
    cr_expect(same_bytes("store/m", "whole"));
    cr_expect_str_eq(shell("readlink link; ls store").out, "store/m\nm\n");
}

Test(model_path, a_file_mounted_on_its_own_is_refused_before_the_data_is_read)
{
    write_text("host", "old");
    write_text("m", "");
    if (shell("unshare -rm mount --bind host m").status != 0)
        cr_skip_test("no right to mount");
    outcome run = shell("unshare -rm sh -c "
                        "'mount --bind host m && \"$PITH\" train absent.csv -o m --force'");
    cr_expect(run.status == 1 && has(run.err, "mount its folder"), "%s", run.err);
}
