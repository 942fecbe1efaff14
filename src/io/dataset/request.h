/* What the options and the model ask of a reader. */
#ifndef PITH_IO_REQUEST_H
#define PITH_IO_REQUEST_H

#include "io/dataset/dataset.h"

#include <string.h>
#include <strings.h>

/* The options, completed from the model. */
typedef struct read_request {
    pith_read_options options;
    size_t limit;             /* never 0 */
    const pith_schema *model; /* to match, or NULL */
    size_t width;             /* of a row that fits the model, or 0 */
    uint32_t classes;         /* of a conditional model, or 0 */
    bool wants_pixels;        /* rows are images even if the file does not say so */
    name_set names;           /* those that the model would find in a header */
    name_set missing;         /* words for a missing cell: the user's and the model's */
} read_request;

/* Free the request even if this fails. */
pith_status pith_request_init(read_request *request, const pith_read_options *given,
                              pith_error *error);
void pith_request_free(read_request *request);
/* The request as the core takes it. The reader adds what it found. */
pith_source pith_request_source(const read_request *request);

static inline bool pith_is_declared_missing(const read_request *request, const char *text,
                                            size_t size)
{
    for (size_t i = 0; i < request->missing.count; i++)
        if (strlen(request->missing.text[i]) == size &&
            strncasecmp(request->missing.text[i], text, size) == 0)
            return true;
    return false;
}

#endif
