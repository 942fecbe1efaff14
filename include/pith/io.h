/* Read data sets, and write results: the pith_io library. docs/data.md describes the formats.
 *
 * A message that suggests a fix names the option as the command line spells it: --label-column is
 * the field label_column. */
#ifndef PITH_IO_H
#define PITH_IO_H

#include "pith/pith.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Input past these limits is refused at once. */
#define PITH_MAX_ROWS ((size_t)INT32_MAX)
#define PITH_MAX_COLUMNS ((size_t)1 << 20)    /* of a CSV file */
#define PITH_MAX_LINE_BYTES ((size_t)1 << 25) /* of a row of a CSV file */
#define PITH_MAX_PIXELS ((size_t)1 << 27)     /* of a PNG or JPEG file, read or written */

/* ---- Reading ---- */

typedef enum pith_split { PITH_SPLIT_TRAIN = 0, PITH_SPLIT_TEST } pith_split;

#define PITH_NO_HEADER UINT32_MAX

/* All zeros, or a NULL pointer, is the default. */
typedef struct pith_read_options {
    pith_split split;   /* of a folder or NumPy archive with splits; it falls back on the other */
    size_t limit;       /* at most this many rows, before windows are made; 0 for all */
    const char *labels; /* a file with a label per row: IDX, NumPy, or a column of text */
    pith_shape size;    /* resize images to this; channels 1 or 3 also makes them grey or colour */
    pith_shape shape;   /* rows are images of this shape; channels 0 is taken from their length */
    uint32_t window;    /* above 1: each run of this many rows is one sample */

    /* Tables. Without a header, columns are named 1, 2, 3 and so on. */
    const char *label_column; /* NULL: a column with a label's name, if there is one */
    const char *columns;      /* "A,B": the features, whatever they look like. NULL: judge each */
    const char *ignore;       /* "A,B": columns to set aside */
    char decimal;             /* '.' or ','; 0 judges from the numbers */

    /* Read the data as this model's training data was read: columns matched by name in any order,
     * and its classes, label column, units, decimal mark, missing values, image shape, resizing and
     * window. Data that does not fit the model is refused with the reason. A stream needs the model
     * until it is closed. */
    const pith_model *model;
    bool codes; /* the rows are latent codes for `model`: always PITH_F32, one after another */

    /* Where a table starts, if that is in doubt. Both count the file's lines, from 1. */
    uint32_t skip_lines;  /* no row is among this many first lines */
    uint32_t header_line; /* the line with the names, or PITH_NO_HEADER; 0 finds it */
    /* "-9999,ERR": codes for a missing cell, beside the model's. A word is read as NaN; a number
     * stays in the data, and a model with the dataset's schema takes it as missing. */
    const char *missing_values;
    /* Without `model`: match the data to this schema, as to a model's. A stream cannot use it. */
    const pith_schema *schema;
    /* The labels are for training a conditional model, so a mark of anomalies is not the label. */
    bool conditional;

    bool numbers_only; /* columns of words are set aside, not taken as categories */
    bool keep_text;    /* of a table's file, for pith_output.fills */
    const char *types; /* "A=category,B=whole": features of these types */

    uint64_t reserved[sizeof(void *) == 8 ? 3 : 5];
} pith_read_options;

/* The library makes and owns it, and all that it points to. */
typedef struct pith_dataset {
    /* A table's values have the narrowest type that holds them all exactly; pith_data_row reads
     * any. A missing cell is NaN. `schema` is always set. Windows overlap in memory, and each has
     * its last row's label. */
    pith_data data;
    pith_shape shape; /* all 0: a table, not images */
    uint32_t window;  /* 1 for none */

    pith_names columns; /* of a table: data.features / window names. Images have none */
    /* The name of each label, from 0 up. Labels that are all whole numbers from 0 to 255 keep
     * their values; others are numbered in sorted order, after the model's. */
    pith_names classes;
    /* Columns whose text is kept: the label, timestamps, IDs, text, categories; an image's file
     * name. */
    pith_names carried;
    pith_names notices; /* one line each, for the user: what was set aside, skipped or assumed */
} pith_dataset;

/* `path` is a CSV, NumPy (.npy or .npz), IDX, PNG or JPEG file, gzipped or not and known by its
 * content; "-" for standard input; an MNIST-style folder; or a folder of images, whose subfolders
 * are labels. */
PITH_API pith_status pith_dataset_open(const char *path, const pith_read_options *options,
                                       pith_dataset **dataset, pith_error *error);

/* The same for a file's bytes. The dataset keeps no pointer into them. */
PITH_API pith_status pith_dataset_open_memory(const void *bytes, size_t size,
                                              const pith_read_options *options,
                                              pith_dataset **dataset, pith_error *error);

/* Accepts NULL. */
PITH_API void pith_dataset_close(pith_dataset *dataset);

/* Whether `path` is a folder or NumPy archive with both a training split and a test or validation
 * one. */
PITH_API bool pith_has_test_split(const char *path);

/* The text of carried column `column`, as the file has it. A window has its last row's. */
PITH_API const char *pith_dataset_text(const pith_dataset *dataset, size_t row, size_t column);

/* The line of a text file where the row starts, else the row's number; both count from 1. A window
 * has its last row's. */
PITH_API uint64_t pith_dataset_line(const pith_dataset *dataset, size_t row);

/* Gives the model the dataset's schema, which pith_read_options.model needs. Call it before saving.
 */
PITH_API pith_status pith_dataset_annotate(const pith_dataset *dataset, pith_model *model,
                                           pith_error *error);

/* The column names and class names that pith_dataset_annotate stored, in a dataset without rows
 * that also has the model's shape and window. A model without class names has `classes` "0", "1",
 * ... if it is conditional; a table's without column names has "1", "2", ... */
PITH_API pith_status pith_dataset_of_model(const pith_model *model, pith_dataset **dataset,
                                           pith_error *error);

/* ---- Reading rows as they arrive ---- */

typedef struct pith_stream pith_stream;

/* Needs options->model. Reads nothing yet. */
PITH_API pith_status pith_stream_open(const char *path, const pith_read_options *options,
                                      pith_stream **stream, pith_error *error);

/* Waits for the next line of a table, and gives a dataset that is valid until the next call, or
 * NULL at the end. It has one row, or none (while a window fills, or with only a notice to give);
 * its `columns` and `carried` are the same each time. Memory stays constant. Input that is not a
 * table in text comes whole, as one dataset.
 *
 * PITH_BAD_DATA is one bad line: report it and call again. Any other failure ends the stream; a
 * signal that interrupts the wait (its handler lacks SA_RESTART) ends it with PITH_STOPPED. */
PITH_API pith_status pith_stream_next(pith_stream *stream, const pith_dataset **rows,
                                      pith_error *error);

/* Accepts NULL. */
PITH_API void pith_stream_close(pith_stream *stream);

/* ---- Writing ---- */

/* Rows to write. Zero the fields you do not use. */
typedef struct pith_output {
    const float *values; /* [rows][features] */
    size_t rows, features;

    pith_shape shape;    /* of images: a PNG needs it, and a NumPy array takes it */
    double full_scale;   /* the value that a PNG shows as white; 0 means 1 */
    size_t grid_columns; /* images across a PNG; 0 makes it about square */

    /* A CSV's header. With features a multiple of names.count, the rows are windows and earlier
     * steps are named "name[-2]", "name[-1]". Without names: `prefix` (NULL for "x") and 0, 1, ...
     * Codes take PITH_CODE_PREFIX. */
    pith_names names;
    const char *prefix;
    /* A dataset of as many rows: a CSV starts with its carried columns and, if none of those holds
     * its labels, with a column "label". */
    const pith_dataset *source;

    double zero_level; /* the value that a PNG shows as black */

    const double *exact; /* [rows][features] in place of `values`, for CSV or a float64 array */
    const pith_schema *schema; /* a CSV has the names of its categories in place of their numbers */
    /* A table that was read with keep_text, of which `exact` holds one filling or several. A CSV is
     * then its own text, except for the cells that differ. */
    const pith_dataset *fills;
    uint64_t reserved[sizeof(void *) == 8 ? 4 : 5];
} pith_output;

/* Whether pith_write knows the ending of `path` and can write rows of this shape that way: for
 * asking before the work is done. */
PITH_API pith_status pith_write_check(const char *path, pith_shape shape, pith_error *error);

/* Writes .png (a grid), .npy or .csv by the ending of `path`, and replaces the file atomically.
 * "-" writes CSV to standard output. */
PITH_API pith_status pith_write(const char *path, const pith_output *output, pith_error *error);

/* The bytes of the PNG grid; release them with free(). Images touch, with no border. */
PITH_API pith_status pith_write_png_memory(const pith_output *output, void **bytes, size_t *size,
                                           pith_error *error);

/* One CSV cell, without a separator; check ferror(file) when done. Text is quoted where needed, and
 * gets a leading apostrophe if a spreadsheet would run it as a formula. A number has the fewest
 * digits that read back as the same float; NaN is an empty cell. */
PITH_API void pith_csv_write_text(FILE *file, const char *text);
PITH_API void pith_csv_write_number(FILE *file, float value);

#ifdef __cplusplus
}
#endif
#endif
