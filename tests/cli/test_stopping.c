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
        outcome stopped = interrupt(LONG_RUN " -o parts --force", signals[i]);
        cr_expect(stopped.status == 128 + signals[i] && has(stopped.err, "--resume"), "%d: %s",
                  stopped.status, stopped.err);
        cr_expect(*cell(pith_ok("score parts t.csv").out, 0, "anomaly"), "it has a threshold");
        pith_ok("train t.csv -o parts --resume");
        cr_expect(same_bytes("whole", "parts"));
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
