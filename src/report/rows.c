/* A table's rows beside their reconstructions. */
#include "report/chart.h"
#include "report/html.h"

#include <float.h>
#include <math.h>

enum { WORST_ROWS = 10, NAMED_CELLS = 2, PROFILES = 4, PROFILE_POINTS = 1024 };

typedef struct row_pair {
    report_page *page;
    pith_data row;
    float *original, *rebuilt; /* [features], scaled as the model sees them */
    float *unscaled;           /* [features]: the reconstruction in the data's units */
} row_pair;

static pith_status start_pair(report_page *page, row_pair *pair)
{
    *pair = (row_pair){.page = page};
    pair->original = pool_take(&page->pool, page->sample.features, sizeof *pair->original);
    pair->rebuilt = pool_take(&page->pool, page->sample.features, sizeof *pair->rebuilt);
    pair->unscaled = pool_take(&page->pool, page->sample.features, sizeof *pair->unscaled);
    return page_check(page);
}

static pith_status load_pair(row_pair *pair, size_t row)
{
    const report_page *page = pair->page;
    pair->row = page_rows(page, row, 1);
    PITH_TRY(pith_reconstruct(page->model, &pair->row, pair->unscaled, page->error));
    return pith_reconstruct_scaled(page->model, &pair->row, pair->original, pair->rebuilt,
                                   page->error);
}

/* A float loses the last digits of a large value, which the scaled miss still has. That miss is no
 * guide where scaling is not linear, as for a constant column, and then the two disagree. */
static double rebuilt_cell(const row_pair *pair, size_t feature, double original)
{
    const float *offset, *factor;
    pith_get_scaling(pair->page->model, &offset, &factor);
    double rounded = pair->unscaled[feature];
    double exact =
        original + ((double)pair->rebuilt[feature] - pair->original[feature]) / factor[feature];
    return fabs(exact - rounded) <= FLT_EPSILON * fabs(rounded) ? exact : rounded;
}

/* `misses` is [features]. */
static void name_worst_cells(const row_pair *pair, float *misses)
{
    const report_page *page = pair->page;
    size_t features = page->sample.features;
    for (size_t i = 0; i < features; i++)
        misses[i] = fabsf(pair->original[i] - pair->rebuilt[i]);
    pith_contribution top[NAMED_CELLS];
    size_t count = pith_top_features(misses, features, 1, NAMED_CELLS, top);
    for (size_t i = 0; i < count; i++) {
        size_t feature = top[i].column, steps_back = (features - 1 - feature) / page->columns;
        double original = pith_page_cell(&pair->row, 0, feature);
        double rebuilt = rebuilt_cell(pair, feature, original);
        fputs("<div>", page->out);
        pith_html_column(page, feature % page->columns);
        if (steps_back)
            fprintf(page->out, "[-%zu]", steps_back);
        fprintf(page->out, " is <b>%s</b> <small>rebuilt as %s</small></div>",
                pith_html_beside(original, rebuilt).text, pith_html_beside(rebuilt, original).text);
    }
}

pith_status pith_page_worst_rows(report_page *page)
{
    FILE *out = page->out;
    float *misses = pool_take(&page->pool, page->sample.features, sizeof *misses);
    row_pair pair;
    PITH_TRY(start_pair(page, &pair));
    pith_html_card(out, "The worst rows");
    fprintf(out, "<table><tr><th>Row</th>%s<th>Largest misses</th></tr>\n",
            page->sample.labels ? "<th>Label</th>" : "");
    for (size_t i = 0; i < min_size(page->sample.rows, WORST_ROWS); i++) {
        size_t row = page->row_errors[i].index;
        PITH_TRY(load_pair(&pair, row));
        fprintf(out, "<tr><td class=\"figure\">%zu</td><td>", page->sample.select[row]);
        if (page->sample.labels) {
            pith_html_label(page, page_label(page, row));
            fputs("</td><td>", out);
        }
        name_worst_cells(&pair, misses);
        fputs("</td></tr>\n", out);
    }
    fputs("</table>", out);
    pith_html_card_end(out, "The largest squared errors%s. Rows count from 0.",
                       page->sample.rows < page->evaluation.rows ? " in the sample" : "");
    return PITH_OK;
}

/* The value at `place` along a profile, in the model's units: a window runs column by column. */
static double profile_value(const row_pair *pair, const float *values, size_t place)
{
    size_t columns = pair->page->columns, window = pair->page->sample.features / columns;
    return values[place % window * columns + place / window];
}

static void draw_profile(const row_pair *pair)
{
    size_t features = pair->page->sample.features, window = features / pair->page->columns;
    size_t count = min_size(features, PROFILE_POINTS);
    const float *const sides[2] = {pair->original, pair->rebuilt};
    chart c = {pair->page->out, {0, (double)count - 1, TICKS_NONE}, {0, 0, TICKS_NONE}};
    for (size_t i = 0; i < 2 * count; i++)
        pith_axis_include(&c.y, profile_value(pair, sides[i % 2], i / 2));
    pith_axis_pad(&c.x, 0.01);
    pith_axis_pad(&c.y, 0.06);
    pith_chart_open(&c, "low", "A row and its reconstruction");
    for (size_t side = 0; side < 2; side++) {
        pith_path_open(&c, side ? "second thin" : "first");
        bool joined = false;
        for (size_t place = 0; place < count; place++) {
            double value = profile_value(pair, sides[side], place);
            if (isfinite(value))
                pith_path_point(&c, (double)place, value,
                                joined && (window == 1 || place % window));
            joined = isfinite(value);
        }
        pith_path_close(&c);
    }
    pith_chart_close(&c);
}

pith_status pith_page_profiles(report_page *page)
{
    FILE *out = page->out;
    row_pair pair;
    PITH_TRY(start_pair(page, &pair));
    pith_html_card(out, "Rows beside their reconstructions");
    fputs("<div class=\"legend\">", out);
    pith_html_key(out, "first", "original");
    pith_html_key(out, "second", "reconstruction");
    fputs("</div><div class=\"tiles wide\">", out);
    size_t count = min_size(page->sample.rows, PROFILES);
    for (size_t i = 0; i < 2 * count; i++) {
        size_t row = i < count ? page_spread(page, i, count) : page->row_errors[i - count].index;
        PITH_TRY(load_pair(&pair, row));
        fprintf(out, "<div>Row %zu%s", page->sample.select[row],
                i < count ? "" : ", among the worst");
        draw_profile(&pair);
        fputs("</div>\n", out);
    }
    fputs("</div>", out);
    pith_html_card_end(out, "%s, scaled as the model sees them.",
                       page->config->window > 1
                           ? "Each column's course over the window, one column after another"
                           : "The columns from left to right");
    return PITH_OK;
}
