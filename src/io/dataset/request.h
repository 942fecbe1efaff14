/* What the options and the model ask of a reader. */
#ifndef PITH_IO_REQUEST_H
#define PITH_IO_REQUEST_H

#include "io/dataset/dataset.h"

/* The options, completed from the model. */
typedef struct read_request {
    pith_read_options options;
    size_t limit;      /* never 0 */
    dataset *model;    /* what the model remembers, or NULL */
    size_t width;      /* of a row that fits the model, or 0 */
    uint32_t classes;  /* of a conditional model, or 0 */
    bool wants_pixels; /* rows are images even if the file does not say so */
} read_request;

/* Free the request even if this fails. */
pith_status pith_request_init(read_request *request, const pith_read_options *given,
                              pith_error *error);
void pith_request_free(read_request *request);
/* Gives rows the shape, size and type asked for, and refuses those that do not fit the model. */
pith_status pith_request_apply(const read_request *request, dataset *set, pith_error *error);

#endif
