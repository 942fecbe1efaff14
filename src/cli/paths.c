#include "cli/paths.h"

#include "cli/command.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_standard_stream(const char *path) { return !strcmp(path, "-"); }

bool has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && !strcasecmp(path + length - tail, ending);
}

/* Whether reading `folder` would read the existing file `path`. */
static bool read_with_folder(const char *folder, const char *path)
{
    char parent[PATH_MAX], file[PATH_MAX];
    if (!realpath(folder, parent) || !realpath(path, file))
        return false;
    size_t length = strlen(parent);
    if (strncmp(file, parent, length) != 0 || file[length] != '/')
        return false;
    if (strstr(file + length, "ubyte"))
        return true;
    bool image = has_ending(file, ".png") || has_ending(file, ".jpg") || has_ending(file, ".jpeg");
    return image && !pith_has_test_split(folder);
}

static bool overwrites(const char *output, const char *input)
{
    struct stat written, source;
    if (stat(output, &written) != 0 ||
        (is_standard_stream(input) ? fstat(STDIN_FILENO, &source) : stat(input, &source)) != 0)
        return false;
    if (S_ISDIR(source.st_mode))
        return read_with_folder(input, output);
    return written.st_dev == source.st_dev && written.st_ino == source.st_ino;
}

/* Outputs are written beside their place and renamed, so the test is to make a file there. */
static pith_status check_writable(cli_job *job, const char *path)
{
    struct stat existing;
    bool exists = stat(path, &existing) == 0;
    if (exists && S_ISDIR(existing.st_mode))
        return PITH_FAIL(job->error, PITH_IO, "cannot write %s: it is a folder", path);
    if (exists && !S_ISREG(existing.st_mode))
        return PITH_OK; /* a device or a pipe, which is written in place */
    char probe[PATH_MAX + 8];
    snprintf(probe, sizeof probe, "%.*s.XXXXXX", PATH_MAX, path);
    int file = exists && access(path, W_OK) != 0 ? -1 : mkstemp(probe);
    if (file < 0)
        return PITH_FAIL(job->error, PITH_IO, "cannot write %s: %s", path, strerror(errno));
    close(file);
    unlink(probe);
    return PITH_OK;
}

static pith_status check_input(cli_job *job, const char *input, size_t *streams)
{
    if (!input)
        return PITH_OK;
    if (is_standard_stream(input) && ++*streams > 1)
        return WRONG_CALL(job, "only one input can be standard input");
    if (job->output && overwrites(job->output, input))
        return WRONG_CALL(job, "-o %s would overwrite an input; choose another name", job->output);
    return PITH_OK;
}

pith_status check_paths(cli_job *job)
{
    size_t streams = 0;
    PITH_TRY(check_input(job, job->model_path, &streams));
    PITH_TRY(check_input(job, job->data_path, &streams));
    flag f;
    for (size_t id = 0; flag_at(id, &f); id++)
        if (f.kind == KIND_INPUT)
            PITH_TRY(check_input(job, job->flags[id].text, &streams));

    if (!job->output || job->command->bit == PLAN)
        return PITH_OK;
    if (!is_standard_stream(job->output))
        return check_writable(job, job->output);
    if (!job->flags[FLAG_OUTPUT].given)
        return WRONG_CALL(job, "-o needs a file's name here, not -");
    if (job->flags[FLAG_JSON].given)
        return WRONG_CALL(job, "-o - prints CSV, so it cannot go with --json");
    return PITH_OK;
}
