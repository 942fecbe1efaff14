/* The writers of each format. They return false, with errno set, if they could not write all. */
#ifndef PITH_IO_WRITE_H
#define PITH_IO_WRITE_H

#include "io/dataset/dataset.h"

bool pith_write_csv(FILE *file, const pith_output *output);
bool pith_write_filled(FILE *file, const pith_output *output);
bool pith_write_png(FILE *file, const pith_output *output);

/* The cell for one of a column's categories; nothing for any other number. */
void pith_write_category(FILE *file, pith_names categories, double number, char delimiter,
                         bool in_quotes);

enum { LONGEST_EXACT = 32 };

/* With digits that read back as the same double; "" for NaN. Returns `out`. */
char *pith_format_exactly(double value, char out[static LONGEST_EXACT]);

/* Refuses a grid that no viewer would open. */
pith_status pith_check_grid(const pith_output *output, pith_error *error);

#endif
