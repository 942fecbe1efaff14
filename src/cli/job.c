#include "cli/job.h"

#include "base/sizes.h"
#include "cli/console.h"
#include "cli/signals.h"
#include "cli/suggest.h"

#include <stdlib.h>
#include <string.h>

struct block {
    block *next;
    max_align_t items[];
};

const flag_value *job_setting(const cli_job *job, const char *name)
{
    static const flag_value absent = {0};
    const pith_setting *setting;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++)
        if (!strcmp(setting->name, name))
            return &job->flags[FLAG_FIRST_SETTING + i];
    return &absent;
}

static bool cancelled(void *user)
{
    (void)user;
    return stop_signal() != 0;
}

pith_options job_options(const cli_job *job)
{
    pith_options options = {.threads = (unsigned)job->flags[FLAG_THREADS].whole};
    pith_isa_parse(job->flags[FLAG_ISA].text, &options.isa, NULL);
    return options;
}

pith_analysis_options job_analysis_options(const cli_job *job)
{
    pith_options options = job_options(job);
    return (pith_analysis_options){.isa = options.isa,
                                   .threads = options.threads,
                                   .seed = job->asked.seed,
                                   .cancelled = cancelled};
}

pith_read_options job_read_options(const cli_job *job, pith_split split)
{
    const flag_value *flags = job->flags;
    pith_read_options options = {
        .split = split,
        .limit = (size_t)flags[FLAG_LIMIT].whole,
        .labels = flags[FLAG_LABELS].text,
        .size = flags[FLAG_SIZE].shape,
        .shape = job_setting(job, "shape")->shape,
        .window = job_setting(job, "window")->given ? job->asked.window : 0,
        .label_column = flags[FLAG_LABEL_COLUMN].text,
        .columns = flags[FLAG_COLUMNS].text,
        .ignore = flags[FLAG_IGNORE].text,
        .missing_values = flags[FLAG_MISSING_VALUES].text,
        .skip_lines = (uint32_t)flags[FLAG_SKIP_LINES].whole,
        .header_line = (uint32_t)flags[FLAG_HEADER_LINE].whole,
        .model = job->model,
        .conditional = flags[FLAG_CONDITIONAL].given,
        .types = flags[FLAG_TYPES].text,
        .numbers_only =
            job->asked.decoder == PITH_DECODER_AUTOREGRESSIVE || job->asked.binarize ||
            job->asked.contractive > 0 ||
            (job_setting(job, "scaling")->given && job->asked.scaling == PITH_SCALE_IMAGE),
    };
    if (flags[FLAG_HEADER_LINE].given && !options.header_line)
        options.header_line = PITH_NO_HEADER;
    if (flags[FLAG_DECIMAL].given)
        options.decimal = flags[FLAG_DECIMAL].text[0];
    return options;
}

pith_status job_load(cli_job *job, const char *path, pith_model **model)
{
    pith_options options = job_options(job);
    options.inference_only = true;
    options.cancelled = cancelled;
    return pith_load(path, &options, model, job->error);
}

pith_status job_load_model(cli_job *job)
{
    PITH_TRY(job_load(job, job->model_path, &job->model));
    return pith_dataset_of_model(job->model, &job->stored, job->error);
}

static bool already_said(const cli_job *job, const pith_dataset *set, const char *text)
{
    return set != job->data && job->data && pith_names_find(job->data->notices, text) >= 0;
}

pith_status job_read(cli_job *job, const char *path, const pith_read_options *options,
                     pith_dataset **set)
{
    PITH_TRY(pith_dataset_open(path, options, set, job->error));
    pith_names notices = (*set)->notices;
    for (size_t i = 0; i < notices.count; i++)
        if (!already_said(job, *set, notices.text[i]))
            notice("%s", notices.text[i]);
    return PITH_OK;
}

pith_status job_read_data(cli_job *job)
{
    pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
    return job_read(job, job->data_path, &options, &job->data);
}

void *job_allocate(cli_job *job, size_t rows, size_t columns, size_t size)
{
    size_t bytes = add_sizes(mul_sizes(mul_sizes(rows, columns), size), sizeof(block));
    block *made = bytes <= PTRDIFF_MAX ? malloc(bytes) : NULL;
    if (!made) {
        pith_describe(job->error, "not enough memory for %zu rows of %zu values", rows, columns);
        return NULL;
    }
    made->next = job->blocks;
    job->blocks = made;
    return made->items;
}

static pith_status unknown_class(cli_job *job, const char *name)
{
    pith_names classes = job->stored->classes;
    suggestion guess = {.typed = name};
    for (size_t i = 0; i < classes.count; i++)
        suggest(&guess, classes.text[i], strlen(classes.text[i]));
    return WRONG_CALL(job, "--class: the model has no class '%s'%s (`pith info MODEL` lists them)",
                      name, did_you_mean(&guess, ""));
}

pith_status job_class_labels(cli_job *job, size_t rows, const int32_t **labels)
{
    const char *name = job->flags[FLAG_CLASS].text;
    *labels = NULL;
    if (!name)
        return PITH_OK;
    if (!pith_get_config(job->model)->classes)
        return WRONG_CALL(job, "--class needs a model that was trained with --conditional");
    ptrdiff_t label = pith_names_find(job->stored->classes, name);
    if (label < 0)
        return unknown_class(job, name);
    int32_t *all = job_allocate(job, rows, 1, sizeof *all);
    if (!all)
        return PITH_NO_MEMORY;
    for (size_t row = 0; row < rows; row++)
        all[row] = (int32_t)label;
    *labels = all;
    return PITH_OK;
}

void job_release(cli_job *job)
{
    while (job->blocks) {
        block *next = job->blocks->next;
        free(job->blocks);
        job->blocks = next;
    }
    pith_dataset_close(job->trained_on);
    pith_dataset_close(job->other);
    pith_dataset_close(job->data);
    pith_dataset_close(job->stored);
    pith_destroy(job->against);
    pith_destroy(job->model);
}
