#include "schema/codebook.h"

#include "base/error.h"
#include "base/sizes.h"
#include "schema/screen.h"

#include <string.h>

double pith_known_cell(const pith_scales *scales, const pith_data *data, size_t stored_row,
                       size_t feature)
{
    const double value = pith_finite_cell(data, stored_row, feature);
    const float code = scales && scales->robust ? scales->missing_code[feature] : 0;
    return code != 0 && (float)value == code ? NAN : value;
}

/* A wide table's columns share so many. */
static size_t most_levels(const pith_data *data)
{
    enum { IN_ALL = 2000 };
    return min_size(max_size(IN_ALL / data->features, PITH_FEW_LEVELS), PITH_MOST_LEVELS);
}

static size_t category_slots(const pith_data *data, size_t feature)
{
    return pith_is_category(data, feature) ? data->schema->categories[feature].count + 1 : 0;
}

static pith_status code_numbers(pith_cells cells, size_t room, pith_coding *c, double *levels,
                                pith_error *error)
{
    const pith_schema *schema = cells.data->schema;
    const pith_column_type asked = c->type =
        schema && schema->types ? schema->types[cells.feature] : PITH_COLUMN_AUTO;
    pith_find_levels(cells, min_size(room, most_levels(cells.data)), c, levels);
    const char *misfit = pith_describe_numbers(cells, c, levels);
    if (misfit)
        return PITH_FAIL(error, PITH_BAD_DATA, "%s is given the type %s, but has %s",
                         pith_name_column(cells.data, cells.feature).text,
                         pith_column_type_name(asked), misfit);
    return PITH_OK;
}

pith_status pith_size_codebook(pith_config *config, const pith_data *data, pith_error *error)
{
    config->categories = config->category_columns = config->levels = 0;
    for (size_t j = 0; j < data->features; j++) {
        pith_coding c = {0};
        double levels[PITH_MOST_LEVELS];
        if (config->imputer_width && !pith_is_category(data, j))
            PITH_TRY(code_numbers((pith_cells){data, NULL, j}, SIZE_MAX, &c, levels, error));
        config->levels += c.count;
        config->categories += (uint32_t)category_slots(data, j);
        config->category_columns += pith_is_category(data, j);
    }
    return PITH_OK;
}

pith_status pith_fill_codebook(pith_codebook *book, const pith_config *config,
                               const pith_scales *scales, const pith_data *data, pith_error *error)
{
    pith_config found = {0};
    PITH_TRY(pith_size_codebook(&found, data, error));
    if (found.categories != config->categories ||
        found.category_columns != config->category_columns)
        return PITH_FAIL(
            error, PITH_INVALID,
            "the data has %u columns of categories in %u units, and the settings have %u in %u; "
            "take them from pith_config_for_data, or read the data with numbers_only",
            (unsigned)found.category_columns, (unsigned)found.categories,
            (unsigned)config->category_columns, (unsigned)config->categories);
    uint32_t categories = 0, levels = 0, numbers = 0;
    for (size_t j = 0; book->columns && j < data->features; j++) {
        pith_coding c = {.first = categories, .count = (uint32_t)category_slots(data, j)};
        categories += c.count;
        if (c.count) {
            c.has_words = c.discrete = true;
            c.type = c.count == 3 ? PITH_COLUMN_YES_NO : PITH_COLUMN_CATEGORY;
        } else {
            double own[PITH_MOST_LEVELS];
            c = (pith_coding){.first = levels, .number = numbers++};
            PITH_TRY(code_numbers((pith_cells){data, scales, j}, config->levels - levels, &c, own,
                                  error));
            for (size_t i = 0; i < c.count; i++)
                book->levels[levels++] = own[i];
        }
        book->columns[j] = c;
    }
    return PITH_OK;
}

void pith_widen_codebook(pith_codebook *book, const pith_scales *scales, const pith_data *data)
{
    for (size_t j = 0; book->columns && data->rows >= PITH_FEWEST_SCREENED && j < data->features;
         j++) {
        pith_coding *c = &book->columns[j];
        double outside = 0;
        for (size_t row = 0; !c->has_words && row < data->rows; row++) {
            const double value = pith_known_cell(scales, data, pith_stored_row(data, row), j);
            outside += (value < c->low || value > c->high) && pith_level_slot(book, c, value) < 0;
        }
        if (outside <= 2 * ceil(PITH_OUTLIER_SHARE * (double)data->rows))
            continue;
        pith_coding now = {0};
        pith_describe_numbers((pith_cells){data, scales, j}, &now, NULL);
        c->high = c->low > c->high ? now.high : fmax(c->high, now.high);
        c->low = c->discrete ? now.low : fmin(c->low, now.low);
        c->decimals = c->decimals > now.decimals ? c->decimals : now.decimals;
        c->discrete = false;
    }
}
