/* The model behind the public handle. It lives in its own arena. */
#ifndef PITH_MODEL_MODEL_H
#define PITH_MODEL_MODEL_H

#include "model/graph.h"

/* All that a run needs, besides its tensors, to go on with the same bits. */
typedef struct pith_state {
    bool adapted;

    uint64_t steps;
    uint32_t epochs;
    uint64_t rows_done;     /* of the unfinished epoch ... */
    pith_losses sums;       /* ... and their summed losses */
    double first_objective; /* on this data, to judge divergence by; NaN if not yet known */
    uint32_t planned_epochs;
    uint32_t fingerprint; /* of the training data; 0 before any */

    uint32_t best_epoch; /* 0: no weights are kept */
    double best_loss;
    bool stopped_early;

    pith_calibration calibration;
} pith_state;

struct pith_model {
    pith_team team;
    pith_config config;
    pith_options options; /* with the isa resolved */
    const pith_kernels *kernels;
    size_t arena_bytes;
    void *allocation; /* the arena, if pith allocated it */
    char *arena;      /* its aligned start */
    pith_graph graph;

    pith_state state;
    bool best_in_use; /* the best weights are in place, and the last ones spare */
    pith_scales scales;
    float *usual_cost;   /* [features] */
    double *per_feature; /* [3][features], for pith_adapt */
    double *per_unit;    /* [3][latent], for evaluation */
    double *per_row;     /* [2][most_rows], for importance sampling */

    pith_schema *schema;  /* on the heap; NULL until one is set */
    struct json_t *notes; /* or NULL */
    size_t history_count;
    pith_epoch history[PITH_MAX_HISTORY];
};

/* A model whose weights are all zero. Refuses one with more than `most_weights` before it reserves
 * memory for them. */
pith_status pith_create_blank(const pith_config *config, const pith_options *options,
                              size_t most_weights, pith_model **model, pith_error *error);

/* Whether waking the other threads pays for a job on this many rows. */
bool pith_worth_threads(const pith_model *model, size_t rows, bool training);

pith_pass pith_new_pass(pith_model *model, const pith_reader *reader);

/* A reader without data, for writing outputs in the training data's units. */
pith_reader pith_training_reader(const pith_model *model);

/* Checks that the form of `data` suits the model, and prepares to read it. */
pith_status pith_open_data(pith_model *model, const pith_data *data, pith_reader *reader,
                           pith_error *error);

/* The same, and checks every value now rather than as it is read. */
pith_status pith_open_checked_data(pith_model *model, const pith_data *data, pith_reader *reader,
                                   pith_error *error);

/* Of a conditional model. `select` may be NULL. */
pith_status pith_check_labels(const pith_model *model, const int32_t *labels, const size_t *select,
                              size_t rows, pith_error *error);

/* Between one of a parameter's arrays, in panels, and its values in PyTorch's layout. */
void pith_export(const pith_parameter *parameter, const float *array, float *values);
void pith_import(const pith_parameter *parameter, const void *values, float *array);

/* `count` if all are finite. */
size_t pith_first_not_finite(const float *values, size_t count);

void pith_draw_weights(pith_model *model);

void pith_release_notes(pith_model *model);

/* The weights in use are about to change: what was derived from them no longer holds. */
void pith_forget_derived(pith_model *model);

#endif
