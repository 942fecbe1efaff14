#include "cli/checkpoint.h"

#include "os/paths.h"

#include <errno.h>
#include <string.h>

static const char ENDING[] = ".unfinished";

bool is_finished(const pith_model *model)
{
    pith_info info;
    pith_get_info(model, &info);
    return info.stopped_early || info.epochs >= pith_get_config(model)->epochs;
}

static bool holds_unfinished_run(const char *path)
{
    const pith_options options = {.threads = 1, .inference_only = true};
    pith_model *model;
    bool unfinished = pith_load(path, &options, &model, NULL) == PITH_OK && !is_finished(model);
    pith_destroy(model);
    return unfinished;
}

static pith_status choose(cli_job *job, checkpoint *found)
{
    const bool resume = job->flags[FLAG_RESUME].given, force = job->flags[FLAG_FORCE].given;
    const bool exists = pith_inspect_path(job->output).kind == PITH_FILE_REGULAR;
    const pith_file_info aside = pith_inspect_path(found->aside);
    if (!resume && !force && (exists || aside.bytes))
        return WRONG_CALL(job, "%s exists; add --resume to continue it, or --force to overwrite it",
                          aside.bytes ? found->aside : job->output);
    /* With both flags, the run that was stopped may have saved nothing yet. It then starts anew,
     * since MODEL is still the file that it was to replace. */
    if (resume && aside.bytes)
        found->resumes = true;
    else if (resume)
        found->resumes =
            !force || (aside.kind == PITH_FILE_ABSENT && holds_unfinished_run(job->output));
    if (found->resumes ? aside.bytes > 0 : exists)
        found->path = found->aside;
    return PITH_OK;
}

pith_status find_checkpoint(cli_job *job, checkpoint *found)
{
    *found = (checkpoint){.path = job->output};
    const bool resume = job->flags[FLAG_RESUME].given;
    if (!job->output)
        return resume ? WRONG_CALL(job, "--resume needs -o MODEL") : PITH_OK;
    pith_destination model;
    if (!pith_resolve_path(job->output, &model))
        return PITH_FAIL(job->error, PITH_IO, "cannot find %s: %s", job->output, strerror(errno));
    if (model.stream)
        return resume ? WRONG_CALL(job, "--resume needs a file, and %s is not one", job->output)
                      : PITH_OK;

    /* Beside the file that a link leads to, since that folder is known to be writable. */
    size_t size = strlen(model.path.text) + sizeof ENDING;
    char *aside = job_allocate(job, 1, size, 1);
    if (!aside)
        return PITH_NO_MEMORY;
    snprintf(aside, size, "%s%s", model.path.text, ENDING);
    found->aside = aside;
    return choose(job, found);
}

pith_status begin_checkpoint(cli_job *job, const checkpoint *c)
{
    if (!c->aside || c->resumes)
        return PITH_OK;
    /* Saves keep a file's permissions, so the run stays as private as MODEL is. */
    if (c->path == c->aside)
        return pith_create_like(c->aside, job->output, job->error);
    pith_remove_file(c->aside);
    return PITH_OK;
}

void end_checkpoint(const checkpoint *c, bool finished)
{
    if (c->aside && (finished || !pith_inspect_path(c->aside).bytes))
        pith_remove_file(c->aside);
}
