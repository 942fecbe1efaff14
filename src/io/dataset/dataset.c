#include "io/dataset/dataset.h"
#include "io/text/cell.h"

#include <stdlib.h>
#include <string.h>

pith_status pith_prefix_error(pith_status status, const char *name, pith_error *error)
{
    enum { LONGEST_NAME = 200 }; /* leaves room for the cause */
    if (status != PITH_OK && error) {
        pith_error cause = *error;
        size_t length = strlen(name), cut = length > LONGEST_NAME ? length - LONGEST_NAME : 0;
        pith_describe(error, "%s%s: %s", cut ? "..." : "", name + cut, cause.message);
    }
    return status;
}

void pith_dataset_carry(dataset *set, const char *text, size_t size, bool quoted)
{
    pith_buffer_add(&set->text_starts, &set->text.size, sizeof(size_t));
    char *out = pith_buffer_room(&set->text, size + 1);
    if (out)
        set->text.size += pith_copy_text(out, text, size, quoted) + 1;
}

static void release_values(dataset *set)
{
    pith_buffer_free(&set->storage);
    if (set->mapping.bytes)
        pith_unmap_file(set->mapping);
    set->mapping = (pith_mapping){0};
}

void pith_dataset_adopt(dataset *set, buffer values, pith_type type)
{
    release_values(set);
    set->storage = values;
    set->values = values.bytes;
    set->type = type;
}

/* Adding 2^52 leaves a whole number in the low bits, with no branch on its range. */
static uint64_t low_bits(double value)
{
    uint64_t bits;
    value += 0x1p52;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Returns whether `type` holds the whole row exactly. */
static bool store_row(const double *row, size_t width, pith_type type, void *restrict out)
{
    uint64_t misfits = 0;
    if (type == PITH_F64) {
        memcpy(out, row, width * sizeof *row);
    } else if (type == PITH_F32) {
        for (size_t i = 0; i < width; i++) {
            ((float *)out)[i] = (float)row[i];
            misfits |= (double)(float)row[i] != row[i] && !isnan(row[i]);
        }
    } else if (type == PITH_U16) {
        for (size_t i = 0; i < width; i++)
            misfits |= (((uint16_t *)out)[i] = (uint16_t)low_bits(row[i])) != row[i];
    } else {
        for (size_t i = 0; i < width; i++)
            misfits |= (((uint8_t *)out)[i] = (uint8_t)low_bits(row[i])) != row[i];
    }
    return !misfits;
}

/* In place, from the last value down. */
static void widen(dataset *set)
{
    pith_type from = set->type, to = from == PITH_U8    ? PITH_U16
                                     : from == PITH_U16 ? PITH_F32
                                                        : PITH_F64;
    size_t count = set->rows * set->width;
    if (!pith_buffer_room(&set->storage, set->storage.size))
        return;
    char *bytes = set->storage.bytes;
    for (size_t i = count; i--;) {
        union {
            uint16_t u16;
            float f32;
            double f64;
        } narrow, wide;
        memcpy(&narrow, bytes + i * type_bytes(from), type_bytes(from));
        store_value(&wide, to, 0, load_value(&narrow, from, 0));
        memcpy(bytes + i * type_bytes(to), &wide, type_bytes(to));
    }
    set->storage.size *= 2;
    set->type = to;
}

pith_status pith_dataset_add_row(dataset *set, const double *row, pith_error *error)
{
    for (;; widen(set)) {
        size_t bytes = set->width * type_bytes(set->type);
        void *room = pith_buffer_room(&set->storage, bytes);
        if (set->storage.failed)
            return OUT_OF_MEMORY(error);
        if (store_row(row, set->width, set->type, room) || set->fixed_type) {
            set->storage.size += bytes;
            set->values = set->storage.bytes;
            set->rows++;
            return PITH_OK;
        }
    }
}

pith_status pith_dataset_publish(dataset *set, pith_error *error)
{
    const pith_schema *schema = set->schema;
    uint32_t window = schema->window;
    while (set->schema_notices < schema->notices.count)
        pith_name_add(&set->notices, schema->notices.text[set->schema_notices++]);
    bool numbered = !schema->shape.width && !schema->features.count;
    for (size_t i = set->columns.count; numbered && i < schema->width; i++)
        pith_name_format(&set->columns, "%zu", i + 1);
    if (set->storage.failed || set->labels.failed || set->lines.failed || set->text.failed ||
        set->text_starts.failed || set->columns.failed || set->classes.failed ||
        set->carried.failed || set->notices.failed || set->file.rows.failed)
        return OUT_OF_MEMORY(error);
    const int32_t *labels = set->labels.bytes;
    const uint64_t *lines = set->lines.bytes;
    set->view = (pith_dataset){
        .data = {.values = set->values,
                 .type = set->type,
                 .rows = set->rows < window ? 0 : set->rows - window + 1,
                 .features = schema->width * window,
                 .stride = schema->width,
                 .labels = set->labels.size ? labels + set->lead : NULL,
                 .schema = schema,
                 .lines = set->lines.size ? lines + set->lead : NULL,
                 .packed = set->packed},
        .shape = schema->shape,
        .window = window,
        .columns = set->columns.count ? names_of(&set->columns) : schema->features,
        .classes = set->classes.count ? names_of(&set->classes) : schema->classes,
        .carried = names_of(&set->carried),
        .notices = names_of(&set->notices),
    };
    return PITH_OK;
}

void pith_dataset_clear(dataset *set)
{
    release_values(set);
    buffer *buffers[] = {&set->label_text, &set->labels,    &set->lines,       &set->text_starts,
                         &set->text,       &set->file.text, &set->file.header, &set->file.rows};
    for (size_t i = 0; i < sizeof buffers / sizeof(void *); i++)
        pith_buffer_free(buffers[i]);
    name_set *lists[] = {&set->columns, &set->classes, &set->carried, &set->notices};
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++)
        pith_name_free(lists[i]);
    pith_schema_destroy(set->schema);
    *set = (dataset){0};
}

void pith_dataset_close(pith_dataset *view)
{
    if (view)
        pith_dataset_clear((dataset *)view);
    free(view);
}

const char *pith_dataset_text(const pith_dataset *view, size_t row, size_t column)
{
    const dataset *set = dataset_of(view);
    if (row >= view->data.rows || column >= set->carried.count)
        return "";
    const size_t *starts = set->text_starts.bytes;
    return (const char *)set->text.bytes + starts[(set->lead + row) * set->carried.count + column];
}

uint64_t pith_dataset_line(const pith_dataset *view, size_t row)
{
    const dataset *set = dataset_of(view);
    const uint64_t *lines = set->lines.bytes;
    return lines && row < view->data.rows ? lines[set->lead + row] : set->lead + row + 1;
}

pith_status pith_dataset_deliver(pith_status status, dataset *set, pith_dataset **view)
{
    *view = status == PITH_OK ? &set->view : NULL;
    if (status != PITH_OK)
        pith_dataset_close((pith_dataset *)set);
    return status;
}
