/* The man page, the completion and docs/cli.md keep up with the flags. */
#include "harness.h"

#define MAN_PAGE PITH_SOURCE_DIR "/src/cli/pith.1"
#define COMPLETION PITH_SOURCE_DIR "/src/cli/pith.bash"

CLI_SUITE(manual);

Test(manual, the_generated_files_are_current)
{
    cr_assert(shell("'%s' page completion", PITH_WRITE_MANUAL).status == 0);
    cr_expect(same_bytes("page", MAN_PAGE) && same_bytes("completion", COMPLETION),
              "renew them: cmake --build build --target pith_manual");
}

Test(manual, the_docs_name_every_flag)
{
    outcome missing =
        shell("grep -o -- '--[a-z0-9-]*' '%s' | grep -v -- --no- | sort -u | "
              "while read -r flag; do grep -q -- \"$flag\\b\" '%s' || echo $flag; done",
              COMPLETION, PITH_SOURCE_DIR "/docs/cli.md");
    cr_expect(!*missing.out && !*missing.err, "docs/cli.md lacks %s%s", missing.out, missing.err);
}

static const char *completions(const char *words)
{
    return shell("source '%s'; COMP_WORDS=(pith %s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _pith; "
                 "echo \"${COMPREPLY[*]}\"",
                 COMPLETION, words)
        .out;
}

Test(manual, completion_offers_commands_flags_and_choices)
{
    cr_expect_str_eq(completions("re"), "report reconstruct\n");
    cr_expect_str_eq(completions("train data --free-"), "--free-bits\n");
    cr_expect_str_eq(completions("eval model data --free"), "\n");
    cr_expect_str_eq(completions("train data --activation ''"), "relu tanh sigmoid\n");
    cr_expect_str_eq(completions("project --method ''"), "tsne pca\n");
    cr_expect_str_eq(completions("interpolate --method ''"), "linear spherical\n");
}
