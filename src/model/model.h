/* The model behind the public handle, in three parts: the weights, the trainer and a context. A
 * model that is created or loaded has all three in its arena. One from pith_share has only a
 * context, and points at another's weights and trainer. */
#ifndef PITH_MODEL_MODEL_H
#define PITH_MODEL_MODEL_H

#include "graph/pass.h"
#include "model/reader.h"

/* All that a model computes with. Evaluation and inference only read it. */
typedef struct pith_weights {
    pith_config config;
    const pith_kernels *kernels; /* whose panels the matrices are cut into */
    pith_graph graph;
    pith_matrix *matrices; /* [parameters], without moments or gradients */
    pith_scales scales;
    pith_codebook codebook;
    float *usual_cost; /* [features] */
    pith_calibration calibration;
    pith_schema bare_schema; /* of an array that fits the settings */
    pith_schema *schema;     /* on the heap; NULL until one is set */
    struct json_t *notes;    /* or NULL */
} pith_weights;

/* All that a run needs, besides its tensors, to go on with the same bits. */
typedef struct pith_state {
    bool adapted;

    uint64_t steps;
    uint32_t epochs;
    uint64_t rows_done;     /* of the unfinished epoch ... */
    pith_losses sums;       /* ... and their summed losses */
    double first_objective; /* on this data, to detect divergence by; NaN if not yet known */
    uint32_t planned_epochs;
    uint32_t fingerprint; /* of the training data; 0 before any */

    uint32_t best_epoch; /* 0: no weights are kept */
    double best_loss;
    double best_imputer_loss; /* the imputer keeps the weights of its own best epoch */
    bool stopped_early;
} pith_state;

/* What training keeps for one parameter. Each array is laid out like its matrix, or is NULL. */
typedef struct pith_slot {
    pith_update update;
    float *mean, *square; /* Adam's moments, unless it is frozen */
    float *gradient;      /* if that is stored or masked */
    float *mask;          /* ones and zeros */
    float *spare;         /* with patience: see best_weights.c */
} pith_slot;

/* The optimiser, and the record of the run so far. */
typedef struct pith_trainer {
    pith_state state;
    pith_slot *slots;    /* [parameters]; NULL in a model for inference */
    bool last_in_use;    /* private to best_weights.c */
    double *per_feature; /* [3][features] of scratch, for adapting and calibrating */
    size_t history_count;
    pith_epoch history[PITH_MAX_HISTORY];
} pith_trainer;

struct pith_model {
    pith_team team;
    pith_context context;
    pith_context *thread_contexts; /* [team.size] for inference; NULL with one thread */
    pith_weights *weights;
    pith_trainer *trainer;
    bool borrows; /* the weights and the trainer are another model's */

    pith_options options; /* with the defaults resolved */
    size_t arena_bytes;
    void *allocation; /* the arena, if pith allocated it */
    char *arena;      /* its aligned start */
};

static inline bool pith_can(const pith_model *model, pith_capability capability)
{
    return pith_capabilities(&model->weights->config) & capability;
}

/* How many threads a pass over this many rows can keep busy. */
size_t pith_threads_earned(const pith_graph *graph, size_t rows, bool training);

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

/* Between an array that is laid out like `matrix`, and one tensor's values in PyTorch's layout. */
void pith_export(const pith_tensor *tensor, const pith_matrix *matrix, const float *array,
                 float *values);
void pith_import(const pith_tensor *tensor, const pith_matrix *matrix, const void *values,
                 float *array);

/* `count` if all are finite. */
size_t pith_first_not_finite(const float *values, size_t count);

/* The values in all of a graph's tensors. */
size_t pith_count_weights(const pith_graph *graph);

/* Gives every parameter its starting values. */
void pith_draw_weights(pith_model *model);

/* After weights have come from outside: clears those that their parameter's mask leaves out. */
void pith_apply_masks(pith_model *model);

/* Copies the weights in use, which must be the last step's, as the best so far: the
 * imputer's, or all others. */
void pith_keep_best(pith_model *model, bool imputer);

/* Puts the best weights in use, if any are kept, or the last step's. Returns whether the best had
 * been asked for before. They are, except during pith_fit. */
bool pith_use_best(pith_model *model, bool best);

/* Where a parameter's best weights, or its last step's, are just now. */
float *pith_weights_array(const pith_model *model, pith_id parameter, bool best);

void pith_release_notes(pith_model *model);

/* The weights in use are about to change: what was derived from them no longer holds. */
void pith_forget_derived(pith_model *model);

#endif
