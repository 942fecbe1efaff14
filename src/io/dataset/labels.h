/* Turns labels into class numbers. */
#ifndef PITH_IO_LABELS_H
#define PITH_IO_LABELS_H

#include "io/dataset/request.h"

/* Numbers the labels in carried column `column`, adding to set->classes. */
pith_status pith_labels_from_column(dataset *set, const read_request *request, size_t column,
                                    pith_error *error);
pith_status pith_labels_from_file(dataset *set, const read_request *request, const char *path,
                                  pith_error *error);
/* Numbers the labels in `array`, which has one value a row. */
pith_status pith_labels_from_array(dataset *set, const read_request *request, const dataset *array,
                                   pith_error *error);

#endif
