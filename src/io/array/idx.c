/* The header of an IDX file: two zeros, the type, the rank, then a big-endian 32-bit size for each
 * dimension. */
#include "io/array/array.h"

static const struct {
    uint8_t code;
    char kind;
    unsigned size;
} types[] = {{0x08, 'u', 1}, {0x09, 'i', 1}, {0x0B, 'i', 2},
             {0x0C, 'i', 4}, {0x0D, 'f', 4}, {0x0E, 'f', 8}};

pith_status pith_read_idx(source *in, const read_request *request, dataset *set, pith_error *error)
{
    array_header header = {.big_endian = true, .ends_file = true};
    PITH_TRY(pith_source_need(in, 4 + 4 * MAX_RANK, error));
    const uint8_t *bytes = (const uint8_t *)source_text(in);
    for (size_t i = 0; i < COUNT_OF(types) && source_left(in) >= 4; i++) {
        if (bytes[2] == types[i].code) {
            header.kind = types[i].kind;
            header.size = types[i].size;
            header.rank = bytes[3];
        }
    }
    if (!header.rank || header.rank > MAX_RANK)
        return PITH_FAIL(error, PITH_BAD_FILE, "it is not CSV, NumPy, IDX, PNG or JPEG data");
    header.header_bytes = 4 + 4 * (size_t)header.rank;
    if (source_left(in) < header.header_bytes)
        return PITH_FAIL(error, PITH_BAD_FILE, "the IDX header is cut off");
    for (size_t i = 0; i < header.rank; i++)
        header.dims[i] = read_unsigned(bytes + 4 + 4 * i, 4, true);
    return pith_read_array(in, header, request, set, error);
}
