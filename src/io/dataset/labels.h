/* A reader gathers its labels as text. The schema numbers them once it exists. */
#ifndef PITH_IO_LABELS_H
#define PITH_IO_LABELS_H

#include "io/dataset/request.h"

/* Takes the labels from carried column `column`, unless a file of labels is to follow. */
pith_status pith_labels_from_column(dataset *set, const read_request *request, size_t column,
                                    pith_error *error);
/* Takes them from `array`, which must have one value for each row. */
pith_status pith_labels_from_array(dataset *set, const dataset *array, pith_error *error);

/* Turns the text into set->labels, and adds to the schema's classes. */
pith_status pith_number_labels(dataset *set, const read_request *request, pith_error *error);

#endif
