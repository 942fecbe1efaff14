#include "pith/report.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings.h"
#include "cli/paths.h"
#include "cli/signals.h"

#include <string.h>

/* A page gets passed around, so it names files without the folders they are in. */
static const char *last_name(const char *path)
{
    const char *name = path;
    for (const char *slash = path; (slash = strchr(slash, '/')) && *++slash;)
        if (*slash != '/')
            name = slash;
    return is_standard_stream(path) ? "standard input" : name;
}

static const char *with_folder(const char *path)
{
    const char *start = strrchr(path, '/');
    while (start && start > path && start[-1] != '/')
        start--;
    return start ? start : path;
}

/* The other model may take the columns in another order, so it reads the rows itself. */
static pith_status add_other_model(cli_job *job, const char *path, pith_report_input *input)
{
    PITH_TRY(job_load(job, path, &job->against));
    if (is_standard_stream(job->data_path))
        return WRONG_CALL(job, "--against reads DATA once for each model, so it must be a file");
    pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
    options.model = job->against;
    PITH_TRY(job_read(job, job->data_path, &options, &job->other));
    input->against = job->against;
    input->against_data = &job->other->data;
    input->against_name = last_name(path);
    if (!strcmp(input->against_name, input->model_name)) { /* then the folders tell them apart */
        input->model_name = with_folder(job->model_path);
        input->against_name = with_folder(path);
    }
    return PITH_OK;
}

static pith_status report(cli_job *job)
{
    if (!has_ending(job->output, ".html") && !has_ending(job->output, ".htm"))
        return WRONG_CALL(job, "-o %s: a report's name must end in .html", job->output);
    PITH_TRY(job_load_model(job));
    PITH_TRY(job_read_data(job));

    const pith_dataset *set = job->data;
    pith_report_input input = {.model_name = last_name(job->model_path),
                               .data_name = last_name(job->data_path),
                               .shape = set->shape,
                               .column_names = set->columns.count ? set->columns.text : NULL,
                               .label_names = set->classes.text,
                               .label_count = set->classes.count};
    if (job->flags[FLAG_AGAINST].given)
        PITH_TRY(add_other_model(job, job->flags[FLAG_AGAINST].text, &input));
    if (job->flags[FLAG_TRAINED_ON].given) {
        const pith_read_options reading = job_read_options(job, PITH_SPLIT_TRAIN);
        PITH_TRY(job_read(job, job->flags[FLAG_TRAINED_ON].text, &reading, &job->trained_on));
        input.trained_on = &job->trained_on->data;
    }
    pith_analysis_options options = job_analysis_options(job);
    pith_diagnosis diagnosis;
    signals_defer(); /* the options' callback stops the work, and no half-written file stays */
    PITH_TRY(pith_report(job->model, &job->data->data, &input, &options, job->output, &diagnosis,
                         job->error));

    if (job->flags[FLAG_JSON].given) {
        json_t *line = json_object();
        put_text(line, "output", job->output);
        json_object_set_new(line, "findings", findings_as_json(&diagnosis));
        print_json(line);
    } else {
        if (!is_standard_output(job->output))
            print_findings(&diagnosis);
        fflush(stdout);
        notice("wrote %s", job->output);
    }
    return PITH_OK;
}

const cli_command report_command = {
    .name = "report",
    .bit = REPORT,
    .operands = "MODEL DATA",
    .flags = " -o OUT.html",
    .summary = "write the diagnosis as one self-contained page",
    .details = "Writes a page that needs no network: the findings, the training curves, the latent "
               "units, reconstructions, samples and a map of the codes. Also prints the findings.",
    .example = "pith report model.safetensors mnist -o report.html",
    .run = report,
};
