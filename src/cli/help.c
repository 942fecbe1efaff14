#include "cli/command.h"
#include "cli/console.h"

#include <string.h>

enum { HELP_COLUMN = 27 };

void print_overview(void)
{
    printf("pith: %s\n\nUsage: pith COMMAND [ARGUMENTS] [FLAGS]\n\nCommands:\n", program_summary);
    for (const cli_command *const *each = commands; *each; each++)
        printf("  %-13s%s\n", (*each)->name, (*each)->summary);
    putchar('\n');
    print_wrapped(about_data, 0, 0);
    putchar('\n');
    print_wrapped(about_output, 0, 0);
    printf("\nTo begin:\n  %s\n  %s\n\n`pith COMMAND --help` lists a command's flags.\n",
           train_command.example, report_command.example);
}

static void print_flag(size_t id)
{
    flag_text text;
    flag_describe(id, &text);
    if (strlen(text.usage) + 4 > HELP_COLUMN)
        printf("  %s\n%*s", text.usage, HELP_COLUMN, "");
    else
        printf("  %-*s", HELP_COLUMN - 2, text.usage);
    print_wrapped(text.help, HELP_COLUMN, HELP_COLUMN);
}

void print_help(const cli_command *command)
{
    printf("Usage: pith %s%s%s%s [FLAGS]\n\n", command->name, *command->operands ? " " : "",
           command->operands, command->flags);
    print_wrapped(command->details, 0, 0);
    for (const flag_group *group = flag_groups; group->name; group++) {
        size_t shown = 0;
        flag f;
        for (size_t id = 0; flag_at(id, &f); id++) {
            if (!(f.commands & command->bit) || strcmp(f.group, group->name) != 0)
                continue;
            if (shown++ == 0)
                printf("\n%s:\n", group->title);
            print_flag(id);
        }
    }
    printf("\nExample:\n  %s\n", command->example);
}
