/* The section on a table's samples, and in it each column's distribution. */
#include "report/samples.h"

#include "report/html.h"

#include <math.h>

enum {
    BINS = 24,
    DRAWN_ROWS = 4000,
    DRAWN_VALUES = 1 << 21,
    IMPUTED_VALUES = 1 << 16,
    LEAST_ROWS = 64
};

static double value_of(const page_samples *s, const shown_column *c, size_t kind, size_t row)
{
    return s->values[kind][row * s->page->sample.features + c->feature];
}

size_t pith_bin_of(const page_samples *s, const shown_column *c, size_t bins, size_t kind,
                   size_t row)
{
    const double value = value_of(s, c, kind, row);
    const double bin = c->categories.count
                           ? fmin(value, (double)bins - 1)
                           : (double)bins * (value - c->range.low) / (c->range.high - c->range.low);
    return isnan(value) ? SIZE_MAX : bin >= 0 && bin < (double)bins ? (size_t)bin : bins;
}

/* The range of all but the outer 2% of the real values at each end, with a margin. `scratch` is
 * [rows]. */
static chart_axis usual_range(const page_samples *s, const shown_column *c, ranked *scratch)
{
    size_t count = 0;
    for (size_t row = 0; row < s->rows[REAL_ROWS]; row++)
        if (isfinite(value_of(s, c, REAL_ROWS, row)))
            scratch[count++] = (ranked){value_of(s, c, REAL_ROWS, row), row};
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
static void count_bins(const page_samples *s, const shown_column *column, size_t kind, chart *c,
                       double *shares)
{
    const size_t bins = bins_of(column, BINS);
    double present = 0;
    for (size_t row = 0; row < s->rows[kind]; row++) {
        const size_t bin = pith_bin_of(s, column, bins, kind, row);
        present += bin != SIZE_MAX;
        if (bin < bins)
            shares[bin]++;
    }
    for (size_t bin = 0; bin < bins; bin++) {
        shares[bin] /= fmax(present, 1);
        pith_axis_include(&c->y, 1.05 * shares[bin]);
    }
}

static void draw_bins(const chart *c, const char *style, const double *shares, size_t bins)
{
    pith_path_open(c, style);
    pith_path_point(c, 0, 0, false);
    for (size_t bin = 0; bin < bins; bin++)
        for (size_t side = 0; side < 2; side++)
            pith_path_point(c, (double)(bin + side), shares[bin], true);
    pith_path_point(c, (double)bins, 0, true);
    pith_path_close(c);
}

static void draw_histogram(const page_samples *s, const shown_column *column)
{
    const size_t bins = bins_of(column, BINS);
    const pith_column_type type = pith_get_column_type(s->page->model, column->feature);
    chart c = {s->page->out, {0, (double)bins, TICKS_NONE}, {0, 0.01, TICKS_NONE}};
    double shares[BOTH_KINDS][BINS] = {{0}};
    for (size_t kind = 0; kind < BOTH_KINDS; kind++)
        count_bins(s, column, kind, &c, shares[kind]);
    fputs("<div>", c.out);
    pith_html_column(s->page, column->column);
    if (type)
        fprintf(c.out, "<small>%s</small>", pith_column_type_name(type));
    pith_chart_open(&c, "low", "Real and generated values");
    draw_bins(&c, "first area", shares[REAL_ROWS], bins);
    draw_bins(&c, "second thin", shares[MADE_ROWS], bins);
    pith_chart_close(&c);
    fputs("<div class=\"ends\"><span>", c.out);
    if (column->categories.count) {
        pith_html_text(c.out, column->categories.text[0]);
        fputs("</span><span>rare", c.out);
    } else {
        fprintf(c.out, "%s</span><span>%s",
                pith_html_beside(column->range.low, column->range.high).text,
                pith_html_beside(column->range.high, column->range.low).text);
    }
    fputs("</span></div></div>\n", c.out);
}

static void show_columns(const page_samples *s)
{
    const report_page *page = s->page;
    pith_html_card(page->out, "Real against generated");
    fputs("<div class=\"legend\">", page->out);
    pith_html_key(page->out, "first", "real");
    pith_html_key(page->out, "second", "generated");
    fputs("</div><div class=\"tiles\">", page->out);
    for (size_t i = 0; i < s->count; i++)
        draw_histogram(s, &s->shown[i]);
    fputs("</div>", page->out);
    const char *rest = s->count == page->columns ? "" : " Only the worst columns are shown.";
    if (page_has(page, PITH_HAS_IMPUTER))
        pith_html_card_end(
            page->out, "Generated rows are drawn cell by cell. Categories stand commonest first.%s",
            rest);
    else
        pith_html_card_end(
            page->out,
            "Generated rows are the decoder's means for codes from %s. They lack the noise "
            "that the model allows around them, so a poorly explained column is too narrow.%s",
            page_has(page, PITH_HAS_PRIOR) ? "the prior" : "a mixture over the data's", rest);
}

static pith_status generate(report_page *page, size_t rows, double *out)
{
    const size_t features = page->sample.features;
    if (page_has(page, PITH_HAS_IMPUTER)) {
        const int32_t *labels = pith_page_labels(page, rows);
        PITH_TRY(page_check(page));
        return pith_sample_rows(page->model, rows, NULL, labels, page->options.seed, out,
                                page->error);
    }
    float *made = pool_take(&page->pool, rows, features * sizeof *made);
    PITH_TRY(page_check(page));
    PITH_TRY(pith_page_generate(page, !page_has(page, PITH_HAS_PRIOR), rows, made));
    for (size_t i = 0; i < rows * features; i++)
        out[i] = made[i];
    return PITH_OK;
}

static pith_status gather(page_samples *s)
{
    report_page *page = s->page;
    const size_t features = page->sample.features,
                 budget = page_has(page, PITH_HAS_IMPUTER) ? IMPUTED_VALUES : DRAWN_VALUES;
    s->rows[MADE_ROWS] = max_size(LEAST_ROWS, min_size(DRAWN_ROWS, budget / features));
    s->rows[REAL_ROWS] = min_size(s->rows[MADE_ROWS], page->sample.rows);
    for (size_t kind = 0; kind < BOTH_KINDS; kind++)
        s->values[kind] = pool_take(&page->pool, s->rows[kind], features * sizeof(double));
    ranked *scratch = pool_take(&page->pool, s->rows[REAL_ROWS], sizeof *scratch);
    PITH_TRY(page_check(page));
    for (size_t i = 0; i < s->rows[REAL_ROWS] * features; i++)
        s->values[REAL_ROWS][i] = pith_page_cell(
            &page->sample, page_spread(page, i / features, s->rows[REAL_ROWS]), i % features);
    const pith_names *categories = pith_get_schema(page->model)->categories;
    for (s->count = 0; s->count < min_size(page->columns, SHOWN_COLUMNS); s->count++) {
        shown_column *c = &s->shown[s->count];
        c->column = page->columns <= SHOWN_COLUMNS ? s->count : page->column_errors[s->count].index;
        c->feature = features - page->columns + c->column;
        c->categories = categories ? categories[c->column] : (pith_names){0};
        c->range = usual_range(s, c, scratch);
    }
    return generate(page, s->rows[MADE_ROWS], s->values[MADE_ROWS]);
}

pith_status pith_page_samples(report_page *page, const pith_data *data)
{
    page_samples s = {.page = page};
    PITH_TRY(gather(&s));
    pith_html_section(page->out, "Samples", "whole");
    show_columns(&s);
    pith_page_pairs(&s);
    if (page_has(page, PITH_HAS_IMPUTER))
        PITH_TRY(pith_page_nearness(&s, data));
    pith_html_section_end(page->out);
    return PITH_OK;
}
