#include "cli/setup.h"

#include "cli/console.h"
#include "os/paths.h"

#include <string.h>

static bool given(const cli_job *job, const char *setting)
{
    return job_setting(job, setting)->given;
}

static pith_setting_text text_of(const pith_config *config, const char *setting)
{
    pith_setting_text value = {{0}};
    pith_config_get(config, setting, &value, NULL);
    return value;
}

/* Reads DATA and any test rows, which are matched to it. */
static pith_status read_data(cli_job *job)
{
    pith_read_options options = job_read_options(job, PITH_SPLIT_TRAIN);
    PITH_TRY(job_read(job, job->data_path, &options, &job->data));
    const char *path = job->flags[FLAG_TEST].text;
    if (!path && pith_has_test_split(job->data_path))
        path = job->data_path;
    if (!path)
        return PITH_OK;
    options.split = PITH_SPLIT_TEST;
    options.labels = NULL; /* they are DATA's */
    options.schema = job->data->data.schema;
    return job_read(job, path, &options, &job->other);
}

/* The flags' settings, where a --shape without channels takes those of a model. */
static pith_config asked_of(const cli_job *job, const pith_config *stored)
{
    pith_config asked = job->asked;
    if (!job_setting(job, "shape")->shape.channels && stored->shape.channels)
        asked.shape.channels = stored->shape.channels;
    return asked;
}

static pith_status choose_config(cli_job *job, pith_config *config)
{
    const bool conditional = job->flags[FLAG_CONDITIONAL].given;
    const pith_config *source = job->model ? pith_get_config(job->model) : NULL;
    if (conditional && source && !source->classes)
        return WRONG_CALL(job, "fine-tuning cannot add --conditional to the model in %s",
                          job->flags[FLAG_SOURCE].text);
    if (conditional && !job->data->data.labels)
        return WRONG_CALL(
            job, "--conditional needs labels, and %s has none; give --labels or --label-column",
            job->data_path);
    const char *names[MAX_FLAGS], *texts[MAX_FLAGS];
    size_t count = 0;
    flag f;
    const pith_config asked = source ? asked_of(job, source) : job->asked;
    const pith_setting_text shape = text_of(&asked, "shape");
    for (size_t id = FLAG_FIRST_SETTING; flag_at(id, &f); id++) {
        if (job->flags[id].given) {
            names[count] = f.name;
            texts[count++] = strcmp(f.name, "shape") ? job->flags[id].text : shape.text;
        }
    }
    const pith_data *train = &job->data->data, *test = job->other ? &job->other->data : NULL;
    if (source)
        return pith_config_from(config, job->model, train, test, names, texts, count, job->error);
    return pith_config_for_data(config, train, test, conditional, names, texts, count, job->error);
}

static pith_status refuse_contradictions(cli_job *job, const char *path, const pith_config *stored)
{
    const pith_config asked = asked_of(job, stored);
    const pith_setting *setting;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++) {
        if (!given(job, setting->name) || !strcmp(setting->name, "epochs"))
            continue;
        pith_setting_text has = text_of(stored, setting->name);
        pith_setting_text wants = text_of(&asked, setting->name);
        if (strcmp(has.text, wants.text) != 0)
            return WRONG_CALL(job,
                              "--resume keeps the settings in %s, where --%s is %.100s, not "
                              "%.100s; drop the flag, or start anew with --force alone",
                              path, setting->name, has.text, wants.text);
    }
    if (job->flags[FLAG_CONDITIONAL].given && !stored->classes)
        return WRONG_CALL(job, "--resume keeps the settings in %s, which is not --conditional",
                          path);
    return PITH_OK;
}

static pith_status resume(cli_job *job, const char *path, pith_config *config)
{
    pith_options options = job_options(job);
    PITH_TRY(pith_load(path, &options, &job->model, job->error));
    PITH_TRY(refuse_contradictions(job, path, pith_get_config(job->model)));
    if (given(job, "epochs"))
        PITH_TRY(pith_set_epochs(job->model, job->asked.epochs, job->error));
    *config = *pith_get_config(job->model);
    return read_data(job);
}

typedef struct phrase {
    char text[sizeof(pith_setting_text) + 64];
} phrase;

static phrase describe_data(const pith_dataset *set, const pith_config *config)
{
    size_t rows = set->data.rows, columns = config->features / config->window;
    phrase said;
    if (config->shape.width)
        snprintf(said.text, sizeof said.text, "%zu image%s of %s", rows, plural(rows),
                 text_of(config, "shape").text);
    else if (config->window > 1)
        snprintf(said.text, sizeof said.text, "%zu window%s of %u rows by %zu column%s", rows,
                 plural(rows), config->window, columns, plural(columns));
    else
        snprintf(said.text, sizeof said.text, "%zu row%s of %zu column%s", rows, plural(rows),
                 columns, plural(columns));
    return said;
}

/* ", NAME VALUE" for a setting that is worth a word, else "". */
static phrase mention(const pith_config *config, const char *setting, bool worth)
{
    phrase said = {""};
    if (worth)
        snprintf(said.text, sizeof said.text, ", %s %s", setting, text_of(config, setting).text);
    return said;
}

static void describe(const pith_dataset *set, const pith_config *c)
{
    notice("%s%s%s: %s%s%s, hidden %s%s%s%s%s, latent %u, %s likelihood%s%s, %u epoch%s of batch "
           "%u at lr %g%s%s",
           describe_data(set, c).text, c->scaling == PITH_SCALE_STANDARD ? ", standardised" : "",
           mention(c, "validation", c->validation > 0).text, c->classes ? "conditional " : "",
           pith_capabilities(c) & PITH_HAS_POSTERIOR ? "VAE" : "auto-encoder",
           mention(c, "conv", c->conv.count).text, text_of(c, "hidden").text,
           mention(c, "activation", c->activation != PITH_RELU).text,
           mention(c, "norm", c->norm != PITH_NORM_NONE).text,
           mention(c, "dropout", c->dropout > 0).text, c->residual ? ", residual" : "", c->latent,
           text_of(c, "likelihood").text, mention(c, "beta", c->beta != 1).text,
           mention(c, "denoise", c->denoise > 0).text, c->epochs, plural(c->epochs), c->batch_size,
           c->lr, mention(c, "imputer-width", c->imputer_width).text,
           mention(c, "freeze", c->freeze != PITH_FREEZE_NONE).text);
}

pith_status set_up_training(cli_job *job, const checkpoint *run, pith_config *config)
{
    const char *source = job->flags[FLAG_SOURCE].text;
    if (source && run->aside &&
        pith_same_file(pith_inspect_path(source), pith_inspect_path(run->aside)))
        return WRONG_CALL(job, "this run would overwrite %s; choose another name for -o", source);
    if (run->resumes) {
        PITH_TRY(resume(job, run->path, config));
    } else {
        const pith_options options = {.threads = 1, .inference_only = true};
        if (source)
            PITH_TRY(pith_load(source, &options, &job->model, job->error));
        PITH_TRY(read_data(job));
        PITH_TRY(choose_config(job, config));
    }
    describe(job->data, config);
    return PITH_OK;
}

/* DATA's codes for a missing cell are the source's and any from --missing-values. */
static pith_status remember_reading(cli_job *job)
{
    const pith_schema *read = job->data->data.schema;
    pith_schema schema = *pith_get_schema(job->model);
    schema.decimal = read->decimal;
    schema.missing_values = read->missing_values;
    schema.missing_number_count = read->missing_number_count;
    schema.missing_numbers = read->missing_numbers;
    return pith_set_schema(job->model, &schema, job->error);
}

pith_status create_model(cli_job *job, const pith_config *config)
{
    const pith_options options = job_options(job);
    pith_model *source = job->model;
    if (!source) {
        PITH_TRY(pith_create(config, &options, &job->model, job->error));
        return pith_dataset_annotate(job->data, job->model, job->error);
    }
    notice("starting from the weights in %s", job->flags[FLAG_SOURCE].text);
    const pith_status status = pith_create_from(source, config, &options, &job->model, job->error);
    pith_destroy(source);
    return status == PITH_OK ? remember_reading(job) : status;
}
