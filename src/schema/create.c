/* Makes a schema from what a reader found, and checks that it fits the model's. */
#include "base/reserved.h"
#include "schema/owned.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 8, MOST_CHANNELS = 4 };

/* ---- Columns ---- */

/* A name that is taken gets its column's number, as often as it needs. */
static const char *add_unique(name_set *names, const char *name, size_t number)
{
    name_set tried = {0};
    while (!tried.failed && pith_name_find(names, name) >= 0)
        name = pith_name_format(&tried, "%s (column %zu)", name, number);
    name = pith_name_add(names, name);
    names->failed |= tried.failed;
    pith_name_free(&tried);
    return name;
}

static pith_status name_columns(owned_schema *s, const pith_source *source, pith_error *error)
{
    name_set *names = &s->column_names;
    s->columns = calloc(source->width, sizeof *s->columns);
    if (!s->columns)
        return SCHEMA_NO_MEMORY(error);
    s->view.column_count = source->width;
    for (size_t i = 0; i < source->width; i++) {
        const char *name = source->columns[i].name;
        char number[32];
        if (!source->has_header || !name || !*name) {
            snprintf(number, sizeof number, source->has_header ? "column %zu" : "%zu", i + 1);
            name = number;
        }
        name = add_unique(names, name, i + 1);
        s->columns[i] = (pith_column){
            .name = name, .role = pith_judge_column(source, i), .unit = source->columns[i].unit};
    }
    return names->failed ? SCHEMA_NO_MEMORY(error) : PITH_OK;
}

static pith_status no_features(const pith_source *source, pith_error *error)
{
    for (size_t i = 0; i < source->width; i++)
        if (source->columns[i].profile.numbers)
            return PITH_FAIL(error, PITH_BAD_FILE,
                             "every column of numbers was set aside; name the features with %s",
                             option_name(source, "--columns"));
    return PITH_FAIL(error, PITH_BAD_FILE, "it holds no rows of numbers");
}

/* The column of each feature, [schema->width], to free(); or NULL. */
static pith_column **columns_by_feature(const pith_schema *schema)
{
    pith_column **by_feature = calloc(schema->width, sizeof(void *));
    for (size_t i = 0; by_feature && i < schema->column_count; i++)
        if (schema->columns[i].role == PITH_ROLE_FEATURE)
            by_feature[schema->columns[i].feature] = (pith_column *)&schema->columns[i];
    return by_feature;
}

/* "$" or "kg", without spaces. */
static const char *unit_text(const pith_unit *unit, char out[static sizeof(pith_unit)])
{
    snprintf(out, sizeof(pith_unit), "%.11s%.11s", unit->before, unit->after);
    size_t size = 0;
    for (const char *next = out; *next; next++)
        if (*next != ' ')
            out[size++] = *next;
    out[size] = '\0';
    return out;
}

static pith_status match_unit(pith_column *column, const pith_unit *trained, pith_error *error)
{
    char own[sizeof(pith_unit)], other[sizeof(pith_unit)];
    if (!has_unit(&column->unit))
        column->unit = *trained;
    if (strcmp(unit_text(&column->unit, own), unit_text(trained, other)) != 0)
        return PITH_FAIL(error, PITH_BAD_DATA,
                         "column '%.100s' is in '%s', but the model was trained on '%s'",
                         column->name, own, other);
    return PITH_OK;
}

/* Features go by the model's names, and must be in its units. */
static pith_status name_features(owned_schema *s, const pith_source *source, pith_error *error)
{
    const pith_schema *known = source->codes ? NULL : source->known;
    if (known && (known->has_header || !source->has_header))
        pith_name_add_all(&s->features, known->features);
    if (!source->columns)
        return PITH_OK;
    pith_column **by_feature = columns_by_feature(&s->view);
    pith_status status = by_feature ? PITH_OK : SCHEMA_NO_MEMORY(error);
    for (size_t f = s->features.count; by_feature && f < s->view.width; f++)
        pith_name_add(&s->features, by_feature[f]->name);
    for (size_t i = 0; known && !known->shape.width && i < known->column_count; i++) {
        const pith_column *trained = &known->columns[i];
        if (status == PITH_OK && trained->role == PITH_ROLE_FEATURE && has_unit(&trained->unit))
            status = match_unit(by_feature[trained->feature], &trained->unit, error);
    }
    free(by_feature);
    return status;
}

static void report_set_aside(owned_schema *s)
{
    static const char *const reasons[] = {
        [PITH_ROLE_LABEL] = "the label",  [PITH_ROLE_OTHER_LABEL] = "named like a label",
        [PITH_ROLE_INDEX] = "an index",   [PITH_ROLE_ID] = "an ID",
        [PITH_ROLE_TIME] = "a timestamp", [PITH_ROLE_TEXT] = "text",
        [PITH_ROLE_EMPTY] = "empty",      [PITH_ROLE_IGNORED] = "ignored",
        [PITH_ROLE_EXTRA] = "not used"};
    char text[NAMES_SHOWN * 100] = "", more[48] = "";
    size_t at = 0, count = 0;
    for (size_t i = 0; i < s->view.column_count; i++) {
        const pith_column *c = &s->columns[i];
        if (c->role >= PITH_ROLE_LABEL && count++ < NAMES_SHOWN)
            at += (size_t)snprintf(text + at, sizeof text - at, "%s%s%.64s (%s)", at ? ", " : "",
                                   s->view.has_header ? "" : "column ", c->name, reasons[c->role]);
    }
    if (count > NAMES_SHOWN)
        snprintf(more, sizeof more, " and %zu more", count - NAMES_SHOWN);
    if (count)
        pith_name_format(&s->notices, "set aside: %s%s", text, more);
}

/* ---- Shape and window ---- */

static pith_status apply_shape(owned_schema *s, const pith_source *source, pith_error *error)
{
    pith_shape shape = source->shape;
    size_t width = s->view.width;
    if (!shape.width && source->known && !source->codes && width == source->known->width)
        shape = source->known->shape;
    if (!shape.width)
        return PITH_OK;
    if (!shape.channels) {
        size_t channels = width / max_size(mul_sizes(shape.width, shape.height), 1);
        shape.channels = channels >= 1 && channels <= MOST_CHANNELS ? (uint32_t)channels : 1;
    }
    if (values_in(shape) != width)
        return PITH_FAIL(error, PITH_INVALID, "a row has %zu values, but %s %ux%ux%u needs %zu",
                         width, option_name(source, "--shape"), shape.width, shape.height,
                         shape.channels, values_in(shape));
    pith_schema_take_shape(s, shape);
    s->view.resized = source->resized;
    return PITH_OK;
}

static pith_status check_fit(const pith_schema *schema, const pith_source *source,
                             pith_error *error)
{
    if (!source->known && !source->codes)
        return PITH_OK;
    pith_shape own = schema->shape, model = source->codes ? (pith_shape){0} : source->known->shape;
    size_t width = source->codes ? source->codes : source->known->width;
    if (own.width && model.width && memcmp(&own, &model, sizeof own) != 0) {
        char remedy[64] = "";
        if (!source->keywords)
            snprintf(remedy, sizeof remedy, "; --size %ux%u converts them", model.width,
                     model.height);
        return PITH_FAIL(
            error, PITH_BAD_DATA, "the images are %ux%ux%u, but the model takes %ux%ux%u%s",
            own.width, own.height, own.channels, model.width, model.height, model.channels, remedy);
    }
    if (schema->width != width)
        return PITH_FAIL(error, PITH_BAD_DATA, "a row has %zu values, but the model %s %zu",
                         schema->width, source->codes ? "has codes of" : "takes", width);
    return PITH_OK;
}

pith_status pith_schema_resize(pith_schema *schema, pith_shape size, const pith_schema *known,
                               pith_error *error)
{
    pith_schema_take_shape((owned_schema *)schema, size);
    schema->resized = true;
    return check_fit(schema, &(pith_source){.known = known}, error);
}

static pith_status apply_window(pith_schema *schema, const pith_source *source, pith_error *error)
{
    const char *option = option_name(source, "--window");
    uint32_t usual = source->known ? source->known->window : 1;
    uint32_t window = schema->window = source->codes ? 1 : source->window ? source->window : usual;
    if (source->known && !source->codes && window != usual)
        return PITH_FAIL(error, PITH_INVALID, "%s is %u, but the model's is %u", option, window,
                         usual);
    if (window > 1 && schema->shape.width)
        return PITH_FAIL(error, PITH_INVALID, "%s is for tables, and these are images", option);
    if (window > 1 && mul_sizes(schema->width, window) > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_INVALID,
                         "a window of %u rows of %zu values is past the limit of %u", window,
                         schema->width, PITH_MAX_WIDTH);
    return PITH_OK;
}

/* ---- Missing values ---- */

static pith_status list_missing_values(owned_schema *s, const pith_source *source,
                                       pith_error *error)
{
    name_set *codes = &s->missing_values;
    if (source->known && !source->codes)
        pith_name_add_all(codes, source->known->missing_values);
    const char separator[2] = {source->separator ? source->separator : ','};
    char *copy = strdup(source->missing_values ? source->missing_values : ""), *rest = copy;
    codes->failed |= !copy;
    for (char *code; (code = strsep(&rest, separator));) {
        code += strspn(code, " ");
        for (size_t size = strlen(code); size && code[size - 1] == ' ';)
            code[--size] = '\0';
        if (*code && pith_name_find(codes, code) < 0)
            pith_name_add(codes, code);
    }
    free(copy);
    return pith_schema_find_missing_numbers(s, error);
}

/* ---- All together ---- */

static pith_status fill(owned_schema *s, const pith_source *source, pith_error *error)
{
    const pith_schema *known = source->known;
    PITH_TRY(PITH_CHECK_RESERVED(pith_source, source, error));
    for (size_t i = 0; source->columns && i < source->width; i++)
        PITH_TRY(PITH_CHECK_RESERVED(pith_profile, &source->columns[i].profile, error));
    if (!source->width)
        return PITH_FAIL(error, PITH_BAD_DATA, "a row has no values");
    s->view.has_header = source->columns && source->has_header;
    s->view.decimal = source->decimal;
    if (known && !source->decimal && !source->codes)
        s->view.decimal = known->decimal;
    if (known)
        pith_name_add_all(&s->classes, known->classes);
    PITH_TRY(list_missing_values(s, source, error));

    if (source->columns) {
        PITH_TRY(name_columns(s, source, error));
        s->view.columns = s->columns;
        PITH_TRY(pith_take_listed_types(s, source, error));
        PITH_TRY(pith_choose_features(s, source, error));
        if (!s->view.width)
            return no_features(source, error);
        report_set_aside(s);
    } else {
        s->view.width = source->width;
    }
    PITH_TRY(apply_shape(s, source, error));
    if (!(source->columns && s->view.resized))
        PITH_TRY(check_fit(&s->view, source, error));
    PITH_TRY(apply_window(&s->view, source, error));
    if (!s->view.shape.width)
        PITH_TRY(name_features(s, source, error));
    if (!s->view.shape.width && source->columns)
        PITH_TRY(pith_settle_types(s, source, error));
    for (size_t i = 0; s->view.shape.width && i < s->view.column_count; i++)
        s->columns[i].type = PITH_COLUMN_AUTO;
    return pith_schema_publish(s, error);
}

pith_status pith_schema_create(const pith_source *given, pith_schema **schema, pith_error *error)
{
    pith_source source = *given;
    source.pixels |= source.shape.width || (source.known && source.known->shape.width);
    source.pixels &= !source.codes;
    owned_schema *s = calloc(1, sizeof *s);
    pith_status status = s ? fill(s, &source, error) : SCHEMA_NO_MEMORY(error);
    return pith_schema_deliver(status, s, schema);
}
