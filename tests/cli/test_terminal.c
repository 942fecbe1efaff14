/* Users' text stays text on a terminal and in JSON, and stays whole in a file or a pipe. */
#include "harness.h"
#include "samples.h"

#include <string.h>

CLI_SUITE(terminal);

/* Escape, bell, backspace, carriage return, delete, and the last byte of the C1 control CSI. */
static bool has_controls(const char *text) { return strpbrk(text, "\033\a\b\r\x7f\x9b") != NULL; }

#define CSI "\xc2\x9b"
#define ODD_ROWS                                                                                   \
    "\033[31mred,1,2,a" CSI "2J\n" CSI "0mblue\a,2,1,b\033c\nK\xc3\xb6ln\b\x7f,3,5,b\033c\n"

static void train_on_odd_text(void)
{
    write_text("t.csv", "site\033]0;x\a,a" CSI "1m,b\033[2J,label\n" ODD_ROWS ODD_ROWS ODD_ROWS);
    pith_ok("train t.csv -o m --epochs 1");
}

Test(terminal, no_command_sends_it_a_users_control_codes)
{
    train_on_odd_text();
    const char *const calls[] = {"score m t.csv",
                                 "score m t.csv --json",
                                 "score m - <t.csv",
                                 "encode m t.csv -o -",
                                 "sample m -n 2 -o -",
                                 "reconstruct m t.csv -o -",
                                 "info m",
                                 "info m --json",
                                 "train t.csv --epochs 1 -o 'o\033[1m" CSI "'",
                                 "encode m t.csv -o 'o\033[1m" CSI ".csv' --json",
                                 "score m 'absent\033[1m\x9b'",
                                 "'score\033[1m" CSI "'"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        char line[128];
        snprintf(line, sizeof line, "\"$PITH\" %s", calls[i]);
        const char *shown = on_terminal("dumb", line);
        cr_expect(*shown && !has_controls(shown), "call %zu", i);
    }
}

Test(terminal, it_shows_the_codes_as_text_and_a_pipe_gets_the_bytes)
{
    train_on_odd_text();
    const char *shown = on_terminal("dumb", "\"$PITH\" score m t.csv -q");
    cr_expect(has(shown, "\\u001b[31mred") && has(shown, "\\u009b0mblue\\u0007") &&
              has(shown, "K\xc3\xb6ln\\u0008\\u007f"));
    const char *piped = pith_ok("score m t.csv").out;
    cr_expect(has(piped, "\033[31mred") && has(piped, CSI "0mblue\a"));

    json_t *line = json_line(on_terminal("dumb", "\"$PITH\" score m t.csv -q --json"), 1);
    cr_expect(json_equal(line, json_line(pith_ok("score m t.csv --json").out, 1)));
}

/* Characters of three bytes fall across every buffer's end. */
Test(terminal, a_long_cell_of_other_scripts_arrives_whole)
{
    pith_ok("train - -o m --epochs 1 <<<$'site,a,b\\nx,1,2\\ny,2,1\\nz,3,5'");
    shell("{ echo site,a,b; printf '\xe6\xb0\xb4%%.0s' {1..1000}; echo ,1,2; } >long.csv");
    cr_expect_str_eq(on_terminal("dumb", "\"$PITH\" score m long.csv -q"),
                     pith_ok("score m long.csv").out);
}

Test(terminal, it_still_gets_the_progress_bar_but_never_a_file)
{
    write_sensors("t.csv", 60, 1, 0);
    const char *shown = on_terminal("xterm", "\"$PITH\" train t.csv -o m --epochs 1");
    cr_expect(has(shown, "\repoch 1/1 [") && has(shown, "\033[K") && has(shown, "saved m"));
    cr_expect(has(on_terminal("dumb", "\"$PITH\" train t.csv -o /dev/stdout"), "is a terminal"));
}

Test(terminal, json_keeps_text_that_is_not_utf8)
{
    pith_ok("train - -o m --epochs 1 <<<$'site,a,b\\nx,1,2\\ny,2,1\\nz,3,5'");
    write_text("latin1.csv",
               "site,a,b\nK\xf6ln,1,2\n\xc3\xa9 \xe2\x82,1,2\n\xf4\x90\x80\x80,1,2\n");
    const char *const wanted[] = {"K\\xF6ln", "\xc3\xa9 \\xE2\\x82", "\\xF4\\x90\\x80\\x80"};
    const char *out = pith_ok("score m latin1.csv --json").out;
    for (size_t row = 0; row < 3; row++) {
        json_t *site = json_object_get(json_object_get(json_line(out, row), "input"), "site");
        cr_assert(json_is_string(site), "%s", out);
        cr_expect_str_eq(json_string_value(site), wanted[row]);
    }
    json_t *written = json_line(pith_ok("sample m -o '\xe9.csv' --json").out, 0);
    cr_expect_str_eq(json_string_value(json_object_get(written, "output")), "\\xE9.csv");
}
