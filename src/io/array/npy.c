/* The header of a NumPy file: the magic, a version, a length, then a Python dictionary such as
 * {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }. */
#include "io/array/array.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { VERSION_AT = 6, LENGTH_AT = 8, LONGEST_HEADER = 1 << 16 };

#define DAMAGED(error) PITH_FAIL(error, PITH_BAD_FILE, "the NumPy header is damaged or cut off")

bool pith_is_npy(const source *in) { return SOURCE_STARTS(in, "\x93NUMPY"); }

/* The text of the value of `key`, or "". */
static const char *value_of(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static pith_status parse_type(const char *text, array_header *header, pith_error *error)
{
    if (*text == '[')
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the array has named fields; save a plain array of numbers, or a CSV");
    if (strlen(text) < 4 || !strchr("'\"", text[0]) || !strchr("<>|=", text[1]))
        return DAMAGED(error);
    header->big_endian = text[1] == '>';
    header->kind = text[2] == 'b' ? 'u' : text[2];
    unsigned long size = strtoul(text + 3, NULL, 10);
    bool usual = size == 2 || size == 4 || size == 8;
    bool readable = header->kind == 'f'
                        ? usual || (size == sizeof(long double) && !header->big_endian)
                        : strchr("iu", header->kind) && (usual || size == 1);
    if (!readable)
        return PITH_FAIL(error, PITH_BAD_FILE, "the array holds %s (%.*s), not real numbers",
                         text[2] == 'O'   ? "Python objects"
                         : text[2] == 'c' ? "complex numbers"
                                          : "another type",
                         (int)min_size(strcspn(text + 1, "'\""), 16), text + 1);
    header->size = (unsigned)size;
    return PITH_OK;
}

static pith_status parse_shape(const char *text, array_header *header, pith_error *error)
{
    if (*text++ != '(')
        return DAMAGED(error);
    for (;;) {
        text += strspn(text, " ,L"); /* Python 2 wrote 3L */
        if (!isdigit((unsigned char)*text))
            break;
        if (header->rank == MAX_RANK)
            return PITH_FAIL(error, PITH_BAD_FILE, "the array has more than %d dimensions",
                             MAX_RANK);
        char *end;
        header->dims[header->rank++] = strtoull(text, &end, 10);
        text = end;
    }
    if (*text != ')')
        return DAMAGED(error);
    if (!header->rank)
        header->dims[header->rank++] = 1;
    return PITH_OK;
}

static pith_status parse_dictionary(const char *text, array_header *header, pith_error *error)
{
    PITH_TRY(parse_type(value_of(text, "descr"), header, error));
    const char *order = value_of(text, "fortran_order");
    header->column_major = strncmp(order, "True", 4) == 0;
    if (!header->column_major && strncmp(order, "False", 5) != 0)
        return DAMAGED(error);
    return parse_shape(value_of(text, "shape"), header, error);
}

pith_status pith_read_npy(source *in, const read_request *request, dataset *set, pith_error *error)
{
    PITH_TRY(pith_source_need(in, LENGTH_AT + 4, error));
    if (source_left(in) < LENGTH_AT + 4)
        return DAMAGED(error);
    int version = (uint8_t)source_text(in)[VERSION_AT];
    if (version < 1 || version > 3)
        return PITH_FAIL(error, PITH_BAD_FILE, "NumPy format %d is not known", version);
    unsigned length_bytes = version == 1 ? 2 : 4;
    uint64_t length = read_unsigned(source_text(in) + LENGTH_AT, length_bytes, false);
    if (length > LONGEST_HEADER)
        return DAMAGED(error);
    array_header header = {.header_bytes = LENGTH_AT + length_bytes + (size_t)length};
    PITH_TRY(pith_source_need(in, header.header_bytes, error));
    if (source_left(in) < header.header_bytes)
        return DAMAGED(error);

    char *text = strndup(source_text(in) + LENGTH_AT + length_bytes, (size_t)length);
    pith_status status = text ? parse_dictionary(text, &header, error) : OUT_OF_MEMORY(error);
    free(text);
    return status == PITH_OK ? pith_read_array(in, header, request, set, error) : status;
}
