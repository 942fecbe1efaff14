/* A table's columns: how well each is reconstructed, and how it is generated. */
#include "report/chart.h"
#include "report/html.h"

#include <math.h>

enum { SHOWN_COLUMNS = 36, BINS = 24, DRAWN_ROWS = 4000, DRAWN_VALUES = 1 << 22, LEAST_ROWS = 64 };

static void show_errors(const report_page *page)
{
    FILE *out = page->out;
    const float *offset, *factor;
    pith_get_scaling(page->model, &offset, &factor);
    double largest = sqrt(page->column_errors->value);
    pith_html_card(out, "Error per column");
    fputs("<div class=\"bars\">", out);
    for (size_t i = 0; i < min_size(page->columns, SHOWN_COLUMNS); i++) {
        size_t column = page->column_errors[i].index;
        double error = sqrt(page->column_errors[i].value);
        fputs("<span>", out);
        pith_html_column(page, column);
        fprintf(out, "</span><i style=\"width:%.1f%%\"></i><small>&plusmn;%s</small>\n",
                error > 0 ? 100 * error / largest : 0,
                pith_html_number(error / fabsf(factor[column])).text);
    }
    fputs("</div>", out);
    pith_html_card_end(out, "The root mean square error, in each column's own units.%s%s",
                       page->config->scaling == PITH_SCALE_STANDARD
                           ? " Bars compare it with the column's spread in training."
                           : "",
                       page->columns > SHOWN_COLUMNS ? " Only the worst columns are listed." : "");
}

/* One column of rows[count][features]; of a window, its last position. */
typedef struct column_view {
    const float *values;
    size_t count, stride;
} column_view;

/* The range of all but the outer 2% of the values at each end, with a margin. `scratch` is [count].
 */
static chart_axis usual_range(column_view column, ranked *scratch)
{
    size_t count = 0;
    for (size_t row = 0; row < column.count; row++)
        if (isfinite(column.values[row * column.stride]))
            scratch[count++] = (ranked){column.values[row * column.stride], row};
    pith_page_rank(scratch, count);
    chart_axis axis = pith_axis_empty(TICKS_NONE);
    if (count) {
        pith_axis_include(&axis, scratch[count / 50].value);
        pith_axis_include(&axis, scratch[count - 1 - count / 50].value);
    }
    pith_axis_pad(&axis, 0.25);
    return axis;
}

/* Writes each bin's share of the values, and stretches the chart to hold it. */
static void count_bins(chart *c, column_view column, double *shares)
{
    double present = 0;
    for (size_t row = 0; row < column.count; row++) {
        double value = column.values[row * column.stride];
        double bin = BINS * (value - c->x.low) / (c->x.high - c->x.low);
        present += !isnan(value);
        if (bin >= 0 && bin < BINS)
            shares[(size_t)bin]++;
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        shares[bin] /= fmax(present, 1);
        pith_axis_include(&c->y, 1.05 * shares[bin]);
    }
}

static void draw_bins(const chart *c, const char *style, const double *shares)
{
    double width = (c->x.high - c->x.low) / BINS;
    pith_path_open(c, style);
    pith_path_point(c, c->x.low, 0, false);
    for (size_t bin = 0; bin < BINS; bin++)
        for (size_t side = 0; side < 2; side++)
            pith_path_point(c, c->x.low + width * (double)(bin + side), shares[bin], true);
    pith_path_point(c, c->x.high, 0, true);
    pith_path_close(c);
}

static void draw_histogram(const report_page *page, size_t column, column_view real,
                           column_view made, ranked *scratch)
{
    chart c = {page->out, usual_range(real, scratch), {0, 0.01, TICKS_NONE}};
    double real_shares[BINS] = {0}, made_shares[BINS] = {0};
    count_bins(&c, real, real_shares);
    count_bins(&c, made, made_shares);
    fputs("<div>", c.out);
    pith_html_column(page, column);
    pith_chart_open(&c, "low", "Real and generated values");
    draw_bins(&c, "first area", real_shares);
    draw_bins(&c, "second thin", made_shares);
    pith_chart_close(&c);
    fprintf(c.out, "<div class=\"ends\"><span>%s</span><span>%s</span></div></div>\n",
            pith_html_beside(c.x.low, c.x.high).text, pith_html_beside(c.x.high, c.x.low).text);
}

static pith_status show_distributions(report_page *page)
{
    FILE *out = page->out;
    size_t features = page->sample.features;
    size_t rows = max_size(LEAST_ROWS, min_size(DRAWN_ROWS, DRAWN_VALUES / features));
    size_t real_rows = min_size(rows, page->sample.rows);
    float *real = pool_take(&page->pool, real_rows, features * sizeof *real);
    float *made = pool_take(&page->pool, rows, features * sizeof *made);
    ranked *scratch = pool_take(&page->pool, real_rows, sizeof *scratch);
    PITH_TRY(page_check(page));
    for (size_t row = 0; row < real_rows; row++)
        pith_data_row(&page->sample, page_spread(page, row, real_rows), real + row * features);
    bool mixture = !page_has(page, PITH_HAS_PRIOR), all = page->columns <= SHOWN_COLUMNS;
    PITH_TRY(pith_page_generate(page, mixture, rows, made));

    pith_html_card(out, "Real against generated");
    fputs("<div class=\"legend\">", out);
    pith_html_key(out, "first", "real");
    pith_html_key(out, "second", "generated");
    fputs("</div><div class=\"tiles\">", out);
    for (size_t i = 0; i < min_size(page->columns, SHOWN_COLUMNS); i++) {
        size_t column = all ? i : page->column_errors[i].index;
        size_t feature = features - page->columns + column;
        draw_histogram(page, column, (column_view){real + feature, real_rows, features},
                       (column_view){made + feature, rows, features}, scratch);
    }
    fputs("</div>", out);
    pith_html_card_end(
        out,
        "Generated rows are the decoder's means for codes from %s. They lack the noise "
        "that the model allows around them, so a poorly explained column is too narrow.%s",
        mixture ? "a mixture over the data's" : "the prior",
        all ? "" : " Only the worst columns are shown.");
    return PITH_OK;
}

pith_status pith_page_table(report_page *page)
{
    pith_html_section(page->out, "Reconstructions", "whole");
    fputs("<div class=\"cards halves\">", page->out);
    show_errors(page);
    PITH_TRY(pith_page_worst_rows(page));
    fputs("</div>", page->out);
    PITH_TRY(pith_page_profiles(page));
    pith_html_section_end(page->out);
    pith_html_section(page->out, "Samples", "whole");
    PITH_TRY(show_distributions(page));
    pith_html_section_end(page->out);
    return PITH_OK;
}
