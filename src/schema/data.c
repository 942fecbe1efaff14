#include "schema/data.h"

#include "base/hash.h"
#include "base/sizes.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void pith_to_floats(const void *from, pith_type type, float *to, size_t count)
{
    switch (type) {
    case PITH_F32:
        memcpy(to, from, count * sizeof *to);
        break;
    case PITH_U8:
        for (size_t i = 0; i < count; i++)
            to[i] = ((const uint8_t *)from)[i];
        break;
    case PITH_U16:
        for (size_t i = 0; i < count; i++)
            to[i] = ((const uint16_t *)from)[i];
        break;
    case PITH_F64:
        for (size_t i = 0; i < count; i++)
            to[i] = (float)((const double *)from)[i];
        break;
    }
}

void pith_data_row(const pith_data *data, size_t row, float *values)
{
    pith_to_floats(pith_row_address(data, pith_stored_row(data, row)), data->type, values,
                   data->features);
}

size_t pith_sampled_row(const pith_data *data, size_t count, size_t index)
{
    /* One row from each stretch, at a scattered place, so that no period in the data is missed. */
    span stretch = even_part(data->rows, count, index);
    uint64_t number = index;
    size_t shift = stretch.count > 1 ? pith_hash(&number, sizeof number, 0) % stretch.count : 0;
    return pith_stored_row(data, stretch.first + shift);
}

pith_mention pith_name_column(const pith_data *data, size_t feature)
{
    const pith_schema *schema = data->schema;
    size_t column = schema ? feature % schema->width : feature;
    pith_mention mention;
    if (schema && schema->has_header && column < schema->features.count)
        snprintf(mention.text, sizeof mention.text, "column '%.100s'",
                 schema->features.text[column]);
    else
        snprintf(mention.text, sizeof mention.text, "column %zu", column + 1);
    return mention;
}

pith_mention pith_name_cell(const pith_data *data, size_t stored_row, size_t feature)
{
    /* The cell's own row of the series. `lines` is indexed by a window's last row. */
    size_t step = data->schema ? feature / data->schema->width : 0;
    size_t lead = data->schema ? data->features / data->schema->width - 1 : 0;
    size_t row = stored_row + step;
    pith_mention column = pith_name_column(data, feature), mention;
    if (data->lines && row >= lead)
        snprintf(mention.text, sizeof mention.text, "line %" PRIu64 ", %.112s",
                 data->lines[row - lead], column.text);
    else
        snprintf(mention.text, sizeof mention.text, "row %zu, %.112s (counted from 1)", row + 1,
                 column.text);
    return mention;
}
