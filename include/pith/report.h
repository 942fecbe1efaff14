/* A model's diagnosis as one self-contained HTML page. Part of pith_io. */
#ifndef PITH_REPORT_H
#define PITH_REPORT_H

#include "pith/analysis.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the page calls things. Zero the fields you do not use; a NULL pointer is all zeros. Text is
 * UTF-8, and appears on the page as text whatever it holds. */
typedef struct pith_report_input {
    const char *model_name; /* such as the files' names */
    const char *data_name;
    pith_shape shape;                /* of the data's images, for a model that stores none */
    const char *const *column_names; /* [features / window] in the model's order, or NULL */
    const char *const *label_names;  /* [label_count], indexed by label; else labels are numbers */
    size_t label_count;
    /* Or NULL. Another model of the same rows, to set beside this one. */
    pith_model *against;
    const char *against_name;
    const pith_data
        *against_data; /* the rows as that model reads them; NULL if they are the same */
    /* A table's training rows, for how near the samples come to them. NULL if they are the report's
     * own, or not at hand. */
    const pith_data *trained_on;
    unsigned char reserved[64 - 4 * sizeof(void *)];
} pith_report_input;

/* Evaluates and diagnoses `model` on `data`, and gives the page as a string of `size` bytes;
 * release it with free(). The map and the pictures use a seeded sample of a large set, and the page
 * says so. `diagnosis`, unless NULL, gets the findings that the page shows. */
PITH_API pith_status pith_report_memory(pith_model *model, const pith_data *data,
                                        const pith_report_input *input,
                                        const pith_analysis_options *options, char **html,
                                        size_t *size, pith_diagnosis *diagnosis, pith_error *error);

/* The same, written to `path`. */
PITH_API pith_status pith_report(pith_model *model, const pith_data *data,
                                 const pith_report_input *input,
                                 const pith_analysis_options *options, const char *path,
                                 pith_diagnosis *diagnosis, pith_error *error);

#ifdef __cplusplus
}
#endif
#endif
