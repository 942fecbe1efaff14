/* What scoring and the threshold share. */
#ifndef PITH_INFER_SCORE_H
#define PITH_INFER_SCORE_H

#include "model/model.h"

/* Sets each feature's usual cost from the reader's rows. `scratch` is [pith_round_rows][features].
 */
pith_status pith_set_usual_costs(pith_model *model, const pith_reader *reader, float *scratch,
                                 pith_error *error);

/* pith_score, through a reader. */
pith_status pith_score_rows(pith_model *model, const pith_reader *reader, float *scores,
                            float *excess, pith_error *error);

/* pith_calibrate, on rows from `source`. */
pith_status pith_calibrate_on(pith_model *model, const pith_data *data,
                              pith_calibration_source source, double false_alarms,
                              pith_error *error);

#endif
