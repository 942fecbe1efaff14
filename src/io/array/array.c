/* Makes rows of an array: in place where the core reads its type and order, else converted. */
#include "io/array/array.h"

#include "io/image/picture.h"
#include "os/input.h"
#include "os/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are mapped as little-endian");

/* Smaller files are copied, which keeps them safe from a program that rewrites them. */
enum { SMALLEST_MAPPED = 1 << 20 };

/* The order in which a dataset wants the values. */
typedef struct walk {
    unsigned rank;
    size_t dims[MAX_RANK], strides[MAX_RANK]; /* strides count values */
    bool in_order;
} walk;

static double from_half(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(fraction + 1024, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double value_at(const array_header *header, const void *values, size_t index)
{
    const char *bytes = (const char *)values + index * header->size;
    if (header->size > 8) {
        long double wide;
        memcpy(&wide, bytes, sizeof wide);
        return (double)wide;
    }
    union {
        uint64_t bits;
        int64_t integer;
        double f64;
        float f32;
    } value = {read_unsigned(bytes, header->size, header->big_endian)};
    if (header->kind == 'u')
        return (double)value.bits;
    if (header->kind == 'f')
        return header->size == 2   ? from_half(value.bits)
               : header->size == 4 ? value.f32
                                   : value.f64;
    if (header->size < 8 && bytes[header->big_endian ? 0 : header->size - 1] & 0x80)
        value.bits |= UINT64_MAX << 8 * header->size;
    return (double)value.integer;
}

/* Sets the rows and their width. */
static pith_status measure(const array_header *header, const read_request *request, dataset *set,
                           pith_error *error)
{
    if (header->dims[0] > PITH_MAX_ROWS)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the header promises %" PRIu64 " rows; the limit is %zu", header->dims[0],
                         PITH_MAX_ROWS);
    set->width = 1;
    for (unsigned i = 1; i < header->rank; i++)
        set->width = header->dims[i] > PITH_MAX_WIDTH
                         ? SIZE_MAX
                         : mul_sizes(set->width, (size_t)header->dims[i]);
    if (set->width > PITH_MAX_WIDTH)
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "the header promises rows longer than the limit of %u values",
                         PITH_MAX_WIDTH);
    if (!set->width || !header->dims[0])
        return PITH_FAIL(error, PITH_BAD_FILE, "it holds no %s", set->width ? "rows" : "columns");
    set->rows = min_size((size_t)header->dims[0], request->limit);
    set->cut = set->rows < header->dims[0];
    return PITH_OK;
}

/* Also sets the shape of images: [rows][height][width], with channels last or, as PyTorch has them,
 * first. */
static walk plan_walk(const array_header *header, dataset *set)
{
    walk w = {.rank = header->rank, .in_order = !header->column_major || header->rank == 1};
    size_t stride = 1;
    for (unsigned n = 0; n < w.rank; n++) {
        unsigned i = header->column_major ? n : w.rank - 1 - n;
        w.dims[i] = (size_t)header->dims[i];
        w.strides[i] = stride;
        stride *= w.dims[i];
    }
    if (w.rank == 4 && w.dims[1] <= MAX_CHANNELS && w.dims[3] > MAX_CHANNELS) {
        walk first = w;
        for (unsigned i = 1; i < 4; i++) {
            w.dims[i] = first.dims[i % 3 + 1];
            w.strides[i] = first.strides[i % 3 + 1];
        }
        w.in_order &= w.dims[3] == 1;
    }
    if (w.rank == 3 || (w.rank == 4 && w.dims[3] <= MAX_CHANNELS))
        set->shape = (pith_shape){(uint32_t)w.dims[2], (uint32_t)w.dims[1],
                                  w.rank == 4 ? (uint32_t)w.dims[3] : 1};
    return w;
}

static pith_status wrong_length(const array_header *header, const dataset *set, uint64_t held,
                                pith_error *error)
{
    uint64_t rows = held / ((uint64_t)set->width * header->size);
    if (rows >= header->dims[0])
        return PITH_FAIL(error, PITH_BAD_FILE,
                         "it holds more than the %" PRIu64 " rows that its header promises",
                         header->dims[0]);
    return PITH_FAIL(error, PITH_BAD_FILE,
                     "it is cut off: the header promises %" PRIu64 " rows, but it holds %" PRIu64,
                     header->dims[0], rows);
}

static pith_status map_values(const source *in, size_t start, size_t bytes, dataset *set,
                              pith_error *error)
{
    set->mapping = pith_map_input(in->fd, start + bytes);
    if (!set->mapping.bytes)
        return PITH_FAIL(error, errno == ENOMEM ? PITH_NO_MEMORY : PITH_IO, "cannot map it: %s",
                         strerror(errno));
    set->values = (const char *)set->mapping.bytes + start;
    return PITH_OK;
}

/* Points set->values at the file's own bytes. */
static pith_status fetch(source *in, const array_header *header, dataset *set, pith_error *error)
{
    uint64_t row_bytes = (uint64_t)set->width * header->size, all = header->dims[0] * row_bytes;
    uint64_t needed = header->column_major ? all : set->rows * row_bytes;
    if (in->plain_bytes >= (int64_t)header->header_bytes) {
        uint64_t held = (uint64_t)in->plain_bytes - header->header_bytes;
        if (held < all || (held > all && header->ends_file))
            return wrong_length(header, set, held, error);
    }
    if (needed > PTRDIFF_MAX - header->header_bytes)
        return PITH_FAIL(error, PITH_NO_MEMORY,
                         "its %" PRIu64 " bytes are more than this machine can address", needed);
    if (in->plain_bytes >= SMALLEST_MAPPED && header->header_bytes % header->size == 0)
        return map_values(in, header->header_bytes, (size_t)needed, set, error);

    /* Unless the file itself confirms the size, memory grows as the values come. */
    if (pith_source_unpacks_to(in, header->header_bytes + all)) {
        set->storage.bytes = pith_allocate_large((size_t)needed);
        set->storage.capacity = set->storage.bytes ? (size_t)needed : 0;
    }
    in->at += header->header_bytes;
    PITH_TRY(pith_source_take(in, (size_t)needed, &set->storage, error));
    set->values = set->storage.bytes;
    if (set->storage.size < needed)
        return wrong_length(header, set, set->storage.size, error);
    if (needed < all)
        return PITH_OK;
    PITH_TRY(pith_source_need(in, 1, error)); /* reaches gzip's checksum */
    return source_left(in) && header->ends_file ? wrong_length(header, set, all, error) : PITH_OK;
}

/* Whether the core has the file's type. */
static bool own_type(const array_header *header, pith_type *type)
{
    bool real = header->kind == 'f';
    *type =
        real ? (header->size == 8 ? PITH_F64 : PITH_F32) : (header->size == 1 ? PITH_U8 : PITH_U16);
    return header->kind != 'i' && type_bytes(*type) == header->size;
}

/* The narrowest type that holds these integers exactly, or as a last resort doubles. */
static pith_type narrowest_type(const array_header *header, const void *values, size_t count)
{
    double least = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        double value = value_at(header, values, i);
        if ((float)value != value)
            return PITH_F64;
        least = value < least ? value : least;
        most = value > most ? value : most;
    }
    return least < 0 || most > UINT16_MAX ? PITH_F32 : most > UINT8_MAX ? PITH_U16 : PITH_U8;
}

static pith_status convert(const array_header *header, const walk *w, pith_type type, dataset *set,
                           pith_error *error)
{
    size_t count = set->rows * set->width, place[MAX_RANK] = {0}, from = 0;
    buffer out = {0};
    if (!pith_buffer_reserve(&out, mul_sizes(count, type_bytes(type))))
        return OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++) {
        store_value(out.bytes, type, i, value_at(header, set->values, from));
        for (unsigned axis = w->rank; axis--;) {
            from += w->strides[axis];
            if (++place[axis] < w->dims[axis])
                break;
            from -= w->strides[axis] * w->dims[axis];
            place[axis] = 0;
        }
    }
    pith_dataset_adopt(set, out, type);
    return PITH_OK;
}

pith_status pith_read_array(source *in, array_header header, const read_request *request,
                            dataset *set, pith_error *error)
{
    if (request->options.codes && header.rank == 1 && header.dims[0] == request->width) {
        header.dims[header.rank++] = header.dims[0];
        header.dims[0] = 1;
    }
    PITH_TRY(measure(&header, request, set, error));
    PITH_TRY(fetch(in, &header, set, error));
    walk w = plan_walk(&header, set);
    pith_type type;
    bool usable = own_type(&header, &type);
    if (request->options.codes) {
        usable &= type == PITH_F32;
        type = PITH_F32;
    } else if (!usable && header.kind != 'f') {
        size_t fetched_rows = header.column_major ? (size_t)header.dims[0] : set->rows;
        type = narrowest_type(&header, set->values, fetched_rows * set->width);
        set->packed = true;
    } else if (!usable) {
        type = header.size > 2 ? PITH_F64 : PITH_F32;
    }
    set->type = type;
    if (usable && w.in_order && (!header.big_endian || header.size == 1))
        return PITH_OK;
    return convert(&header, &w, type, set, error);
}
