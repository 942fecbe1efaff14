/* What a data set means: its columns and their roles, its classes and its missing-value codes.
 *
 * A reader says what it found, and the schema decides what that is. A model keeps the schema of its
 * training data, and new data is matched to it. docs/data.md gives the rules. */
#ifndef PITH_SCHEMA_H
#define PITH_SCHEMA_H

#include "pith/config.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pith_names {
    size_t count;
    const char *const *text; /* [count], UTF-8 */
} pith_names;

/* The place of `name` among `names`, or -1. */
PITH_API ptrdiff_t pith_names_find(pith_names names, const char *name);

/* ---- The schema ---- */

typedef enum pith_role {
    PITH_ROLE_FEATURE = 0,
    PITH_ROLE_PADDING, /* unnamed and empty: what a delimiter at the end of each line makes */
    /* The rest are set aside, and carried through to the output. */
    PITH_ROLE_LABEL,       /* at most one column */
    PITH_ROLE_OTHER_LABEL, /* named like a label, but not used as one */
    PITH_ROLE_INDEX,
    PITH_ROLE_ID,
    PITH_ROLE_TIME,
    PITH_ROLE_TEXT,
    PITH_ROLE_EMPTY,
    PITH_ROLE_IGNORED,
    PITH_ROLE_EXTRA /* not among those that the user or the model names */
} pith_role;

/* What a feature's values are. */
typedef enum pith_column_type {
    PITH_COLUMN_AUTO = 0, /* numbers, of a type that training finds */
    PITH_COLUMN_REAL,
    PITH_COLUMN_POSITIVE,
    PITH_COLUMN_WHOLE,
    PITH_COLUMN_YES_NO,
    PITH_COLUMN_CATEGORY, /* a row holds the category's number */
    PITH_COLUMN_SPIKY,    /* some exact values are frequent, such as the zeros of an amount */
    PITH_COLUMN_HEAVY_TAILED,
    PITH_COLUMN_TYPES
} pith_column_type;

/* "auto", "real", "positive", "whole", "yes-no", "category", "spiky" or "heavy-tailed". */
PITH_API const char *pith_column_type_name(pith_column_type type);

#define PITH_MAX_CATEGORIES 128 /* of one column; the rarer ones are pooled */

/* The text beside each number of a column, as in "$5" or "3 kg". Both are "" for none. */
typedef struct pith_unit {
    char before[12], after[12];
} pith_unit;

typedef struct pith_column {
    const char *name; /* unique; "1", "2", ... in a table without a header */
    pith_role role;
    pith_column_type type;
    size_t feature; /* a feature's place in a row */
    pith_unit unit;
    uint64_t reserved[4];
} pith_column;

/* The library makes and owns it, and all that it points to. Later versions may add to its end. */
typedef struct pith_schema {
    size_t width;     /* values in a row, before windows are made */
    pith_shape shape; /* all 0: a table, not images */
    uint32_t window;  /* 1 for none */
    bool resized;     /* images are resized to `shape` as they are read */

    size_t column_count;        /* arrays and image files have none */
    const pith_column *columns; /* in the order of the source */
    bool has_header;
    char decimal;        /* '.' or ','; 0 where no number has shown it */
    pith_names features; /* [width], in the order of a row; none for images or a bare array */

    pith_names classes; /* the name of each label, from 0 up; none in a bare model */

    pith_names missing_values;   /* declared codes for a missing cell, as text */
    size_t missing_number_count; /* those that are numbers, which a model reads as NaN */
    const double *missing_numbers;

    pith_names notices; /* for the user: what was set aside or assumed. Not stored in a model */

    const pith_column_type
        *types; /* [width], the features' own; NULL if all are PITH_COLUMN_AUTO */
    /* [width], or NULL if no feature is a category. Each one's names, commonest first. The number
     * after the last stands for all others. */
    const pith_names *categories;
} pith_schema;

/* Room for a name that is a number. */
typedef struct pith_name_space {
    char text[24];
} pith_name_space;

/* The name in the schema. Without one, features count from "1" and classes from "0", in `space`. */
PITH_API const char *pith_feature_name(const pith_schema *schema, size_t feature,
                                       pith_name_space *space);
PITH_API const char *pith_class_name(const pith_schema *schema, size_t label,
                                     pith_name_space *space);

/* The column with PITH_ROLE_LABEL, or NULL. */
PITH_API const pith_column *pith_label_column(const pith_schema *schema);

/* ---- Making one ---- */

/* A summary of a column's first cells, from which its role is judged. Start it from zeros, and pass
 * over missing cells. */
typedef struct pith_profile {
    size_t numbers, words;
    size_t rises, falls, steps_of_one;
    bool fractions, not_clock;
    double last;
    uint64_t seen; /* a bit for the hash of each number */
    double first;
    double unevenness; /* the most that a step differs from the mean of those before, as a share */
    uint64_t words_seen[4]; /* a bit for the hash of each word */
    uint64_t last_word;     /* its hash */
    size_t word_changes, word_bytes, with_digits, dates;
    uint64_t reserved[2];
} pith_profile;

/* How many first rows to profile in a table of this many columns. A column that is empty in all of
 * them adds its first later cell; without a model to match, one that holds a single word adds the
 * first other. Every reader keeps to this, so that all judge a table alike. */
PITH_API size_t pith_profile_rows(size_t width);

PITH_API void pith_profile_number(pith_profile *profile, double value);
PITH_API void pith_profile_word(pith_profile *profile, const char *text, size_t size);

/* A column as a reader found it. Zero the fields you do not use. */
typedef struct pith_source_column {
    const char *name; /* NULL or "" for none. Bytes that are not UTF-8 become \xNN */
    pith_unit unit;
    pith_profile profile;
} pith_source_column;

/* What a reader found, and what the user asked for. Zero the fields you do not use. */
typedef struct pith_source {
    size_t width; /* of a row of the source */
    /* [width]. NULL for an array or images: every value is a feature, taken by its position. */
    const pith_source_column *columns;
    bool has_header;
    bool first_row_only; /* of a stream: an empty column may yet fill */
    char decimal;        /* 0 takes that of `known` */
    /* Rows are images, perhaps beside a label and other columns. Channels 0 follows the width. */
    pith_shape shape;
    bool pixels; /* the same, of a shape that is not known */
    /* The images were resized to `shape`; or, with `columns`, pith_schema_resize will follow. */
    bool resized;
    uint32_t window; /* 0 takes that of `known`, or 1 */

    const char *label_column;   /* NULL: a column with a label's name, if there is one */
    const char *features;       /* "A,B": the features, whatever they look like. NULL: judge each */
    const char *ignore;         /* "A,B": columns to set aside */
    const char *missing_values; /* "-9999,ERR" */
    bool labels_apart;          /* labels come from elsewhere, so no column holds them */
    char separator;             /* in those lists; 0 for ',' */
    bool keywords;              /* messages say label_column, not --label-column */

    /* The schema to match, or NULL. Its features are found by name or position and keep their
     * places; its classes, window and missing-value codes carry over. */
    const pith_schema *known;
    bool conditional;  /* the labels are classes to condition on, not marks of anomalies */
    size_t codes;      /* above 0: rows are latent codes of this length, named z0, z1, ... or not */
    const char *types; /* "A=category,B=whole": features of these types */
    bool numbers_only; /* columns of words are set aside, not taken as categories */
    uint64_t reserved[6];
} pith_source;

#define PITH_CODE_PREFIX "z"

/* Refuses a source that does not fit `known`, with the reason. A feature without a unit takes the
 * one in `known`. */
PITH_API pith_status pith_schema_create(const pith_source *source, pith_schema **schema,
                                        pith_error *error);
PITH_API pith_status pith_schema_copy(const pith_schema *schema, pith_schema **copy,
                                      pith_error *error);

/* Notes that the images were resized to `size`, which must fit `known` unless that is NULL. */
PITH_API pith_status pith_schema_resize(pith_schema *schema, pith_shape size,
                                        const pith_schema *known, pith_error *error);

/* Accepts NULL. */
PITH_API void pith_schema_destroy(pith_schema *schema);

/* ---- Categories ---- */

/* numbers[words.count] gets what a row holds for each word, in a feature that is a category: NaN
 * for a word that marks a missing cell. Letter case does not count. A feature that has no
 * categories yet takes the commonest of these words, by their counts[words.count] of rows;
 * otherwise `counts` may be NULL, and the schema does not change. */
PITH_API pith_status pith_schema_number_categories(pith_schema *schema, size_t feature,
                                                   pith_names words, const size_t *counts,
                                                   double *numbers, pith_error *error);

/* ---- Classes ---- */

#define PITH_NO_LABEL (-1) /* of a row whose label is missing */

/* classes[labels.count] gets the class of each label's text; "1.0" and "01" are both class "1".
 * Labels that are all whole numbers from 0 to 255 keep their values; others are numbered in sorted
 * order, after the classes that the schema has. With `known_classes` above 0, as for a conditional
 * model, a label that is not among that many first classes is an error. "" and "nan" get
 * PITH_NO_LABEL, as do all labels, with a notice, if more than PITH_MAX_CLASSES differ. The call
 * may move schema->classes and schema->notices. */
PITH_API pith_status pith_schema_number_labels(pith_schema *schema, pith_names labels,
                                               size_t known_classes, int32_t *classes,
                                               pith_error *error);

typedef enum pith_label_meaning {
    PITH_LABEL_UNCLEAR = 0, /* a number other than 0 and 1 */
    PITH_LABEL_NORMAL,      /* 0, normal, good, ok, benign, false or no */
    PITH_LABEL_ANOMALY      /* 1, or any other word */
} pith_label_meaning;

PITH_API pith_label_meaning pith_meaning_of_label(const char *label);

#ifdef __cplusplus
}
#endif
#endif
