/* Tells a file's format by its first bytes. */
#ifndef PITH_IO_FORMAT_H
#define PITH_IO_FORMAT_H

#include "io/source/source.h"

typedef enum file_format {
    FORMAT_TEXT,
    FORMAT_IDX,
    FORMAT_NPY,
    FORMAT_NPZ,
    FORMAT_PICTURE
} file_format;

/* Refuses a format that pith does not read, by its name. */
pith_status pith_recognise(source *in, file_format *format, pith_error *error);

#endif
