/* What a model file holds, for both saving and loading. docs/model-file.md is the reference. */
#ifndef PITH_FILE_CONTENTS_H
#define PITH_FILE_CONTENTS_H

#include "file/safetensors.h"
#include "model/model.h"

#define PITH_FORMAT_KEY "pith.format"

/* The end of a message about what a later pith wrote. */
#define PITH_LACKED ", which this pith lacks, so upgrade it"

typedef struct pith_stored {
    char name[80];
    pith_tensor layout;
    pith_matrix matrix; /* how `array` is laid out */
    float *array;
    bool finite; /* or else the model is of no use; Adam's squares may overflow harmlessly */
} pith_stored;

/* Tensor number `index` of the file, weights first; false past the last. Adam's moments, which a
 * frozen parameter lacks, and early stopping's last weights are listed only `with_optimiser`. */
bool pith_stored_at(const pith_model *model, bool with_optimiser, size_t index,
                    pith_stored *stored);

/* All but the checksum; NULL if memory runs out. */
json_t *pith_write_metadata(const pith_model *model);

json_t *pith_settings_to_json(const pith_config *config);

/* Refuses a setting, a value or a required feature that this build lacks, by its name. */
pith_status pith_read_settings(json_t *metadata, pith_config *config, pith_error *error);

/* The state, the history and the notes. */
pith_status pith_read_progress(json_t *metadata, pith_model *model, pith_error *error);

/* After the notes, which held it in format 1. */
pith_status pith_read_schema(json_t *metadata, pith_model *model, pith_error *error);

/* The format's version; 0 if it states none. */
long pith_format_of(const json_t *metadata);

/* The settings that the shapes of a bare PyTorch state_dict imply. */
pith_status pith_infer_settings(const pith_container *container, pith_config *config,
                                pith_error *error);

#endif
