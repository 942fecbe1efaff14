#include "cli/paths.h"

#include "cli/command.h"
#include "os/paths.h"
#include "os/process.h"

#include <string.h>
#include <strings.h>

bool is_standard_stream(const char *path) { return !strcmp(path, "-"); }

bool has_ending(const char *path, const char *ending)
{
    size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && !strcasecmp(path + length - tail, ending);
}

/* Whether reading `folder` would read the existing file `path`. */
static bool read_with_folder(const char *folder, const char *path)
{
    pith_destination outer, inner;
    if (!pith_resolve_path(folder, &outer) || !pith_resolve_path(path, &inner))
        return false;
    const char *parent = outer.path.text, *file = inner.path.text;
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
    pith_file_info written = pith_inspect_path(output);
    pith_file_info source = is_standard_stream(input) ? pith_inspect_descriptor(PITH_STANDARD_INPUT)
                                                      : pith_inspect_path(input);
    if (written.kind != PITH_FILE_ABSENT && source.kind == PITH_FILE_FOLDER)
        return read_with_folder(input, output);
    return pith_same_file(written, source);
}

/* Both may be /dev/null without harm. */
bool is_standard_output(const char *path)
{
    pith_file_info info = pith_inspect_path(path);
    return info.kind != PITH_FILE_DEVICE &&
           pith_same_file(info, pith_inspect_descriptor(PITH_STANDARD_OUTPUT));
}

static pith_status check_output_file(cli_job *job)
{
    PITH_TRY(pith_check_replaceable(job->output, job->error));
    if (pith_is_terminal(job->output))
        return WRONG_CALL(job, "-o %s is a terminal; name a file or a pipe", job->output);
    if (job->flags[FLAG_JSON].given && is_standard_output(job->output))
        return WRONG_CALL(job, "-o %s is standard output, so it cannot go with --json",
                          job->output);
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
        return check_output_file(job);
    if (!job->flags[FLAG_OUTPUT].given)
        return WRONG_CALL(job, "-o needs a file's name here, not -");
    if (job->flags[FLAG_JSON].given)
        return WRONG_CALL(job, "-o - prints CSV, so it cannot go with --json");
    return PITH_OK;
}
