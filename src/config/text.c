/* Settings to and from text. */
#include "base/error.h"
#include "config/settings.h"
#include "os/locale.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static pith_status find_field(const char *name, const pith_field **field, pith_error *error)
{
    for (size_t i = 0; (*field = pith_field_at(i)); i++) {
        if (strcmp(name, (*field)->setting.name) == 0)
            return PITH_OK;
    }
    return PITH_FAIL(error, PITH_INVALID, "there is no setting named '%s'", name);
}

/* Returns where the digits end, or NULL if there are none or too many. */
static const char *parse_integer(const char *text, uint64_t most, uint64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && errno == 0 && *value <= most ? end : NULL;
}

/* Returns how many numbers stand between `separators`; 0 if it is not such a list. */
static uint32_t parse_list(const char *text, const char *separators, uint32_t *values,
                           uint32_t most)
{
    for (uint32_t count = 0; count < most; text++) {
        uint64_t value;
        text = parse_integer(text + strspn(text, " "), UINT32_MAX, &value);
        if (!text)
            break;
        values[count++] = (uint32_t)value;
        if (!*text)
            return count;
        if (!strchr(separators, *text))
            break;
    }
    return 0;
}

static bool parse_choice(const pith_field *field, const char *text, uint64_t *choice)
{
    const char *word;
    for (*choice = 0; (word = pith_field_word(field, *choice)); ++*choice) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncasecmp(text, word, length) == 0)
            return true;
    }
    return false;
}

static bool parse_real(const char *text, double *value)
{
    char *end;
    pith_locale *locale = pith_enter_c_locale();
    *value = strtod(text, &end);
    pith_restore_locale(locale);
    return end != text && !*end;
}

static bool parse_shape(const char *text, pith_shape *shape)
{
    uint32_t sides[3] = {0, 0, 1};
    uint32_t count = parse_list(text, "xX", sides, 3);
    *shape = (pith_shape){sides[0], sides[1], sides[2]};
    return count >= 2;
}

/* `value` starts as zeros. Returns NULL, or what the setting takes instead of `text`. */
static const char *parse(const pith_field *field, const char *text, void *value)
{
    const char *end, *wanted = field->setting.values;
    uint64_t integer = 0;
    bool none = strcasecmp(text, "none") == 0;
    pith_layers *layers = value;
    switch (field->setting.type) {
    case PITH_SETTING_FLAG:
        integer = strcasecmp(text, "true") == 0;
        if (!integer && strcasecmp(text, "false") != 0)
            return "true or false";
        break;
    case PITH_SETTING_INTEGER:
        end =
            parse_integer(text, field->size == sizeof integer ? UINT64_MAX : UINT32_MAX, &integer);
        if (!end || *end)
            return "a whole number that is neither negative nor huge";
        break;
    case PITH_SETTING_CHOICE:
        if (!parse_choice(field, text, &integer))
            return wanted;
        break;
    case PITH_SETTING_REAL:
        return parse_real(text, value) ? NULL : "a number";
    case PITH_SETTING_LAYERS:
        layers->count = parse_list(text, ",", layers->width, PITH_MAX_LAYERS);
        return none || layers->count ? NULL : "up to 32 widths, such as 400,200, or none";
    case PITH_SETTING_SHAPE:
        return none || parse_shape(text, value) ? NULL : "a size such as 28x28 or 32x32x3";
    }
    memcpy(value, &integer, field->size);
    return NULL;
}

pith_status pith_config_set(pith_config *config, const char *name, const char *text,
                            pith_error *error)
{
    const pith_field *field;
    PITH_TRY(find_field(name, &field, error));
    pith_config changed = *config;
    void *value = memset((char *)&changed + field->offset, 0, field->size);
    const char *wanted = parse(field, text, value);
    if (wanted)
        return PITH_FAIL(error, PITH_INVALID, "%s is '%s'; it takes %s", name, text, wanted);
    PITH_TRY(pith_field_check(&changed, field, error));
    *config = changed;
    return PITH_OK;
}

static void print_list(const uint32_t *values, uint32_t count, char separator, char *text,
                       size_t size)
{
    size_t used = 0;
    for (uint32_t i = 0; i < count; i++)
        used += (size_t)snprintf(text + used, size - used, "%" PRIu32 "%c", values[i], separator);
    if (count)
        text[used - 1] = '\0';
    else
        snprintf(text, size, "none");
}

/* With the fewest digits that read back the same. */
static void print_real(double value, char *text, size_t size)
{
    pith_locale *locale = pith_enter_c_locale();
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, size, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    pith_restore_locale(locale);
}

static void print_shape(const pith_shape *shape, char *text, size_t size)
{
    const uint32_t sides[] = {shape->width, shape->height, shape->channels};
    print_list(sides, !shape->width ? 0 : shape->channels == 1 ? 2 : 3, 'x', text, size);
}

pith_status pith_config_get(const pith_config *config, const char *name, pith_setting_text *value,
                            pith_error *error)
{
    const pith_field *field;
    PITH_TRY(find_field(name, &field, error));
    PITH_TRY(pith_field_check(config, field, error));
    const void *member = (const char *)config + field->offset;
    const pith_layers *layers = member;
    const char *word;
    char *text = value->text;
    const size_t size = sizeof value->text;
    switch (field->setting.type) {
    case PITH_SETTING_FLAG:
        snprintf(text, size, "%s", pith_field_integer(config, field) ? "true" : "false");
        break;
    case PITH_SETTING_INTEGER:
        snprintf(text, size, "%" PRIu64, pith_field_integer(config, field));
        break;
    case PITH_SETTING_CHOICE:
        word = pith_field_word(field, pith_field_integer(config, field));
        snprintf(text, size, "%.*s", (int)strcspn(word, "|"), word);
        break;
    case PITH_SETTING_REAL:
        print_real(*(const double *)member, text, size);
        break;
    case PITH_SETTING_LAYERS:
        print_list(layers->width, layers->count, ',', text, size);
        break;
    case PITH_SETTING_SHAPE:
        print_shape(member, text, size);
        break;
    }
    return PITH_OK;
}
