/* A schema with its storage, and the steps of making one. */
#ifndef PITH_SCHEMA_OWNED_H
#define PITH_SCHEMA_OWNED_H

#include "base/error.h"
#include "base/sizes.h"
#include "schema/names.h"

#define SCHEMA_NO_MEMORY(error) PITH_FAIL(error, PITH_NO_MEMORY, "out of memory")

/* What pith_schema_create and pith_schema_copy return. A `const pith_schema *` may be a bare view,
 * as a model's default one is. */
typedef struct owned_schema {
    pith_schema view; /* first, so that the public pointer converts back */
    pith_column *columns;
    double *missing_numbers;
    name_set column_names, features, classes, missing_values, notices;
    /* Each is [width] or NULL, as in the view. */
    pith_column_type *types;
    name_set *categories;
    pith_names *category_names;
} owned_schema;

/* ---- schema.c ---- */

/* Points the view at the storage, and reports any allocation that failed. */
pith_status pith_schema_publish(owned_schema *schema, pith_error *error);
/* Hands the schema to the caller or, after a failure, destroys it. */
pith_status pith_schema_deliver(pith_status status, owned_schema *schema, pith_schema **view);
/* Picks the numbers out of the missing-value codes. */
pith_status pith_schema_find_missing_numbers(owned_schema *schema, pith_error *error);
/* Sets the shape and the width that follows from it. Images' features have no names. */
void pith_schema_take_shape(owned_schema *schema, pith_shape shape);

/* ---- roles.c ---- */

/* Whether a column holds a few whole numbers and grades such as "3+", which are all categories. */
bool pith_is_graded(const pith_source *source, size_t index);

/* The role of a column by its name and its profile alone; never a label. */
pith_role pith_judge_column(const pith_source *source, size_t index);

typedef enum label_rank {
    NOT_A_LABEL = 0,
    LABEL_ANNOTATION, /* set aside, but never the label */
    LABEL_TARGET,
    LABEL_CLASS,
    LABEL_LABEL,
    LABEL_ANOMALY_MARK,
    LABEL_CHOSEN /* the model's own, under a name that says nothing */
} label_rank;

/* How surely a column of this name marks anomalies. */
label_rank pith_rank_label(const char *name);
/* Whether the numbers under a label's name are measurements rather than classes. */
bool pith_is_measured(const pith_profile *profile, label_rank rank);

/* ---- types.c ---- */

/* PITH_COLUMN_TYPES if the word names none. */
pith_column_type pith_find_column_type(const char *word);
/* Before the features are chosen: the types that the user lists. */
pith_status pith_take_listed_types(owned_schema *schema, const pith_source *source,
                                   pith_error *error);
/* After that: the types of the rest, and the categories of a known schema. */
pith_status pith_settle_types(owned_schema *schema, const pith_source *source, pith_error *error);
/* Lists the columns' types by feature, and makes room for the categories. */
pith_status pith_index_types(owned_schema *schema, pith_error *error);

static inline bool pith_takes_categories(const pith_source *source)
{
    return !source->numbers_only && !source->pixels && !source->known && !source->codes &&
           source->window <= 1;
}

/* ---- match.c ---- */

/* Gives each column its final role and each feature its place, and sets the width. */
pith_status pith_choose_features(owned_schema *schema, const pith_source *source,
                                 pith_error *error);

static inline size_t values_in(pith_shape shape)
{
    return mul_sizes(mul_sizes(shape.width, shape.height), shape.channels);
}

/* What a message calls the option `flag`, which starts with "--". */
static inline const char *option_name(const pith_source *source, const char *flag)
{
    return source->keywords ? flag + 2 : flag;
}

#endif
