/* Says which cells and rows training leaves out. */
#include "base/error.h"
#include "os/locale.h"
#include "train/train.h"

enum { MOST_COLUMNS_NAMED = 5 };

typedef struct notice {
    char text[400];
} notice;

static notice describe_outliers(const pith_data *data, pith_outlier_counts outliers, size_t feature)
{
    const size_t row = (size_t)outliers.first_row[feature];
    char others[64] = "";
    if (outliers.count[feature] > 1)
        snprintf(others, sizeof others, ", with %.0f more like it", outliers.count[feature] - 1);
    notice made;
    pith_locale *locale = pith_enter_c_locale();
    snprintf(made.text, sizeof made.text,
             "%s is %.10g, far from the column's other values: it is left out of training%s",
             pith_name_cell(data, row, feature).text,
             pith_value_at(pith_row_address(data, row), data->type, feature), others);
    pith_restore_locale(locale);
    return made;
}

static notice describe_code(const pith_data *data, size_t feature, float code)
{
    notice made;
    pith_locale *locale = pith_enter_c_locale();
    snprintf(made.text, sizeof made.text,
             "%s often holds %.7g, far from its other values: that is taken for a missing cell",
             pith_name_column(data, feature).text, (double)code);
    pith_restore_locale(locale);
    return made;
}

/* Fills notices[MOST_COLUMNS_NAMED], and returns how many there are to give, which may be more. */
static size_t describe_columns(pith_model *model, const pith_reader *reader, notice *notices)
{
    const pith_data *data = &reader->data;
    const pith_outlier_counts outliers = pith_count_outliers(model, reader);
    const size_t columns = data->features / model->weights->config.window;
    size_t count = 0;
    for (size_t column = 0; model->weights->scales.robust && column < columns; column++) {
        size_t feature = column; /* the first step of a window that has an outlier, or the last */
        while (feature + columns < data->features && outliers.count[feature] == 0)
            feature += columns;
        const float code = model->weights->scales.missing_code[feature];
        if (code != 0 && count++ < MOST_COLUMNS_NAMED)
            notices[count - 1] = describe_code(data, feature, code);
        if (outliers.count[feature] > 0 && count++ < MOST_COLUMNS_NAMED)
            notices[count - 1] = describe_outliers(data, outliers, feature);
    }
    return count;
}

pith_status pith_report_screening(pith_model *model, const pith_reader *reader,
                                  const pith_row_split *split, pith_say_fn say, void *context,
                                  pith_error *error)
{
    notice notices[MOST_COLUMNS_NAMED], last;
    const size_t count = describe_columns(model, reader, notices);
    for (size_t i = 0; i < min_size(count, MOST_COLUMNS_NAMED); i++)
        PITH_TRY(say(context, notices[i].text, error));
    if (count > MOST_COLUMNS_NAMED) {
        snprintf(last.text, sizeof last.text, "such cells are left out of %zu more column%s",
                 count - MOST_COLUMNS_NAMED, count - MOST_COLUMNS_NAMED == 1 ? "" : "s");
        PITH_TRY(say(context, last.text, error));
    }
    if (!split->anomalies)
        return PITH_OK;
    snprintf(last.text, sizeof last.text,
             "%zu %s left out of training; to train on every row, ignore the labels",
             split->anomalies,
             split->anomalies == 1 ? "row is labelled as an anomaly, and"
                                   : "rows are labelled as anomalies, and");
    return say(context, last.text, error);
}
