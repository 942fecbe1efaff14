/* The settings, schema, state, history and notes as a file's metadata. Each is JSON within a
 * string, since safetensors allows nothing but strings there. */
#include "base/error.h"
#include "file/codebook_json.h"
#include "file/contents.h"
#include "file/json_values.h"
#include "file/schema_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum member_type { FLAG, COUNT, FLOAT, DOUBLE } member_type;

typedef struct member {
    const char *key;
    size_t offset, size;
    member_type type;
} member;

#define MEMBER(key, record, field, type)                                                           \
    {                                                                                              \
        key, offsetof(record, field), sizeof(((record *)NULL)->field), type                        \
    }
#define STATE(key, field, type) MEMBER(key, pith_state, field, type)
#define WEIGHTS(key, field, type) MEMBER(key, pith_weights, field, type)
#define EPOCH(key, field, type) MEMBER(key, pith_epoch, field, type)

/* The keys are part of the format. One that a file lacks keeps the value of a new model, and one
 * that is not listed is passed over. A list ends with a NULL key. */
static const member state_members[] = {
    STATE("adapted", adapted, FLAG),
    STATE("steps", steps, COUNT),
    STATE("epochs", epochs, COUNT),
    STATE("rows_done", rows_done, COUNT),
    STATE("sums.loss", sums.loss, DOUBLE),
    STATE("sums.reconstruction", sums.reconstruction, DOUBLE),
    STATE("sums.kl", sums.kl, DOUBLE),
    STATE("sums.objective", sums.objective, DOUBLE),
    STATE("first_objective", first_objective, DOUBLE),
    STATE("planned_epochs", planned_epochs, COUNT),
    STATE("fingerprint", fingerprint, COUNT),
    STATE("best_epoch", best_epoch, COUNT),
    STATE("best_loss", best_loss, DOUBLE),
    STATE("best_imputer_loss", best_imputer_loss, DOUBLE),
    STATE("stopped_early", stopped_early, FLAG),
    {0},
};

/* These share the state's object. */
static const member weights_members[] = {
    WEIGHTS("full_scale", scales.pixels.full_scale, DOUBLE),
    WEIGHTS("black", scales.pixels.black, DOUBLE),
    WEIGHTS("white", scales.pixels.white, DOUBLE),
    WEIGHTS("robust_scaling", scales.robust, FLAG),
    WEIGHTS("calibration.threshold", calibration.threshold, DOUBLE),
    WEIGHTS("calibration.false_alarms", calibration.false_alarms, DOUBLE),
    WEIGHTS("calibration.rows", calibration.rows, COUNT),
    WEIGHTS("calibration.asked", calibration.asked, DOUBLE),
    WEIGHTS("calibration.source", calibration.source, COUNT),
    {0},
};

static const member epoch_members[] = {
    EPOCH("epoch", epoch, COUNT),
    EPOCH("loss", loss, FLOAT),
    EPOCH("reconstruction", reconstruction, FLOAT),
    EPOCH("kl", kl, FLOAT),
    EPOCH("test_loss", test_loss, FLOAT),
    EPOCH("test_reconstruction", test_reconstruction, FLOAT),
    EPOCH("test_kl", test_kl, FLOAT),
    EPOCH("validation_loss", validation_loss, FLOAT),
    {0},
};

static json_t *write_member(const member *m, const void *value)
{
    if (m->type == FLOAT || m->type == DOUBLE) {
        double real = m->type == FLOAT ? *(const float *)value : *(const double *)value;
        return isfinite(real) ? json_real(real) : json_null();
    }
    json_int_t count = 0;
    memcpy(&count, value, m->size);
    return m->type == FLAG ? json_boolean(count) : json_integer(count);
}

static bool read_member(const member *m, const json_t *json, void *value)
{
    double real = json_is_null(json) ? NAN : json_number_value(json);
    json_int_t count = json_integer_value(json);
    switch (m->type) {
    case FLAG:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json);
    case COUNT:
        memcpy(value, &count, m->size);
        return json_is_integer(json) && count >= 0 &&
               count < INT64_C(1) << (m->size < sizeof count ? 32 : 53);
    case FLOAT:
        *(float *)value = (float)real;
        break;
    case DOUBLE:
        *(double *)value = real;
        break;
    }
    return json_is_number(json) || json_is_null(json);
}

static json_t *with_record(json_t *object, const member *members, const void *record)
{
    for (const member *m = members; m->key; m++)
        object = with(object, m->key, write_member(m, (const char *)record + m->offset));
    return object;
}

static bool read_record(const member *members, const json_t *object, void *record)
{
    for (const member *m = members; m->key; m++) {
        const json_t *value = json_object_get(object, m->key);
        if (value && !read_member(m, value, (char *)record + m->offset))
            return false;
    }
    return json_is_object(object);
}

static json_t *write_history(const pith_model *model)
{
    json_t *array = json_array();
    for (size_t i = 0; i < model->trainer->history_count; i++)
        array =
            appended(array, with_record(json_object(), epoch_members, &model->trainer->history[i]));
    return array;
}

/* Takes `json`, and returns a string that holds it. */
static json_t *as_string(json_t *json, size_t flags)
{
    char *text = json ? json_dumps(json, JSON_COMPACT | flags) : NULL;
    json_t *string = text ? json_string(text) : NULL;
    free(text);
    json_decref(json);
    return string;
}

/* A model from pith_create_from has its source's, before it has seen data of its own. */
static bool has_codebook(const pith_model *model)
{
    return model->weights->codebook.columns &&
           (model->trainer->state.adapted || model->weights->scales.robust);
}

json_t *pith_write_metadata(const pith_model *model)
{
    json_t *notes = model->weights->notes ? json_copy(model->weights->notes) : json_object();
    json_t *m = with(json_object(), PITH_FORMAT_KEY, json_sprintf("%d", PITH_FORMAT_VERSION));
    m = with(m, "pith.config", as_string(pith_settings_to_json(&model->weights->config), 0));
    json_t *state = with_record(json_object(), state_members, &model->trainer->state);
    m = with(m, "pith.state", as_string(with_record(state, weights_members, model->weights), 0));
    m = with(m, "pith.history", as_string(write_history(model), JSON_REAL_PRECISION(9)));
    if (model->weights->schema)
        m = with(m, "pith.schema", as_string(pith_schema_to_json(model->weights->schema), 0));
    if (has_codebook(model))
        m = with(m, "pith.codebook", as_string(pith_codebook_to_json(model->weights), 0));
    return with(m, "pith.notes", as_string(notes, JSON_SORT_KEYS));
}

static bool read_history(const json_t *array, pith_model *model)
{
    if (!json_is_array(array) || json_array_size(array) > PITH_MAX_HISTORY)
        return false;
    model->trainer->history_count = json_array_size(array);
    for (size_t i = 0; i < model->trainer->history_count; i++) {
        if (!read_record(epoch_members, json_array_get(array, i), &model->trainer->history[i]))
            return false;
    }
    return true;
}

static bool is_plausible(const pith_model *model)
{
    const pith_state *state = &model->trainer->state;
    const pith_config *config = &model->weights->config;
    const pith_pixel_range pixels = model->weights->scales.pixels;
    return pixels.full_scale > 0 && pixels.black < pixels.white &&
           (!model->weights->scales.robust || config->scaling == PITH_SCALE_STANDARD) &&
           (unsigned)model->weights->calibration.source <= PITH_FROM_TRAINING &&
           state->best_epoch <= state->epochs && (config->patience || !state->best_epoch);
}

pith_status pith_read_progress(json_t *metadata, pith_model *model, pith_error *error)
{
    json_t *state = parse_item(metadata, "pith.state");
    json_t *history = parse_item(metadata, "pith.history");
    model->weights->notes = parse_item(metadata, "pith.notes");
    bool sound = read_record(state_members, state, &model->trainer->state) &&
                 read_record(weights_members, state, model->weights) && is_plausible(model) &&
                 read_history(history, model) && json_is_object(model->weights->notes);
    json_t *codebook = parse_item(metadata, "pith.codebook");
    sound = sound && (!has_codebook(model) || pith_codebook_from_json(codebook, model->weights));
    json_decref(codebook);
    json_decref(state);
    json_decref(history);
    return sound ? PITH_OK : PITH_FAIL(error, PITH_BAD_FILE, "its training state is malformed");
}

long pith_format_of(const json_t *metadata)
{
    const char *format = json_string_value(json_object_get(metadata, PITH_FORMAT_KEY));
    return format ? strtol(format, NULL, 10) : 0;
}

pith_status pith_read_schema(json_t *metadata, pith_model *model, pith_error *error)
{
    if (pith_format_of(metadata) == 1)
        return pith_migrate_notes(model, error);
    if (!json_object_get(metadata, "pith.schema"))
        return PITH_OK;
    json_t *schema = parse_item(metadata, "pith.schema");
    pith_status status = pith_schema_from_json(schema, model, error);
    json_decref(schema);
    return status;
}
