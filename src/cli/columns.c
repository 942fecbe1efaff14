#include "cli/columns.h"

#include "cli/console.h"
#include "cli/suggest.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAMES_SHOWN = 12, LONGEST_NAME = 32 };

void announce_types(const pith_model *model)
{
    const pith_schema *schema = pith_get_schema(model);
    char text[PITH_COLUMN_TYPES * (NAMES_SHOWN + 2) * (LONGEST_NAME + 2)] = "";
    size_t at = 0;
    for (pith_column_type type = PITH_COLUMN_REAL; type < PITH_COLUMN_TYPES; type++) {
        size_t count = 0;
        for (size_t j = 0; j < schema->width; j++) {
            if (pith_get_column_type(model, j) != type || count++ >= NAMES_SHOWN)
                continue;
            if (count == 1)
                at += (size_t)snprintf(text + at, sizeof text - at, "%s%s:", at ? "; " : "",
                                       pith_column_type_name(type));
            at += (size_t)snprintf(text + at, sizeof text - at, "%s %.*s", count > 1 ? "," : "",
                                   LONGEST_NAME,
                                   pith_feature_name(schema, j, &(pith_name_space){{0}}));
        }
        if (count > NAMES_SHOWN)
            at +=
                (size_t)snprintf(text + at, sizeof text - at, " and %zu more", count - NAMES_SHOWN);
    }
    if (at)
        notice("column types are %s", text);
}

static pith_status refuse(cli_job *job, const char *what, const char *typed, pith_names known)
{
    suggestion guess = {.typed = typed};
    for (size_t i = 0; i < known.count; i++)
        suggest(&guess, known.text[i], strlen(known.text[i]));
    return WRONG_CALL(job, "--given: the model has no %s '%.100s'%s", what, typed,
                      did_you_mean(&guess, ""));
}

/* `item` is "NAME=VALUE", and is overwritten. */
static pith_status read_item(cli_job *job, char *item, double *given)
{
    char *text = strchr(item, '='), *end;
    if (!text)
        return WRONG_CALL(job, "--given takes NAME=VALUE, not '%.100s'", item);
    *text++ = '\0';
    item += strspn(item, " ");
    const ptrdiff_t feature = pith_names_find(job->stored->columns, item);
    if (feature < 0)
        return refuse(job, "column", item, job->stored->columns);
    /* The call leaves a schema that has its categories as it is. */
    pith_schema *schema = (pith_schema *)job->stored->data.schema;
    const pith_names categories =
        schema->categories ? schema->categories[feature] : (pith_names){0};
    if (categories.count) {
        PITH_TRY(pith_schema_number_categories(schema, (size_t)feature,
                                               (pith_names){1, (const char *[]){text}}, NULL,
                                               &given[feature], job->error));
        return given[feature] < (double)categories.count
                   ? PITH_OK
                   : refuse(job, "category", text, categories);
    }
    given[feature] = strtod(text, &end);
    if (end == text || *end || !isfinite(given[feature]))
        return WRONG_CALL(job, "--given: %.100s takes a number, not '%.100s'", item, text);
    return PITH_OK;
}

pith_status read_given(cli_job *job, const double **given)
{
    const char *list = job->flags[FLAG_GIVEN].text;
    const size_t features = pith_get_config(job->model)->features;
    *given = NULL;
    if (!list)
        return PITH_OK;
    double *values = job_allocate(job, 1, features, sizeof *values);
    char *item = job_allocate(job, 1, strlen(list) + 1, 1);
    if (!values || !item)
        return PITH_NO_MEMORY;
    for (size_t j = 0; j < features; j++)
        values[j] = NAN;
    for (memcpy(item, list, strlen(list) + 1); item;) {
        /* A comma that no NAME= follows belongs to the value. */
        char *comma = strchr(item, ',');
        while (comma && comma[1 + strcspn(comma + 1, ",=")] != '=')
            comma = strchr(comma + 1, ',');
        if (comma)
            *comma++ = '\0';
        PITH_TRY(read_item(job, item, values));
        item = comma;
    }
    *given = values;
    return PITH_OK;
}
