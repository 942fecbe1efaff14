#include "harness.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_CALL = 4096 };

static char scratch[] = "/tmp/pith-cli-XXXXXX";
static json_t *kept; /* owns what the helpers return */

void enter_scratch(void)
{
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0);
    setenv("PITH", PITH_COMMAND, 1);
    kept = json_array();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void leave_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    json_decref(kept);
}

static const char *keep(const char *text, size_t length)
{
    json_t *copy = json_stringn_nocheck(length ? text : "", length);
    json_array_append_new(kept, copy);
    return json_string_value(copy);
}

static const char *read_until(FILE *file, int end)
{
    char *text = NULL;
    size_t room = 0;
    ssize_t length = getdelim(&text, &room, end, file);
    const char *copy = keep(text, length > 0 ? (size_t)length : 0);
    free(text);
    return copy;
}

static child start_shell(const char *line)
{
    int in[2], out[2];
    cr_assert(pipe2(in, O_CLOEXEC) == 0 && pipe2(out, O_CLOEXEC) == 0);
    pid_t id = fork();
    cr_assert(id >= 0);
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a failed test leaves nothing running */
        signal(SIGHUP, SIG_DFL);
        dup2(in[0], STDIN_FILENO);
        dup2(out[1], STDOUT_FILENO);
        dup2(open(".stderr", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
        execlp("bash", "bash", "-c", line, (char *)NULL);
        _exit(127);
    }
    close(in[0]);
    close(out[1]);
    return (child){id, fdopen(in[1], "w"), fdopen(out[0], "r")};
}

child start_pith(const char *call)
{
    char line[LONGEST_CALL + 16];
    snprintf(line, sizeof line, "exec \"$PITH\" %s", call);
    return start_shell(line);
}

const char *next_line(child *running) { return read_until(running->out, '\n'); }

outcome finish(child *running)
{
    fclose(running->in);
    const char *out = read_until(running->out, '\0');
    fclose(running->out);
    int status = 0;
    cr_assert(waitpid(running->id, &status, 0) == running->id);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), out,
                     read_text(".stderr")};
}

#define FORMAT_INTO(line, format)                                                                  \
    char line[LONGEST_CALL];                                                                       \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(line, sizeof(line), format, arguments);                                              \
    va_end(arguments)

outcome shell(const char *format, ...)
{
    FORMAT_INTO(line, format);
    child running = start_shell(line);
    return finish(&running);
}

const char *on_terminal(const char *term, const char *line)
{
    static char shown[1 << 16];
    int screen = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    shell("export TERM=%s; { stty -opost <&1; %s; } >%s 2>&1", term, line, ptsname(screen));
    size_t size = 0;
    for (ssize_t got; (got = read(screen, shown + size, sizeof shown - 1 - size)) > 0;)
        size += (size_t)got;
    shown[size] = '\0';
    close(screen);
    return shown;
}

outcome pith(const char *format, ...)
{
    FORMAT_INTO(call, format);
    child running = start_pith(call);
    return finish(&running);
}

outcome pith_ok(const char *format, ...)
{
    FORMAT_INTO(call, format);
    outcome result = pith("%s", call);
    cr_assert(result.status == 0, "pith %s: status %d: %s", call, result.status, result.err);
    return result;
}

void expect_refusal(const char *call, int status, const char *message)
{
    outcome result = pith("%s", call);
    cr_expect(result.status == status && has(result.err, message) && !*result.out,
              "pith %s: wanted status %d and '%s', got %d and: %s", call, status, message,
              result.status, result.err);
}

const char *read_text(const char *path)
{
    FILE *file = fopen(path, "r");
    cr_assert(file, "no %s", path);
    const char *text = read_until(file, '\0');
    fclose(file);
    return text;
}

void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

bool exists(const char *path) { return access(path, F_OK) == 0; }

bool same_bytes(const char *path, const char *other)
{
    int status = shell("cmp -s '%s' '%s'", path, other).status;
    cr_assert(status < 2, "%s or %s is missing", path, other);
    return status == 0;
}

bool has(const char *text, const char *part) { return strstr(text, part) != NULL; }

size_t count_lines(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

double number_after(const char *text, const char *words)
{
    const char *place = strstr(text, words);
    cr_assert(place, "no '%s' in: %s", words, text);
    return strtod(place + strlen(words), NULL);
}

/* What follows the first `count` separators. */
static const char *skip(const char *text, char separator, size_t count)
{
    for (; count && *text; text++)
        count -= *text == separator;
    cr_assert(count == 0 && *text, "the text ends too soon");
    return text;
}

json_t *json_line(const char *text, size_t index)
{
    const char *line = skip(text, '\n', index);
    json_t *parsed = json_loadb(line, strcspn(line, "\n"), 0, NULL);
    cr_assert(json_is_object(parsed), "not a JSON object: %.200s", line);
    json_array_append_new(kept, parsed);
    return parsed;
}

double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    cr_assert(json_is_number(number), "no number under '%s'", key);
    return json_number_value(number);
}

bool has_finding(const json_t *object, const char *id)
{
    const json_t *list = json_object_get(object, "findings");
    cr_assert(json_is_array(list));
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!strcmp(json_string_value(json_object_get(json_array_get(list, i), "id")), id))
            return true;
    return false;
}

const char *cell(const char *csv, size_t row, const char *column)
{
    size_t place = 0;
    for (const char *name = csv;; place++) {
        size_t length = strcspn(name, ",\n");
        if (length == strlen(column) && !strncmp(name, column, length))
            break;
        cr_assert(name[length] == ',', "no column '%s' in %.200s", column, csv);
        name += length + 1;
    }
    const char *text = skip(skip(csv, '\n', row + 1), ',', place);
    return keep(text, strcspn(text, ",\n"));
}

double cell_number(const char *csv, size_t row, const char *column)
{
    const char *text = cell(csv, row, column);
    char *end;
    double number = strtod(text, &end);
    cr_assert(*text && !*end, "'%s' is no number", text);
    return number;
}
