#include "os/paths.h"
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LONGEST_CHARACTER = 6, LAST_CODE_POINT = 0x10ffff }; /* as the C library reads UTF-8 */

bool pith_terminal_columns(size_t *columns)
{
    struct winsize size;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return false;
    *columns = size.ws_col;
    return true;
}

bool pith_is_terminal(const char *path)
{
    if (pith_inspect_path(path).kind != PITH_FILE_DEVICE)
        return false;
    int device = open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (device < 0)
        return false;
    bool terminal = isatty(device);
    close(device);
    return terminal;
}

static bool is_control(wchar_t code)
{
    return code < ' ' ? code != '\t' && code != '\n' : code >= 0x7f && code < 0xa0;
}

size_t pith_escape_text(FILE *to, const char *text, size_t size, bool controls, bool more)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    const bool opened = (intptr_t)decoder != -1;
    size_t used = 0;
    while (opened && used < size) {
        wchar_t code = 0;
        char *in = (char *)text + used, *out = (char *)&code;
        size_t left = size - used < LONGEST_CHARACTER ? size - used : LONGEST_CHARACTER;
        size_t room = sizeof code;
        iconv(decoder, &in, &left, &out, &room);
        size_t length = (size_t)(in - text) - used;
        if (!length && errno == EINVAL && more)
            break;
        if (!length || code > LAST_CODE_POINT) {
            fprintf(to, "\\x%02X", (unsigned char)text[used]);
            length = 1;
        } else if (controls && is_control(code)) {
            fprintf(to, "\\u%04x", (unsigned)code);
        } else {
            fwrite(text + used, 1, length, to);
        }
        used += length;
    }
    if (opened)
        iconv_close(decoder);
    return used;
}

typedef struct guard {
    FILE *terminal;
    char pending[256]; /* between writes, the start of a character that was cut in two */
    size_t count;
} guard;

static ssize_t write_guarded(void *cookie, const char *bytes, size_t size)
{
    guard *g = cookie;
    for (size_t taken = 0; taken < size;) {
        while (taken < size && g->count < sizeof g->pending)
            g->pending[g->count++] = bytes[taken++];
        size_t used = pith_escape_text(g->terminal, g->pending, g->count, true, true);
        g->count -= used;
        if (g->count >= LONGEST_CHARACTER) /* there was no decoder */
            return 0;
        memmove(g->pending, g->pending + used, g->count);
    }
    return fflush(g->terminal) == 0 ? (ssize_t)size : 0;
}

static bool guard_stream(FILE **stream, guard *g, int buffering)
{
    if (!isatty(fileno(*stream)))
        return true;
    FILE *guarded = fopencookie(g, "w", (cookie_io_functions_t){.write = write_guarded});
    if (!guarded)
        return false;
    setvbuf(guarded, NULL, buffering, 0);
    setvbuf(*stream, NULL, _IOFBF, 0);
    g->terminal = *stream;
    *stream = guarded;
    return true;
}

FILE *pith_guard_terminals(void)
{
    static guard output, errors;
    FILE *plain = stderr;
    bool guarded = guard_stream(&stdout, &output, _IOLBF) && guard_stream(&stderr, &errors, _IONBF);
    return guarded ? plain : NULL;
}
