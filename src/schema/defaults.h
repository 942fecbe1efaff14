/* The defaults for each kind of data. Each starts from the reference job. */
#ifndef PITH_SCHEMA_DEFAULTS_H
#define PITH_SCHEMA_DEFAULTS_H

#include "pith/pith.h"

enum { PITH_FEWEST_WATCHED = 8 }; /* training rows, so that some are held out to watch */

/* The rows that will train. */
typedef struct pith_row_counts {
    size_t rows, distinct;
} pith_row_counts;

/* The share of `distinct` rows to hold out for a threshold. It gives about 100 of them, the fewest
 * for 1% false alarms, within 10 to 20%. */
double pith_held_out_share(size_t distinct);

/* Both take `config` with its features, shape, window and validation set. */
void pith_table_defaults(pith_config *config, pith_row_counts training);
/* `may_keep_best` says that the user has left the epochs and the hold-out to the defaults. */
pith_status pith_image_defaults(pith_config *config, const pith_data *images,
                                pith_row_counts training, bool may_keep_best, pith_error *error);

/* For an autoregressive decoder: the model and the run for black and white images; and, for any
 * data, the objective of a run of so many epochs. */
void pith_autoregressive_ink(pith_config *config);
void pith_keep_code_in_use(pith_config *config, const pith_config *asked, uint32_t epochs);

/* After pith_table_defaults: the centres and the imputer, which need the whole table at the start.
 * `asked` has the user's choices. */
void pith_whole_table_defaults(pith_config *config, const pith_config *asked,
                               pith_row_counts training);

#endif
