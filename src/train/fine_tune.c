/* Fine-tuning: a new run that starts from another model's weights, scaling and schema. */
#include "base/error.h"
#include "config/settings.h"
#include "model/blueprint.h"

#include <stdlib.h>
#include <string.h>

/* A fresh Adam's first steps move every weight by the whole rate, which spoils a trained model. */
enum { WARMUP_STEPS = 10 };

/* Whether a setting decides which weights there are, or what they mean. */
static bool binds_weights(const pith_setting *setting)
{
    if (!strcmp(setting->name, "dropout") || !strcmp(setting->name, "missing"))
        return false;
    return !strcmp(setting->group, "data") || !strcmp(setting->group, "model");
}

static pith_status check_fits(const pith_config *source, const pith_config *config,
                              pith_error *error)
{
    const pith_setting *setting;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++) {
        if (!binds_weights(setting))
            continue;
        pith_setting_text has, wants;
        PITH_TRY(pith_config_get(source, setting->name, &has, error));
        PITH_TRY(pith_config_get(config, setting->name, &wants, error));
        if (strcmp(has.text, wants.text) != 0)
            return PITH_FAIL(error, PITH_INVALID,
                             "fine-tuning cannot change %s, which is %.100s in the model that it "
                             "starts from, not %.100s",
                             setting->name, has.text, wants.text);
    }
    return pith_config_check(config, error);
}

/* The settings that a new model would get for this data, if it read the data as `config` does. */
static pith_status find_usual(const pith_config *config, const pith_data *train,
                              const pith_data *test, const char *const *chosen, size_t chosen_count,
                              pith_config *usual, pith_error *error)
{
    const struct {
        const char *name;
        bool passed;
    } settings[] = {{"shape", true},
                    {"window", true},
                    {"classes", true},
                    {"scaling", config->scaling == PITH_SCALE_IMAGE},
                    {"epochs", pith_is_chosen("epochs", chosen, chosen_count)},
                    {"validation", pith_is_chosen("validation", chosen, chosen_count)}};
    pith_setting_text values[COUNT_OF(settings)];
    const char *names[COUNT_OF(settings)], *texts[COUNT_OF(settings)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (!settings[i].passed)
            continue;
        PITH_TRY(pith_config_get(config, settings[i].name, &values[i], error));
        names[count] = settings[i].name;
        texts[count++] = values[i].text;
    }
    return pith_config_for_data(usual, train, test, false, names, texts, count, error);
}

pith_status pith_config_from(pith_config *config, const pith_model *source, const pith_data *train,
                             const pith_data *test, const char *const *names,
                             const char *const *texts, size_t count, pith_error *error)
{
    pith_config c = source->weights->config, usual;
    /* These belonged to the earlier run. A KL warm-up would undo what the codes have learned. */
    c.freeze = PITH_FREEZE_NONE;
    c.kl_warmup = 0;
    c.lr_warmup = WARMUP_STEPS;
    for (size_t i = 0; i < count; i++)
        PITH_TRY(pith_config_set(&c, names[i], texts[i], error));
    PITH_TRY(check_fits(&source->weights->config, &c, error));
    if (train->features != c.features)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "the data has %zu features in a row; the model takes %u", train->features,
                         (unsigned)c.features);
    PITH_TRY(find_usual(&c, train, test, names, count, &usual, error));
    c.epochs = usual.epochs;
    c.validation = usual.validation;
    if (!pith_is_chosen("patience", names, count))
        c.patience = usual.patience;
    *config = c;
    return PITH_OK;
}

/* By way of PyTorch's layout, since the two models may cut their panels differently. */
static pith_status copy_weights(const pith_model *source, pith_model *model, pith_error *error)
{
    const pith_weights *from = source->weights, *to = model->weights;
    for (pith_id id = 0; id < to->graph.tensor_count; id++) {
        const pith_tensor *read = &from->graph.tensors[id], *written = &to->graph.tensors[id];
        float *values = calloc(read->info.count, sizeof *values);
        if (!values)
            return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to copy %s", read->info.name);
        const pith_matrix *matrix = &to->matrices[written->parameter];
        pith_export(read, &from->matrices[read->parameter],
                    pith_weights_array(source, read->parameter, true), values);
        pith_import(written, matrix, values, matrix->trained.weights);
        free(values);
    }
    pith_apply_masks(model);
    return PITH_OK;
}

static void copy_scales(const pith_model *source, pith_model *model)
{
    pith_scales from = source->weights->scales, *to = &model->weights->scales;
    for (size_t i = 0; i < pith_scale_array_count(from.robust); i++)
        memcpy(*pith_scale_array_at(to, i).values, *pith_scale_array_at(&from, i).values,
               model->weights->config.features * sizeof(float));
    const pith_codebook *book = &source->weights->codebook;
    if (book->columns) {
        const pith_config *c = &model->weights->config;
        memcpy(model->weights->codebook.columns, book->columns,
               c->features * sizeof *book->columns);
        memcpy(model->weights->codebook.levels, book->levels, c->levels * sizeof *book->levels);
    }
    to->pixels = from.pixels;
    to->robust = from.robust;
    /* Robust scales also say which values are usual, which the first training data must renew. */
    model->trainer->state.adapted = source->trainer->state.adapted && !from.robust;
}

pith_status pith_create_from(const pith_model *source, const pith_config *config,
                             const pith_options *options, pith_model **model, pith_error *error)
{
    pith_model *made;
    *model = NULL;
    PITH_TRY(check_fits(&source->weights->config, config, error));
    PITH_TRY(
        pith_build((pith_recipe){.config = config, .options = options}, SIZE_MAX, &made, error));
    pith_status status = copy_weights(source, made, error);
    if (status == PITH_OK && source->weights->schema)
        status = pith_set_schema(made, source->weights->schema, error);
    if (status != PITH_OK) {
        pith_destroy(made);
        return status;
    }
    copy_scales(source, made);
    made->weights->calibration.asked = source->weights->calibration.asked;
    *model = made;
    return PITH_OK;
}
