#include "io/dataset/labels.h"

#include "io/text/number.h"

#include <stdlib.h>

pith_status pith_labels_from_column(dataset *set, const read_request *request, size_t column,
                                    pith_error *error)
{
    if (set->text.failed || set->text_starts.failed || set->carried.failed)
        return OUT_OF_MEMORY(error);
    if (request->options.labels)
        return PITH_OK;
    const size_t *starts = set->text_starts.bytes;
    size_t count = min_size(set->text_starts.size / sizeof *starts, set->rows * set->carried.count);
    for (size_t i = column; i < count; i += set->carried.count) {
        const char *text = (const char *)set->text.bytes + starts[i];
        pith_buffer_add(&set->label_text, text, strlen(text) + 1);
    }
    set->carries_labels = true;
    return PITH_OK;
}

pith_status pith_labels_from_array(dataset *set, const dataset *array, pith_error *error)
{
    if (array->width != 1)
        return PITH_FAIL(error, PITH_BAD_FILE, "it has %zu values in a row, not one label",
                         array->width);
    if (array->rows != set->rows)
        return PITH_FAIL(error, PITH_BAD_FILE, "it has %zu labels for %zu rows", array->rows,
                         set->rows);
    for (size_t row = 0; row < set->rows; row++) {
        char text[32] = "";
        double value = load_value(array->values, array->type, row);
        bool exact = fabs(value) <= 0x1p53;
        if (!exact && isfinite(value))
            return PITH_FAIL(
                error, PITH_BAD_FILE,
                "row %zu's label is above 2^53, so it is not held exactly; save the labels as text",
                row + 1);
        if (exact && value == floor(value))
            snprintf(text, sizeof text, "%lld", (long long)value);
        else
            pith_format_number((float)value, text);
        pith_buffer_add(&set->label_text, text, strlen(text) + 1);
    }
    return PITH_OK;
}

pith_status pith_number_labels(dataset *set, const read_request *request, pith_error *error)
{
    buffer texts = {0};
    const char *all = set->label_text.bytes;
    for (size_t at = 0; at < set->label_text.size; at += strlen(all + at) + 1)
        pith_buffer_add(&texts, &(const char *){all + at}, sizeof(char *));
    pith_names labels = {texts.size / sizeof(char *), texts.bytes};
    int32_t *classes =
        labels.count ? pith_buffer_room(&set->labels, labels.count * sizeof *classes) : NULL;
    pith_status status = texts.failed || set->label_text.failed || set->labels.failed
                             ? OUT_OF_MEMORY(error)
                             : PITH_OK;
    if (status == PITH_OK && classes)
        status = pith_schema_number_labels(set->schema, labels, request->classes, classes, error);
    bool used = labels.count <= PITH_MAX_CLASSES; /* too many that differ are all left out */
    for (size_t row = 0; status == PITH_OK && classes && !used && row < labels.count; row++)
        used = classes[row] != PITH_NO_LABEL;
    set->labels.size = status == PITH_OK && used ? labels.count * sizeof *classes : 0;
    pith_buffer_free(&texts);
    pith_buffer_free(&set->label_text);
    return status;
}
