/* What each latent unit carries. */
#include "report/chart.h"
#include "report/html.h"

#include <math.h>

enum { MOST_BARS = 256, NAMED_BARS = 24, LEAST_SLOTS = 6, LEAST_EXPONENT = -4 };

static double height_of(const chart *c, double value)
{
    return fmax(c->y.low, c->y.ticks == TICKS_POWERS ? log10(value) : value);
}

/* Opens a chart of values[latent], with the units in the page's order. */
static chart draw_bars(const report_page *page, const char *title, const double *values,
                       chart_axis y)
{
    size_t count = min_size(page->config->latent, MOST_BARS);
    double spare = (double)(max_size(count, LEAST_SLOTS) - count) / 2;
    chart c = {page->out, {-spare, (double)count + spare, TICKS_NONE}, y};
    for (size_t i = 0; i < count; i++)
        pith_axis_include(&c.y, height_of(&c, 1.05 * values[page->units[i].index]));
    pith_html_card(c.out, title);
    fputs("<div class=\"legend\">", c.out);
    pith_html_key(c.out, "first", "active");
    pith_html_key(c.out, "idle", "inactive");
    fputs("</div>", c.out);
    pith_chart_open(&c, "tall", title);
    for (size_t i = 0; i < count; i++) {
        size_t unit = page->units[i].index;
        bool active = page->evaluation.variance_per_unit[unit] > PITH_ACTIVE_VARIANCE;
        double left = pith_chart_x(&c, (double)i + 0.12),
               right = pith_chart_x(&c, (double)i + 0.88);
        double top = fmin(pith_chart_y(&c, height_of(&c, values[unit])), 99);
        fprintf(c.out,
                "<rect class=\"%s\" x=\"%.2f%%\" y=\"%.2f%%\" width=\"%.2f%%\" height=\"%.2f%%\" "
                "rx=\"2\"><title>z%zu: %s</title></rect>",
                active ? "first" : "idle", left, top, right - left, 100 - top, unit,
                pith_html_number(values[unit]).text);
        if (count <= NAMED_BARS)
            fprintf(c.out,
                    "<text x=\"%.2f%%\" y=\"100%%\" dy=\"15\" style=\"font-size:9px\">%zu</text>",
                    (left + right) / 2, unit);
    }
    return c;
}

void pith_page_units(const report_page *page)
{
    FILE *out = page->out;
    const pith_evaluation *evaluation = &page->evaluation;
    pith_html_section(out, "Latent units", "thirds");
    if (page_has(page, PITH_HAS_POSTERIOR)) {
        chart c = draw_bars(page, "KL per unit", evaluation->kl_per_unit,
                            (chart_axis){0, 0.5, TICKS_REAL});
        pith_chart_close(&c);
        pith_html_card_end(out, "Nats per row that each unit carries, largest first.");
    }
    chart c = draw_bars(page, "Variance of each unit's mean", evaluation->variance_per_unit,
                        (chart_axis){LEAST_EXPONENT, 0.2, TICKS_POWERS});
    double line = pith_chart_y(&c, log10(PITH_ACTIVE_VARIANCE));
    fprintf(out, "<line class=\"mark\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>", line, line);
    pith_chart_close(&c);
    pith_html_card_end(out, "Units above the dashed line at %g are active: %u of %u.%s",
                       PITH_ACTIVE_VARIANCE, evaluation->active_units, page->config->latent,
                       page->config->latent > MOST_BARS ? " Only the leading ones are drawn." : "");
    pith_html_section_end(out);
}
