/* The writers of each format. They return false, with errno set, if they could not write all. */
#ifndef PITH_IO_WRITE_H
#define PITH_IO_WRITE_H

#include "io/dataset/dataset.h"

bool pith_write_csv(FILE *file, const pith_output *output);
bool pith_write_png(FILE *file, const pith_output *output);

/* Refuses a grid that no viewer would open. */
pith_status pith_check_grid(const pith_output *output, pith_error *error);

#endif
