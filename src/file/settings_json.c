/* A model's settings in its file, and what the file requires of its reader. */
#include "base/error.h"
#include "config/settings.h"
#include "file/contents.h"
#include "file/json_values.h"
#include "file/schema_json.h"

#include <string.h>

/* Every reader knows the settings of format 1, so they are always written. A later one is written
 * only if it differs from pith_config_init's, which is how models behaved before it existed. */
static bool is_written(const pith_config *config, const pith_field *field)
{
    pith_config absent;
    pith_config_init(&absent, 0);
    return field->offset <= offsetof(pith_config, seed) ||
           memcmp((const char *)config + field->offset, (const char *)&absent + field->offset,
                  field->size) != 0;
}

json_t *pith_settings_to_json(const pith_config *config)
{
    json_t *object = json_object();
    const pith_field *field;
    for (size_t i = 0; (field = pith_field_at(i)); i++) {
        if (!is_written(config, field))
            continue;
        pith_setting_text value;
        bool known = pith_config_get(config, field->setting.name, &value, NULL) == PITH_OK;
        object = with(object, field->setting.name, known ? json_string(value.text) : NULL);
    }
    return object;
}

static pith_status apply_settings(json_t *settings, pith_config *config, pith_error *error)
{
    const char *name;
    json_t *value;
    pith_config_init(config, 0);
    json_object_foreach (settings, name, value) {
        const char *text = json_string_value(value);
        if (!text)
            return PITH_FAIL(error, PITH_BAD_FILE, "its setting '%.80s' is malformed", name);
        if (pith_config_set(config, name, text, NULL) != PITH_OK)
            return PITH_FAIL(error, PITH_UNSUPPORTED,
                             "it uses the setting '%.80s=%.80s'" PITH_LACKED, name, text);
    }
    return pith_config_check(config, error) == PITH_OK ? PITH_OK : PITH_BAD_FILE;
}

/* The list is for a feature that no setting, column or tensor shows. This version has none. */
static pith_status check_required(const json_t *required, pith_error *error)
{
    if (!pith_is_name_list(required))
        return PITH_FAIL(error, PITH_BAD_FILE, "its list of required features is malformed");
    if (json_array_size(required))
        return PITH_FAIL(error, PITH_UNSUPPORTED, "it uses the feature '%.80s'" PITH_LACKED,
                         json_string_value(json_array_get(required, 0)));
    return PITH_OK;
}

pith_status pith_read_settings(json_t *metadata, pith_config *config, pith_error *error)
{
    json_t *required = json_object_get(metadata, "pith.requires")
                           ? parse_item(metadata, "pith.requires")
                           : json_array();
    json_t *settings = parse_item(metadata, "pith.config");
    pith_status status = check_required(required, error);
    if (status == PITH_OK)
        status = apply_settings(settings, config, error);
    json_decref(settings);
    json_decref(required);
    return status;
}
