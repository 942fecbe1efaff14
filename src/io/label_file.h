#ifndef PITH_IO_LABEL_FILE_H
#define PITH_IO_LABEL_FILE_H

#include "io/dataset/request.h"

/* Gives each row of `set`, which has its schema, the label that the file holds for it. */
pith_status pith_labels_from_file(dataset *set, const read_request *request, const char *path,
                                  pith_error *error);

#endif
