/* The words for column types, and the types that a source's columns are given. */
#include "schema/owned.h"

#include <stdlib.h>
#include <string.h>

/* They are part of the model file's format. */
static const char *const words[PITH_COLUMN_TYPES] = {
    [PITH_COLUMN_AUTO] = "auto",         [PITH_COLUMN_REAL] = "real",
    [PITH_COLUMN_POSITIVE] = "positive", [PITH_COLUMN_WHOLE] = "whole",
    [PITH_COLUMN_YES_NO] = "yes-no",     [PITH_COLUMN_CATEGORY] = "category",
    [PITH_COLUMN_SPIKY] = "spiky",       [PITH_COLUMN_HEAVY_TAILED] = "heavy-tailed"};

const char *pith_column_type_name(pith_column_type type)
{
    return (unsigned)type < PITH_COLUMN_TYPES ? words[type] : NULL;
}

pith_column_type pith_find_column_type(const char *word)
{
    const ptrdiff_t found = pith_names_find((pith_names){PITH_COLUMN_TYPES, words}, word);
    return found < 0 ? PITH_COLUMN_TYPES : (pith_column_type)found;
}

/* `item` is "NAME=TYPE", and is overwritten. */
static pith_status take_type(owned_schema *s, const char *option, char *item, pith_error *error)
{
    char *word = strrchr(item, '=');
    if (!word)
        return PITH_FAIL(error, PITH_INVALID, "%s takes NAME=TYPE, not '%.100s'", option, item);
    *word++ = '\0';
    const ptrdiff_t i =
        pith_name_find(&s->column_names,
                       item + (pith_name_find(&s->column_names, item) < 0 ? strspn(item, " ") : 0));
    const pith_column_type type = pith_find_column_type(word);
    if (i < 0)
        return PITH_FAIL(error, PITH_INVALID, "it has no column '%.100s', which %s names", item,
                         option);
    if (type == PITH_COLUMN_TYPES)
        return PITH_FAIL(error, PITH_INVALID,
                         "%s: '%.40s' is none of real, positive, whole, yes-no, category, spiky "
                         "and heavy-tailed",
                         option, word);
    s->columns[i].type = type;
    s->columns[i].role = type == PITH_COLUMN_AUTO ? s->columns[i].role : PITH_ROLE_FEATURE;
    return PITH_OK;
}

pith_status pith_take_listed_types(owned_schema *s, const pith_source *source, pith_error *error)
{
    const char separator[2] = {source->separator ? source->separator : ','};
    if (!source->types)
        return PITH_OK;
    char *copy = strdup(source->types), *rest = copy;
    pith_status status = copy ? PITH_OK : SCHEMA_NO_MEMORY(error);
    for (char *item; status == PITH_OK && (item = strsep(&rest, separator));)
        status = take_type(s, option_name(source, "--types"), item, error);
    free(copy);
    return status;
}

/* A feature has the type that it had in training. */
static pith_status follow_known(owned_schema *s, const pith_schema *known, pith_error *error)
{
    for (size_t i = 0; known->types && i < s->view.column_count; i++) {
        pith_column *c = &s->columns[i];
        if (c->role != PITH_ROLE_FEATURE)
            continue;
        const pith_column_type type = known->types[c->feature];
        if (c->type && c->type != type &&
            !(c->type == PITH_COLUMN_YES_NO && type == PITH_COLUMN_CATEGORY))
            return PITH_FAIL(error, PITH_INVALID,
                             "column '%.100s' has the type %s in the model, not %s", c->name,
                             words[type], words[c->type]);
        c->type = type;
    }
    PITH_TRY(pith_index_types(s, error));
    for (size_t f = 0; known->categories && f < known->width; f++)
        pith_name_add_all(&s->categories[f], known->categories[f]);
    return PITH_OK;
}

pith_status pith_settle_types(owned_schema *s, const pith_source *source, pith_error *error)
{
    for (size_t i = 0; i < s->view.column_count; i++) {
        pith_column *c = &s->columns[i];
        const pith_profile *p = &source->columns[i].profile;
        const bool in_words =
            (p->words > p->numbers || pith_is_graded(source, i)) && c->type != PITH_COLUMN_CATEGORY;
        if (c->role != PITH_ROLE_FEATURE || source->codes ||
            (source->known && !source->known->types))
            c->type = PITH_COLUMN_AUTO;
        else if (in_words && pith_takes_categories(source) &&
                 (!c->type || c->type == PITH_COLUMN_YES_NO))
            c->type = PITH_COLUMN_CATEGORY;
        else if (c->type == PITH_COLUMN_CATEGORY && !source->known &&
                 !pith_takes_categories(source))
            return PITH_FAIL(error, PITH_INVALID,
                             "column '%.100s' cannot be a category: images, windows and "
                             "autoregressive decoders take only numbers",
                             c->name);
    }
    return source->known && !source->codes ? follow_known(s, source->known, error)
                                           : pith_index_types(s, error);
}

pith_status pith_index_types(owned_schema *s, pith_error *error)
{
    const size_t width = s->view.width;
    for (const pith_column *c = s->columns; c < s->columns + s->view.column_count; c++) {
        if (c->role != PITH_ROLE_FEATURE || !c->type || c->feature >= width)
            continue;
        s->types = s->types ? s->types : calloc(width, sizeof *s->types);
        if (c->type == PITH_COLUMN_CATEGORY && !s->categories) {
            s->categories = calloc(width, sizeof *s->categories);
            s->category_names = calloc(width, sizeof *s->category_names);
        }
        if (!s->types || (c->type == PITH_COLUMN_CATEGORY && !(s->categories && s->category_names)))
            return SCHEMA_NO_MEMORY(error);
        s->types[c->feature] = c->type;
    }
    return PITH_OK;
}
