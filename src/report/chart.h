/* SVG charts. Text and grid lines are placed by percentages and the marks are stretched, so a chart
 * fits any width while its text and strokes keep their size. */
#ifndef PITH_REPORT_CHART_H
#define PITH_REPORT_CHART_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

typedef enum tick_style { TICKS_NONE = 0, TICKS_REAL, TICKS_WHOLE, TICKS_POWERS } tick_style;

typedef struct chart_axis {
    double low, high; /* for TICKS_POWERS, exponents of ten */
    tick_style ticks;
} chart_axis;

typedef struct chart {
    FILE *out;
    chart_axis x, y;
} chart;

/* An axis that holds nothing yet, and the same stretched to hold `value`, if that is finite. */
chart_axis pith_axis_empty(tick_style ticks);
void pith_axis_include(chart_axis *axis, double value);

/* Adds `share` of the range at each end, and makes room around a single value. */
void pith_axis_pad(chart_axis *axis, double share);

/* From 0 to 100, left to right and top to bottom. */
double pith_chart_x(const chart *c, double x);
double pith_chart_y(const chart *c, double y);

/* Draws the axes. `size` is the class "tall", "low", "square" or "map"; `description` is for those
 * who cannot see it. */
void pith_chart_open(const chart *c, const char *size, const char *description);
void pith_chart_close(const chart *c);

/* A path of points in the chart's units; `style` is its classes. A point that is not `joined` to
 * the one before shows as a dot. */
void pith_path_open(const chart *c, const char *style);
void pith_path_point(const chart *c, double x, double y, bool joined);
void pith_path_close(const chart *c);

#endif
