/* From a path or a source to a finished dataset. */
#ifndef PITH_IO_OPEN_H
#define PITH_IO_OPEN_H

#include "io/dataset/request.h"
#include "io/format.h"

/* Reads a recognised source to a finished dataset. */
pith_status pith_read_source(source *in, file_format format, const read_request *request,
                             dataset *set, pith_error *error);
/* The same for a folder. Its messages name the file. */
pith_status pith_read_folder(const char *path, const read_request *request, dataset *set,
                             pith_error *error);
/* How messages name `path`. */
const char *pith_display_name(const char *path);

#endif
