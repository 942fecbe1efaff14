/* Runs that do not reach their end. */
#include "harness.h"
#include "samples.h"

#include <signal.h>

CLI_SUITE(stopping);

/* More epochs than a pipe holds lines, so a run that nobody reads cannot finish. */
#define LONG_RUN "train t.csv --hidden 16 --epochs 1000 --false-alarms 0.1 --json"

static outcome interrupt(const char *call, int number)
{
    child running = start_pith(call);
    next_line(&running);
    cr_assert(*next_line(&running));
    kill(running.id, number);
    return finish(&running);
}

Test(stopping, a_signal_saves_and_resuming_gives_the_bytes_of_an_unbroken_run)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok(LONG_RUN " -o whole");
    const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        outcome stopped = interrupt(LONG_RUN " -o parts", signals[i]);
        cr_expect(stopped.status == 128 + signals[i] && has(stopped.err, "--resume"), "%d: %s",
                  stopped.status, stopped.err);
        cr_expect(*cell(pith_ok("score parts t.csv").out, 0, "anomaly"), "it has a threshold");
        pith_ok("train t.csv -o parts --resume");
        cr_expect(same_bytes("whole", "parts"));
        shell("rm parts");
    }
}

Test(stopping, a_killed_run_resumes_from_its_last_save)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok(LONG_RUN " -o whole");
    cr_expect(interrupt(LONG_RUN " -o parts --save-every 0", SIGKILL).status == 128 + SIGKILL);
    cr_expect(*cell(pith_ok("score parts t.csv").out, 0, "anomaly"), "it has a threshold");
    pith_ok("train t.csv -o parts --resume");
    cr_expect(same_bytes("whole", "parts"));
}

Test(stopping, a_closed_pipe_saves_too)
{
    write_sensors("t.csv", 100, 1, 0);
    shell("\"$PITH\" " LONG_RUN " -o m | head -n 1");
    cr_expect(number_at(json_line(pith_ok("info m --json").out, 0), "epochs") >= 1);
}

Test(stopping, divergence_leaves_the_last_good_file)
{
    write_sensors("t.csv", 200, 1, 0);
    pith_ok("train t.csv -o m --epochs 2");
    shell("cp m before");
    expect_refusal("train t.csv -o m --force --lr 1e9 --epochs 50", 1, "lr");
    cr_expect(same_bytes("m", "before"));
    cr_expect_str_eq(shell("ls").out, "before\nm\nt.csv\n");
}

#define REPLACING LONG_RUN " -o m --force"

/* `whole` is what the long run gives, and `before` and `m` are a private model that is finished. */
static void prepare_to_replace(void)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok(LONG_RUN " -o whole");
    pith_ok("train t.csv -o before --hidden 16 --epochs 2 --seed 5");
    shell("chmod 600 before; cp -p before m");
}

/* Also puts the old model back. */
static void expect_survival_and_resume(const char *call)
{
    cr_expect(same_bytes("m", "before"));
    cr_expect_str_eq(shell("stat -c %%a m.unfinished").out, "600\n");
    pith_ok("%s", call);
    cr_expect(same_bytes("m", "whole"), "%s", call);
    cr_expect_str_eq(shell("ls; cp before m").out, "before\nm\nt.csv\nwhole\n");
}

Test(stopping, a_model_survives_force_until_the_new_one_is_finished)
{
    prepare_to_replace();
    cr_expect(has(interrupt(REPLACING, SIGINT).err, "m.unfinished; --resume continues it"));
    expect_refusal("train t.csv -o m", 2, "m.unfinished exists");
    cr_expect(has(interrupt(REPLACING " --resume", SIGTERM).err, "resuming"));
    expect_survival_and_resume(REPLACING " --resume");

    shell("\"$PITH\" " REPLACING " | head -n 1");
    expect_survival_and_resume("train t.csv -o m --resume");

    interrupt(REPLACING " --save-every 0", SIGKILL);
    cr_expect(number_at(json_line(pith_ok("info m.unfinished --json").out, 0), "epochs") >= 1);
    expect_survival_and_resume(REPLACING " --resume");
}

Test(stopping, a_forced_run_that_saved_nothing_resumes_from_its_start)
{
    prepare_to_replace();
    pith_ok(REPLACING " --resume"); /* as after a kill while the data was being read */
    cr_expect(same_bytes("m", "whole"));

    /* Nor is it taken for an earlier run that is unfinished too. */
    interrupt(LONG_RUN " --seed 5 -o earlier", SIGINT);
    shell("cp earlier before; cp earlier m; rm earlier");
    interrupt(REPLACING " --seed 6", SIGINT);
    interrupt(REPLACING, SIGKILL);
    expect_survival_and_resume(REPLACING " --resume");
}

Test(stopping, a_forced_run_with_nothing_to_replace_is_saved_as_the_model)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok(LONG_RUN " -o whole");
    interrupt(REPLACING, SIGINT);
    cr_expect_str_eq(shell("ls").out, "m\nt.csv\nwhole\n");
    cr_expect(has(pith_ok(REPLACING " --resume").err, "resuming m with"));
    cr_expect(same_bytes("m", "whole"));
}

Test(stopping, a_failed_save_is_an_error_and_leaves_the_last_good_file)
{
    write_sensors("t.csv", 100, 1, 0);
    pith_ok("train t.csv -o m --epochs 1");
    shell("cp m before");
    outcome full = shell("ulimit -f 2; \"$PITH\" train t.csv -o m --resume --epochs 2");
    cr_expect(full.status == 1 && has(full.err, "cannot write m"), "%s", full.err);
    cr_expect(same_bytes("m", "before"));
    cr_expect_str_eq(shell("ls").out, "before\nm\nt.csv\n");
}
