/* An array of numbers in a binary file, as an IDX or NumPy header describes it. */
#ifndef PITH_IO_ARRAY_H
#define PITH_IO_ARRAY_H

#include "io/dataset/request.h"

enum { MAX_RANK = 8 };

typedef struct array_header {
    char kind;     /* as NumPy has it: 'u', 'i' or 'f' */
    unsigned size; /* bytes in a value */
    bool big_endian;
    bool column_major;
    unsigned rank;
    uint64_t dims[MAX_RANK];
    size_t header_bytes; /* the values start here */
    bool ends_file;      /* bytes after the values mean that the header is wrong */
} array_header;

bool pith_is_npy(const source *in);
bool pith_is_zip(const source *in);

pith_status pith_read_idx(source *in, const read_request *request, dataset *set, pith_error *error);
pith_status pith_read_npy(source *in, const read_request *request, dataset *set, pith_error *error);
/* Also reads the labels, if the archive has them. */
pith_status pith_read_npz(source *in, const read_request *request, dataset *set, pith_error *error);
/* Whether `path` is a NumPy archive with both training rows and test or validation rows. */
bool pith_npz_has_test_split(const char *path);

/* The source stands at the start of the file, with the whole header in its window. */
pith_status pith_read_array(source *in, array_header header, const read_request *request,
                            dataset *set, pith_error *error);

static inline uint64_t read_unsigned(const void *from, unsigned size, bool big_endian)
{
    const uint8_t *bytes = from;
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

#endif
