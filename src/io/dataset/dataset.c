#include "io/dataset/dataset.h"
#include "io/table/cell.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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
    if (set->mapping)
        munmap(set->mapping, set->mapping_bytes);
    set->mapping = NULL;
}

void pith_dataset_adopt(dataset *set, buffer values, pith_type type)
{
    release_values(set);
    set->storage = values;
    set->values = values.bytes;
    set->type = type;
}

pith_status pith_dataset_publish(dataset *set, uint32_t window, pith_error *error)
{
    if (set->storage.failed || set->labels.failed || set->lines.failed || set->text.failed ||
        set->text_starts.failed || set->columns.failed || set->classes.failed ||
        set->carried.failed || set->notices.failed || set->header.failed ||
        set->label_column.failed)
        return OUT_OF_MEMORY(error);
    const int32_t *labels = set->labels.bytes;
    set->view = (pith_dataset){
        .data = {.values = set->values,
                 .type = set->type,
                 .rows = set->rows < window ? 0 : set->rows - window + 1,
                 .features = set->width * window,
                 .stride = set->width,
                 .packed = set->packed,
                 .labels = set->labels.size ? labels + set->lead : NULL},
        .shape = set->shape,
        .window = window,
        .columns = list_view(&set->columns),
        .classes = list_view(&set->classes),
        .carried = list_view(&set->carried),
        .notices = list_view(&set->notices),
    };
    return PITH_OK;
}

void pith_dataset_clear(dataset *set)
{
    release_values(set);
    buffer *buffers[] = {&set->labels, &set->lines, &set->text_starts, &set->text};
    for (size_t i = 0; i < sizeof buffers / sizeof(void *); i++)
        pith_buffer_free(buffers[i]);
    name_list *lists[] = {&set->columns, &set->classes, &set->carried,
                          &set->notices, &set->header,  &set->label_column};
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++)
        pith_list_free(lists[i]);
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
