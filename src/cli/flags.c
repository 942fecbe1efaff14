#include "cli/flags.h"

#include "pith/analysis.h"
#include "pith/io.h"

#include <stdio.h>
#include <string.h>

enum {
    TRAINS = TRAIN | PLAN,
    WRITES_ROWS = ENCODE | DECODE | RECONSTRUCT | SAMPLE | INTERPOLATE | PROJECT | IMPUTE,
    READS_DATA = EVERY_COMMAND & ~(INFO | BENCH)
};

const flag_group flag_groups[] = {
    {"command", "Options"},
    {"model", "Model"},
    {"objective", "Objective"},
    {"training", "Training"},
    {"data", "Data"},
    {"general", "General"},
    {NULL, NULL},
};

static const flag own_flags[FLAG_FIRST_SETTING] = {
    [FLAG_MODEL_FILE] = {"output", "MODEL", "command", TRAINS, KIND_OUTPUT,
                         .help = "the model file to write", .letter = 'o'},
    [FLAG_OUTPUT] =
        {"output", "OUT", "command", WRITES_ROWS, KIND_OUTPUT,
         .help = "the file to write: .npy, .csv or, for images, .png (a grid); - prints CSV",
         .letter = 'o'},
    [FLAG_PAGE] = {"output", "OUT.html", "command", REPORT, KIND_OUTPUT,
                   .help = "the page to write", .letter = 'o'},
    [FLAG_SOURCE] = {"from", "SOURCE", "command", TRAINS, KIND_INPUT,
                     .help = "fine-tune: start from this model's weights, scaling and columns"},
    [FLAG_RESUME] =
        {"resume", "", "command", TRAINS, KIND_SWITCH,
         .help = "continue the stopped run, or MODEL, up to --epochs in total, with its settings"},
    [FLAG_FORCE] = {"force", "", "command", TRAINS, KIND_SWITCH,
                    .help = "start anew; an existing MODEL is replaced once the run is finished"},
    [FLAG_SAVE_EVERY] = {"save-every", "SECONDS", "command", TRAINS, KIND_REAL,
                         .help = "the time between saves while training", "30", 0, 1e9},
    [FLAG_TEST] = {"test", "DATA", "command", TRAINS, KIND_INPUT,
                   .help =
                       "rows to test on after each epoch; an MNIST-style folder brings its own"},
    [FLAG_DRAWS] =
        {"samples", "K", "command", EVAL, KIND_WHOLE,
         .help = "also estimate the negative log-likelihood, from K importance samples per row",
         .least = 1, PITH_MAX_BATCH},
    [FLAG_AIS] = {"ais", "STEPS", "command", EVAL, KIND_WHOLE,
                  .help = "also estimate it by annealed importance sampling, and the encoder's "
                          "part of the gap to the loss",
                  .least = 1, PITH_MAX_MCMC_STEPS},
    [FLAG_CHAINS] = {"chains", "N", "command", EVAL, KIND_WHOLE, .help = "of --ais, for each row",
                     "4", 1, PITH_MAX_CHAINS},
    [FLAG_MCMC] = {"mcmc", "STEPS", "command", RECONSTRUCT, KIND_WHOLE,
                   .help = "refine each code on its row's known cells, by Hamiltonian Monte Carlo",
                   .least = 1, PITH_MAX_MCMC_STEPS},
    [FLAG_AGAINST] = {"against", "OTHER", "command", REPORT, KIND_INPUT,
                      .help = "another model of the same rows, to set beside this one"},
    [FLAG_TRAINED_ON] = {"trained-on", "TRAIN", "command", REPORT, KIND_INPUT,
                         .help =
                             "a table's training rows, to see how near its samples come to them"},
    [FLAG_FILLINGS] = {"draws", "N", "command", IMPUTE, KIND_WHOLE,
                       .help = "draw N plausible fillings, in place of the best guess", .least = 1,
                       10000},
    [FLAG_GIVEN] = {"given", "NAME=VALUE,...", "command", SAMPLE, KIND_TEXT,
                    .help = "fix these columns of a table, and draw the others to suit them"},
    [FLAG_NUMBER] = {"number", "N", "command", SAMPLE, KIND_WHOLE, .help = "how many samples", "64",
                     1, PITH_MAX_ROWS, 'n'},
    [FLAG_CLASS] = {"class", "C", "command", SAMPLE | DECODE, KIND_TEXT,
                    .help = "the class of every row, for a conditional model"},
    [FLAG_MIXTURE] =
        {"mixture", "DATA", "command", SAMPLE, KIND_INPUT,
         .help = "draw codes from a Gaussian mixture fitted to DATA's codes, not from the prior"},
    [FLAG_COMPONENTS] = {"components", "N", "command", SAMPLE, KIND_WHOLE,
                         .help = "the mixture's components; by default up to 20, as the rows allow",
                         .least = 1, PITH_MAX_COMPONENTS},
    [FLAG_REJECTION] = {"rejection", "DATA", "command", SAMPLE, KIND_INPUT,
                        .help =
                            "accept draws from the prior by how densely DATA's codes lie there"},
    [FLAG_FROM] = {"from", "I", "command", INTERPOLATE, KIND_WHOLE,
                   .help = "the row to start at, counted from 0", "0", 0, PITH_MAX_ROWS},
    [FLAG_TO] = {"to", "J", "command", INTERPOLATE, KIND_WHOLE, .help = "the row to end at", "1", 0,
                 PITH_MAX_ROWS},
    [FLAG_STEPS] = {"steps", "N", "command", INTERPOLATE, KIND_WHOLE,
                    .help = "points on the path, both ends included", "10", 2, PITH_MAX_ROWS},
    [FLAG_PATH] = {"method", "linear|spherical", "command", INTERPOLATE, KIND_CHOICE,
                   .help = "a straight line, or an arc about the origin", "linear"},
    [FLAG_METHOD] = {"method", "tsne|pca", "command", PROJECT, KIND_CHOICE,
                     .help = "t-SNE keeps neighbours together; PCA is linear and immediate",
                     "tsne"},
    [FLAG_PERPLEXITY] = {"perplexity", "X", "command", PROJECT, KIND_REAL,
                         .help = "about how many neighbours t-SNE attends to", "30", 1, 1000},
    [FLAG_CALIBRATE] =
        {"calibrate", "NORMAL", "command", SCORE, KIND_INPUT,
         .help = "set the threshold for this run on normal rows that the model did not train on"},
    [FLAG_FALSE_ALARMS] = {"false-alarms", "RATE", "command", TRAINS | SCORE, KIND_REAL,
                           .help = "the share of normal rows that may pass the anomaly threshold",
                           "0.01", 1e-9, 0.5},
    [FLAG_TOP] = {"top", "N", "command", SCORE, KIND_WHOLE,
                  .help = "how many of the features that contribute most to name", "3", 0, 1000},
    [FLAG_NORMAL] = {"normal", "LABEL", "command", SCORE, KIND_TEXT,
                     .help = "the label of normal rows, for ROC AUC; by default 0, normal, good, "
                             "ok, benign, false or no"},
    [FLAG_CONDITIONAL] = {"conditional", "", "model", TRAINS, KIND_SWITCH,
                          .help = "condition the encoder and the decoder on each row's label"},
    [FLAG_LABELS] = {"labels", "FILE", "data", READS_DATA, KIND_INPUT,
                     .help = "a label per row, for formats that hold none"},
    [FLAG_LABEL_COLUMN] = {"label-column", "NAME", "data", READS_DATA, KIND_TEXT,
                           .help =
                               "a table's label; by default a column with a name such as label"},
    [FLAG_COLUMNS] = {"columns", "A,B", "data", READS_DATA, KIND_TEXT,
                      .help = "the columns to use as features"},
    [FLAG_IGNORE] = {"ignore", "A,B", "data", READS_DATA, KIND_TEXT,
                     .help = "columns to set aside"},
    [FLAG_TYPES] = {"types", "NAME=TYPE,...", "data", TRAINS, KIND_TEXT,
                    .help = "train on these columns as real, positive, whole, yes-no, category, "
                            "spiky or heavy-tailed"},
    [FLAG_DECIMAL] = {"decimal", ".|,", "data", READS_DATA, KIND_CHOICE,
                      .help = "a table's decimal mark, where its numbers leave that open"},
    [FLAG_MISSING_VALUES] =
        {"missing-values", "A,B", "data", READS_DATA, KIND_TEXT,
         .help = "numbers or words that stand for a missing cell; the model remembers them"},
    [FLAG_SKIP_LINES] = {"skip-lines", "N", "data", READS_DATA, KIND_WHOLE,
                         .help = "a table has no rows among its first N lines", .least = 0,
                         INT32_MAX},
    [FLAG_HEADER_LINE] =
        {"header-line", "N", "data", READS_DATA, KIND_WHOLE,
         .help = "the line with a table's names, or 0 for none; by default it is found", .least = 0,
         INT32_MAX},
    [FLAG_SIZE] = {"size", "WxH[xC]", "data", READS_DATA, KIND_SHAPE,
                   .help = "resize images; a C of 1 or 3 also makes them grey or colour"},
    [FLAG_LIMIT] = {"limit", "ROWS", "general", EVERY_COMMAND, KIND_WHOLE,
                    .help = "read only the first ROWS rows of each data set", .least = 1,
                    PITH_MAX_ROWS},
    [FLAG_THREADS] =
        {"threads", "N", "general", EVERY_COMMAND, KIND_WHOLE,
         .help =
             "use at most N threads; by default as many as pay off. Results do not depend on it",
         .least = 0, 65536},
    [FLAG_ISA] = {"isa", "auto|scalar|avx2|avx512|neon|portable|neon-inorder", "general",
                  EVERY_COMMAND, KIND_CHOICE, .help = "the kernels' instruction set", "auto"},
    [FLAG_JSON] = {"json", "", "general", EVERY_COMMAND, KIND_SWITCH,
                   .help = "print results as one JSON object a line"},
    [FLAG_QUIET] = {"quiet", "", "general", EVERY_COMMAND, KIND_SWITCH,
                    .help = "print no progress or notices; warnings and errors stay",
                    .letter = 'q'},
    [FLAG_HELP] = {"help", "", "general", EVERY_COMMAND, KIND_SWITCH, .help = "print this help",
                   .letter = 'h'},
};

static flag setting_flag(const pith_setting *setting)
{
    flag made = {setting->name, setting->values, setting->group,
                 TRAINS,        KIND_SETTING,    .help = setting->help};
    if (setting->type == PITH_SETTING_FLAG) {
        made.kind = KIND_SWITCH;
        made.fallback = "false";
    } else if (setting->type == PITH_SETTING_CHOICE) {
        made.kind = KIND_CHOICE;
    }

    if (!strcmp(made.name, "features") || !strcmp(made.name, "classes") ||
        !strncmp(made.name, "categor", 7) || !strcmp(made.name, "levels")) {
        made.commands = 0; /* the data decides */
    } else if (!strcmp(made.name, "shape")) {
        made.commands = READS_DATA;
        made.kind = KIND_SHAPE;
    } else if (!strcmp(made.name, "seed")) {
        made.commands = EVERY_COMMAND;
        made.group = "general";
    }
    return made;
}

bool flag_at(size_t id, flag *found)
{
    if (id < FLAG_FIRST_SETTING) {
        *found = own_flags[id];
        return true;
    }
    const pith_setting *setting = id < MAX_FLAGS ? pith_setting_at(id - FLAG_FIRST_SETTING) : NULL;
    if (setting)
        *found = setting_flag(setting);
    return setting != NULL;
}

void flag_describe(size_t id, flag_text *text)
{
    flag f;
    *text = (flag_text){0};
    if (!flag_at(id, &f))
        return;
    char letter[] = {'-', f.letter, ',', ' ', '\0'};
    snprintf(text->usage, sizeof text->usage, "%s--%s%s%s%s", f.letter ? letter : "",
             flag_negates(&f) ? "[no-]" : "", f.name, *f.values ? " " : "", f.values);

    const char *fallback = f.kind == KIND_SWITCH ? NULL : f.fallback;
    pith_config reference;
    pith_setting_text value;
    pith_config_init(&reference, 1);
    if (id >= FLAG_FIRST_SETTING && f.kind != KIND_SWITCH && f.kind != KIND_SHAPE &&
        pith_config_get(&reference, f.name, &value, NULL) == PITH_OK)
        fallback = value.text;
    snprintf(text->help, sizeof text->help, fallback ? "%s [%s]" : "%s%s", f.help,
             fallback ? fallback : "");
}
