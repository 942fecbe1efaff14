/* Rows as a picture inside the page. */
#ifndef PITH_REPORT_SHEET_H
#define PITH_REPORT_SHEET_H

#include "report/page.h"

typedef struct sheet {
    float *values; /* [rows][features]; drawing them overwrites them */
    size_t rows, across;
    size_t room;  /* images that would fill the width; 0 for `across` */
    bool decoded; /* the values are in the training data's units, not the examined data's */
    const char *description;
} sheet;

pith_status pith_page_sheet(const report_page *page, sheet s);

#endif
