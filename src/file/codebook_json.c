#include "file/codebook_json.h"

#include "file/json_values.h"
#include "schema/owned.h"

#define NUMBERS "{s:s, s:o, s:F, s:F, s:i, s:F, s:F, s:F, s:F}"

static json_t *write_coding(const pith_codebook *book, const pith_coding *c)
{
    const char *type = pith_column_type_name(c->type);
    if (c->has_words)
        return json_pack("{s:s, s:i}", "type", type, "categories", (int)c->count);
    json_t *levels = json_array();
    for (size_t i = 0; i < c->count; i++)
        levels = appended(levels, json_real(book->levels[c->first + i]));
    return json_pack("{s:s, s:o, s:f, s:f, s:i, s:f, s:f, s:f, s:f}", "type", type, "levels",
                     levels, "low", c->low, "high", c->high, "decimals", c->decimals, "origin",
                     c->origin, "knee", c->knee, "centre", c->centre, "spread", c->spread);
}

json_t *pith_codebook_to_json(const pith_weights *weights)
{
    json_t *array = json_array();
    for (size_t j = 0; j < weights->config.features; j++)
        array = appended(array, write_coding(&weights->codebook, &weights->codebook.columns[j]));
    return array;
}

/* `used` counts the slots and the columns of categories so far. */
static bool read_coding(json_t *json, size_t feature, pith_weights *w, pith_config *used)
{
    pith_coding c = {0};
    const char *type;
    const json_t *levels;
    int slots;
    if (json_unpack(json, "{s:s, s:i}", "type", &type, "categories", &slots) == 0) {
        if (slots < 2 || slots > PITH_MAX_CATEGORIES + 1)
            return false;
        c = (pith_coding){.has_words = true,
                          .discrete = true,
                          .first = used->categories,
                          .count = (uint32_t)slots};
        used->categories += c.count;
        used->category_columns++;
    } else if (json_unpack(json, NUMBERS, "type", &type, "levels", &levels, "low", &c.low, "high",
                           &c.high, "decimals", &c.decimals, "origin", &c.origin, "knee", &c.knee,
                           "centre", &c.centre, "spread", &c.spread) == 0 &&
               json_array_size(levels) <=
                   min_size(w->config.levels - used->levels, PITH_MOST_LEVELS) &&
               c.spread > 0) {
        c.first = used->levels;
        c.number = (uint32_t)feature - used->category_columns;
        for (; c.count < json_array_size(levels); c.count++)
            w->codebook.levels[used->levels++] = json_number_value(json_array_get(levels, c.count));
        c.discrete = c.count && c.low > c.high;
    } else {
        return false;
    }
    c.type = pith_find_column_type(type);
    w->codebook.columns[feature] = c;
    return c.type != PITH_COLUMN_TYPES;
}

bool pith_codebook_from_json(const json_t *json, pith_weights *weights)
{
    const pith_config *config = &weights->config;
    pith_config used = {0};
    bool sound = json_array_size(json) == config->features;
    for (size_t j = 0; sound && j < config->features; j++)
        sound = read_coding(json_array_get(json, j), j, weights, &used);
    return sound && used.categories == config->categories &&
           used.category_columns == config->category_columns;
}
