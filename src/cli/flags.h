/* The flags of every command. Parsing, --help, the man page and bash completion all read this one
 * list, in which the model's and the training's flags come from the library's settings. */
#ifndef PITH_CLI_FLAGS_H
#define PITH_CLI_FLAGS_H

#include "pith/config.h"

/* A set of commands. */
enum {
    TRAIN = 1 << 0,
    EVAL = 1 << 1,
    ENCODE = 1 << 2,
    DECODE = 1 << 3,
    RECONSTRUCT = 1 << 4,
    SAMPLE = 1 << 5,
    INTERPOLATE = 1 << 6,
    PROJECT = 1 << 7,
    REPORT = 1 << 8,
    SCORE = 1 << 9,
    PLAN = 1 << 10,
    INFO = 1 << 11,
    BENCH = 1 << 12,
    IMPUTE = 1 << 13,
    EVERY_COMMAND = (1 << 14) - 1
};

typedef enum flag_id {
    FLAG_MODEL_FILE,
    FLAG_OUTPUT,
    FLAG_PAGE,
    FLAG_SOURCE,
    FLAG_RESUME,
    FLAG_FORCE,
    FLAG_SAVE_EVERY,
    FLAG_TEST,
    FLAG_DRAWS,
    FLAG_AIS,
    FLAG_CHAINS,
    FLAG_MCMC,
    FLAG_AGAINST,
    FLAG_TRAINED_ON,
    FLAG_FILLINGS,
    FLAG_NUMBER,
    FLAG_CLASS,
    FLAG_GIVEN,
    FLAG_MIXTURE,
    FLAG_COMPONENTS,
    FLAG_REJECTION,
    FLAG_FROM,
    FLAG_TO,
    FLAG_STEPS,
    FLAG_PATH,
    FLAG_METHOD,
    FLAG_PERPLEXITY,
    FLAG_CALIBRATE,
    FLAG_FALSE_ALARMS,
    FLAG_TOP,
    FLAG_NORMAL,
    FLAG_CONDITIONAL,
    FLAG_LABELS,
    FLAG_LABEL_COLUMN,
    FLAG_COLUMNS,
    FLAG_IGNORE,
    FLAG_TYPES,
    FLAG_DECIMAL,
    FLAG_MISSING_VALUES,
    FLAG_SKIP_LINES,
    FLAG_HEADER_LINE,
    FLAG_SIZE,
    FLAG_LIMIT,
    FLAG_THREADS,
    FLAG_ISA,
    FLAG_JSON,
    FLAG_QUIET,
    FLAG_HELP,
    FLAG_FIRST_SETTING, /* the library's setting i is FLAG_FIRST_SETTING + i */
    MAX_FLAGS = 128
} flag_id;

typedef enum flag_kind {
    KIND_SWITCH,
    KIND_TEXT,
    KIND_INPUT,  /* a path that is read */
    KIND_OUTPUT, /* a path that is written; always required, except by `plan` */
    KIND_WHOLE,
    KIND_REAL,
    KIND_CHOICE,
    KIND_SHAPE,
    KIND_SETTING /* text for pith_config_set */
} flag_kind;

typedef struct flag {
    const char *name;
    const char *values; /* for help: "N", or the choices as "a|b"; "" for a switch */
    const char *group;  /* one of flag_groups */
    unsigned commands;
    flag_kind kind;
    const char *help;
    const char *fallback; /* the default, as it would be typed, or NULL */
    double least, most;   /* of a number */
    char letter;          /* the short form, or 0 */
} flag;

typedef struct flag_group {
    const char *name, *title;
} flag_group;

/* In the order of the help; ends with a NULL name. */
extern const flag_group flag_groups[];

/* False past the last flag. A setting that no flag sets has no `commands`. */
bool flag_at(size_t id, flag *found);

/* A switch that is a setting also has a --no- form. */
static inline bool flag_negates(const flag *f) { return f->kind == KIND_SWITCH && f->fallback; }

typedef struct flag_text {
    char usage[96]; /* "-o, --output OUT" */
    char help[768]; /* with the default */
} flag_text;

void flag_describe(size_t id, flag_text *text);

#endif
