#include "report/chart.h"

#include <math.h>

enum { PATH_UNITS = 20 }; /* to a percent, so that coordinates are short whole numbers */

chart_axis pith_axis_empty(tick_style ticks) { return (chart_axis){INFINITY, -INFINITY, ticks}; }

void pith_axis_include(chart_axis *axis, double value)
{
    if (isfinite(value)) {
        axis->low = fmin(axis->low, value);
        axis->high = fmax(axis->high, value);
    }
}

void pith_axis_pad(chart_axis *axis, double share)
{
    if (axis->low > axis->high)
        axis->low = axis->high = 0;
    double range = axis->high - axis->low, size = fabs(axis->low);
    double margin = range > 1e-5 * size ? share * range : size > 0 ? 0.05 * size : 1;
    axis->low -= margin;
    axis->high += margin;
}

static double percent(chart_axis axis, double value)
{
    return fmax(-1000, fmin(100 * (value - axis.low) / (axis.high - axis.low), 1000));
}

double pith_chart_x(const chart *c, double x) { return percent(c->x, x); }
double pith_chart_y(const chart *c, double y) { return 100 - percent(c->y, y); }

/* 1, 2 or 5 times a power of ten, for three to six ticks. */
static double tick_step(chart_axis axis)
{
    double rough = (axis.high - axis.low) / 6, power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power       ? 1
                           : rough <= 2 * power ? 2
                           : rough <= 5 * power ? 5
                                                : 10);
    return axis.ticks == TICKS_REAL ? step : fmax(step, 1);
}

static void draw_ticks(const chart *c, bool upright)
{
    chart_axis axis = upright ? c->y : c->x;
    double step = tick_step(axis), first = ceil(axis.low / step);
    for (int i = 0; axis.ticks != TICKS_NONE && i < 8 && (first + i) * step <= axis.high; i++) {
        double value = (first + i) * step + 0.0; /* no "-0" */
        double place = upright ? pith_chart_y(c, value) : pith_chart_x(c, value);
        if (upright)
            fprintf(c->out,
                    "<line x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                    "<text class=\"y\" x=\"-7\" y=\"%.2f%%\">",
                    place, place, place);
        else
            fprintf(c->out, "<text x=\"%.2f%%\" y=\"100%%\" dy=\"16\">", place);
        fprintf(c->out, "%g</text>", axis.ticks == TICKS_POWERS ? pow(10, value) : value);
    }
}

void pith_chart_open(const chart *c, const char *size, const char *description)
{
    fprintf(c->out, "<div class=\"plot %s\"><svg role=\"img\" aria-label=\"%s\">", size,
            description);
    draw_ticks(c, true);
    draw_ticks(c, false);
}

void pith_chart_close(const chart *c) { fputs("</svg></div>\n", c->out); }

void pith_path_open(const chart *c, const char *style)
{
    fprintf(c->out,
            "<svg viewBox=\"0 0 %d %d\" preserveAspectRatio=\"none\"><path class=\"%s\" d=\"",
            100 * PATH_UNITS, 100 * PATH_UNITS, style);
}

void pith_path_point(const chart *c, double x, double y, bool joined)
{
    fprintf(c->out, joined ? "L%ld %ld" : "M%ld %ldh0", lround(PATH_UNITS * pith_chart_x(c, x)),
            lround(PATH_UNITS * pith_chart_y(c, y)));
}

void pith_path_close(const chart *c) { fputs("\"/></svg>\n", c->out); }
