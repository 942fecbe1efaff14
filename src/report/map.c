/* The map of the codes, coloured by label. */
#include "report/chart.h"
#include "report/html.h"

#include <math.h>
#include <string.h>

enum {
    COLOURS = 20,
    VOTERS = 5,
    FEW_POINTS = 300,
    MANY_POINTS = 3000,
    DENSITY_TRIALS = 100,
    LAYER_ROWS = 1000, /* colours take turns, so that none hides the others */
    NAME_BYTES = 12    /* of a label that is written on the map itself */
};

typedef struct code_map {
    report_page *page;
    float *xy;      /* [rows][2] */
    ranked *labels; /* the coloured ones, ascending: `index` is the label, `value` its rows */
    size_t label_count, distinct, labelled_rows;
    double commonest; /* rows of one label */
    uint8_t *colours; /* [rows]: a place in `labels`, or COLOURS for the rest */
    chart chart;
} code_map;

/* Gives the commonest labels a colour each. `scratch` is [rows]. */
static void choose_colours(code_map *m, ranked *scratch)
{
    size_t rows = m->page->sample.rows;
    for (size_t row = 0; row < rows; row++)
        if (page_label(m->page, row) >= 0)
            scratch[m->labelled_rows++] = (ranked){0, (size_t)page_label(m->page, row)};
    pith_page_rank(scratch, m->labelled_rows);
    for (size_t i = 0; i < m->labelled_rows; i++) {
        m->distinct += i == 0 || scratch[i].index != scratch[i - 1].index;
        m->labels[m->distinct - 1].index = scratch[i].index;
        m->commonest = fmax(m->commonest, ++m->labels[m->distinct - 1].value);
    }
    pith_page_rank(m->labels, m->distinct);
    m->label_count = min_size(m->distinct, COLOURS);
    for (size_t i = 0; i < m->label_count; i++)
        m->labels[i].value = 0;
    pith_page_rank(m->labels, m->label_count);

    memset(m->colours, m->distinct ? COLOURS : 0, rows);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < m->label_count; i++)
            if (page_label(m->page, row) == (int32_t)m->labels[i].index) {
                m->colours[row] = (uint8_t)i;
                m->labels[i].value++;
            }
}

static pith_status place_points(code_map *m)
{
    report_page *page = m->page;
    size_t rows = page->sample.rows, latent = page->config->latent;
    if (latent > 2)
        PITH_TRY(pith_tsne(page->codes, rows, latent, 0, &page->options, m->xy, page->error));
    if (latent == 2)
        memcpy(m->xy, page->codes, 2 * rows * sizeof *m->xy);
    for (size_t row = 0; latent == 1 && row < rows; row++) {
        /* A lane per colour, filled evenly by multiples of the golden ratio. */
        size_t lane = min_size(m->colours[row], m->label_count);
        m->xy[2 * row] = page->codes[row];
        m->xy[2 * row + 1] = (float)(0.7 * fmod((double)row * 0.618033988749895, 1) - (double)lane);
    }
    m->chart = (chart){page->out, pith_axis_empty(latent <= 2 ? TICKS_REAL : TICKS_NONE),
                       pith_axis_empty(latent == 2 ? TICKS_REAL : TICKS_NONE)};
    for (size_t row = 0; row < rows; row++) {
        pith_axis_include(&m->chart.x, m->xy[2 * row]);
        pith_axis_include(&m->chart.y, m->xy[2 * row + 1]);
    }
    pith_axis_pad(&m->chart.x, 0.03);
    pith_axis_pad(&m->chart.y, 0.03);
    return PITH_OK;
}

static void draw_layer(const code_map *m, size_t colour, size_t layer, size_t layers)
{
    size_t rows = m->page->sample.rows, drawn = 0;
    char style[32];
    snprintf(style, sizeof style, "k%zu %s", colour,
             rows <= FEW_POINTS    ? "dots"
             : rows <= MANY_POINTS ? "beads"
                                   : "specks");
    for (size_t row = layer; row < rows; row += layers)
        if (m->colours[row] == colour) {
            if (drawn++ == 0)
                pith_path_open(&m->chart, style);
            pith_path_point(&m->chart, m->xy[2 * row], m->xy[2 * row + 1], false);
        }
    if (drawn)
        pith_path_close(&m->chart);
}

typedef struct spot {
    double x, y; /* in percent */
} spot;

/* Of some of the colour's points, the one with the most others near it. `spots` is [rows]. */
static spot densest_spot(const code_map *m, size_t colour, spot *spots)
{
    size_t count = 0;
    for (size_t row = 0; row < m->page->sample.rows; row++)
        if (m->colours[row] == colour)
            spots[count++] = (spot){pith_chart_x(&m->chart, m->xy[2 * row]),
                                    pith_chart_y(&m->chart, m->xy[2 * row + 1])};
    spot densest = spots[0];
    double most = 0;
    for (size_t i = 0; i < count; i += div_up(count, DENSITY_TRIALS)) {
        double density = 0;
        for (size_t j = 0; j < count; j++) {
            double x = spots[i].x - spots[j].x, y = spots[i].y - spots[j].y;
            density += 1 / (100 + x * x + y * y);
        }
        densest = density > most ? spots[i] : densest;
        most = fmax(most, density);
    }
    return densest;
}

/* Writes short labels on their clusters, leaving out any that would touch an earlier one. */
static void name_clusters(const code_map *m, spot *scratch)
{
    spot at[COLOURS];
    double reach[COLOURS];
    for (size_t i = 0; i < m->label_count; i++) {
        int32_t label = (int32_t)m->labels[i].index;
        const char *name = page_label_name(m->page, label);
        size_t bytes = name ? strlen(name) : 2;
        bool clear = bytes <= NAME_BYTES;
        reach[i] = clear ? 2 * (double)bytes : -INFINITY;
        at[i] = densest_spot(m, i, scratch);
        at[i].x = fmax(reach[i], fmin(at[i].x, 100 - reach[i]));
        for (size_t j = 0; j < i; j++)
            clear = clear &&
                    (fabs(at[i].x - at[j].x) > reach[i] + reach[j] || fabs(at[i].y - at[j].y) > 5);
        if (clear) {
            fprintf(m->chart.out, "<text class=\"name\" x=\"%.1f%%\" y=\"%.1f%%\">", at[i].x,
                    at[i].y);
            pith_html_label(m->page, label);
            fputs("</text>", m->chart.out);
        }
    }
}

static void draw_legend(const code_map *m)
{
    FILE *out = m->page->out;
    double rest = (double)m->page->sample.rows;
    fputs("<div class=\"legend\">", out);
    for (size_t i = 0; i < m->label_count; i++) {
        fprintf(out, "<span title=\"%.0f rows\"><i class=\"k%zu\"></i>", m->labels[i].value, i);
        pith_html_label(m->page, (int32_t)m->labels[i].index);
        fputs("</span>", out);
        rest -= m->labels[i].value;
    }
    if (m->distinct && rest > 0)
        pith_html_key(out, "idle", m->distinct > COLOURS ? "all others" : "no label");
    fputs("</div>\n", out);
}

/* NaN without two labels to tell apart. */
static pith_status measure_accuracy(const code_map *m, double *accuracy)
{
    report_page *page = m->page;
    *accuracy = NAN;
    if (m->distinct < 2)
        return PITH_OK;
    size_t latent = page->config->latent, count = 0;
    float *codes = pool_take(&page->pool, m->labelled_rows, latent * sizeof *codes);
    int32_t *labels = pool_take(&page->pool, m->labelled_rows, sizeof *labels);
    PITH_TRY(page_check(page));
    for (size_t row = 0; row < page->sample.rows; row++)
        if (page_label(page, row) >= 0) {
            memcpy(codes + count * latent, page->codes + row * latent, latent * sizeof *codes);
            labels[count++] = page_label(page, row);
        }
    return pith_neighbour_accuracy(codes, labels, count, latent, VOTERS, &page->options, accuracy,
                                   page->error);
}

static void explain_map(const code_map *m, double accuracy)
{
    const report_page *page = m->page;
    FILE *out = page->out;
    size_t latent = page->config->latent;
    if (!isnan(accuracy))
        fprintf(
            out,
            "<dl><div><dt>Nearest-neighbour accuracy</dt><dd>%.1f%%</dd><small>How often the %d "
            "nearest codes vote for a row's own label. Always guessing the commonest gives "
            "%.1f%%.%s</small></div></dl>\n",
            100 * accuracy, VOTERS, 100 * m->commonest / (double)m->labelled_rows,
            page->config->classes
                ? " This decoder is told the label, so the codes need not hold it."
                : "");
    draw_legend(m);
    fputs("<p><small>", out);
    if (latent > 2)
        fprintf(out,
                "A t-SNE map of the %zu-dimensional codes. Close points have similar codes; "
                "the sizes of clusters and the gaps between them mean little.",
                latent);
    else
        fputs(latent == 2 ? "The codes themselves: z0 across, z1 upwards."
                          : "The codes themselves, across. Height only spreads the points out.",
              out);
    if (page->sample.rows < page->evaluation.rows)
        fprintf(out, " It shows a sample of %s of the %s rows.",
                pith_html_count(page->sample.rows).text,
                pith_html_count(page->evaluation.rows).text);
    if (page->evaluation.active_units == 0 && page_has(page, PITH_HAS_POSTERIOR))
        fputs(" <b>No unit is active, so any pattern here is far too faint for the decoder to "
              "use.</b>",
              out);
    fputs("</small></p>", out);
}

pith_status pith_page_map(report_page *page)
{
    size_t rows = page->sample.rows;
    code_map m = {.page = page};
    m.xy = pool_take(&page->pool, 2 * rows, sizeof *m.xy);
    m.labels = pool_take(&page->pool, rows, sizeof *m.labels);
    m.colours = pool_take(&page->pool, rows, sizeof *m.colours);
    ranked *scratch = pool_take(&page->pool, rows, sizeof *scratch);
    spot *spots = pool_take(&page->pool, rows, sizeof *spots);
    PITH_TRY(page_check(page));
    choose_colours(&m, scratch);
    double accuracy;
    PITH_TRY(measure_accuracy(&m, &accuracy));
    PITH_TRY(place_points(&m));

    pith_html_section(page->out, "Map of the codes", "whole");
    fputs("<figure class=\"card atlas\" id=\"map\">", page->out);
    pith_chart_open(&m.chart, page->config->latent > 2 ? "map" : "square", "Map of the codes");
    size_t layers = div_up(rows, LAYER_ROWS) | 1;
    for (size_t layer = 0; layer < layers; layer++)
        for (size_t colour = 0; colour <= COLOURS; colour++)
            draw_layer(&m, colour, layer, layers);
    /* Labels that are mixed together have no cluster to name. */
    if (accuracy > (1 + 2 * m.commonest / (double)m.labelled_rows) / 3)
        name_clusters(&m, spots);
    pith_chart_close(&m.chart);
    fputs("<div>", page->out);
    explain_map(&m, accuracy);
    fputs("</div></figure>\n", page->out);
    pith_html_section_end(page->out);
    return PITH_OK;
}
