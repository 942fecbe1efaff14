#include "cli/console.h"

#include "base/printable.h"
#include "os/process.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_WIDTH = 80, NAME_WIDTH = 18, MAX_MESSAGE = 4096 };

static bool be_quiet, status_shown;
static FILE *status_stream; /* standard error, taking control codes */

bool console_open(void)
{
    status_stream = pith_guard_terminals();
    return status_stream != NULL;
}

void console_set_quiet(bool quiet) { be_quiet = quiet; }

static void write_line(const char *format, va_list arguments)
{
    char line[MAX_MESSAGE];
    vsnprintf(line, sizeof line, format, arguments);
    pith_make_printable(line);
    clear_status();
    fprintf(stderr, "%s\n", line);
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!be_quiet)
        write_line(format, arguments);
    va_end(arguments);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_line(format, arguments);
    va_end(arguments);
}

size_t status_width(void)
{
    const char *terminal = getenv("TERM");
    size_t columns;
    if (be_quiet || (terminal && !strcmp(terminal, "dumb")) || !pith_terminal_columns(&columns))
        return 0;
    return columns ? columns : PAGE_WIDTH;
}

void show_status(const char *line)
{
    fprintf(status_stream, "\r%s\033[K", line);
    fflush(status_stream);
    status_shown = true;
}

void clear_status(void)
{
    if (status_shown)
        show_status("");
    status_shown = false;
}

void print_wrapped(const char *text, size_t at, size_t indent)
{
    for (bool first = true; *(text += strspn(text, " ")); first = false) {
        size_t length = strcspn(text, " ");
        if (!first && at + 1 + length > PAGE_WIDTH) {
            printf("\n%*s", (int)indent, "");
            at = indent;
        } else if (!first) {
            putchar(' ');
            at++;
        }
        printf("%.*s", (int)length, text);
        at += length;
        text += length;
    }
    putchar('\n');
}

void print_field(const char *name, const char *format, ...)
{
    char text[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pith_make_printable(text);
    int at = printf("%-*s ", NAME_WIDTH - 1, name);
    print_wrapped(text, at > 0 ? (size_t)at : 0, NAME_WIDTH);
}

void print_names(const char *name, const char *const *names, size_t count)
{
    char list[MAX_MESSAGE / 2] = "";
    size_t shown = 0;
    for (size_t used = 0; shown < count && used + strlen(names[shown]) + 3 < sizeof list; shown++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s%s", shown ? ", " : "",
                                 names[shown]);
    if (shown < count)
        print_field(name, "%s and %zu more", list, count - shown);
    else if (count)
        print_field(name, "%s", list);
}
