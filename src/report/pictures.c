/* What a model of images draws. */
#include "report/html.h"
#include "report/sheet.h"

#include <math.h>
#include <string.h>

enum { ACROSS = 10, PAIRS = 3, DOWN = 6, MANIFOLD = 15, MOST_IMAGES = MANIFOLD * MANIFOLD };
#define FAINT 0.25 /* of the range from black to white */
#define SWEEP 2.5  /* standard deviations to either side */

typedef struct gallery {
    report_page *page;
    float *images;   /* [MOST_IMAGES][features] */
    float *codes;    /* [MOST_IMAGES][latent] */
    int32_t *labels; /* [MOST_IMAGES] */
    size_t typical;  /* the sample's row of median error */
} gallery;

/* Images are drawn from the model's black to its white. Where it has none, or the images use little
 * of that range, they are drawn over their own. Returns whether they are. */
static bool choose_levels(const gallery *g)
{
    report_page *page = g->page;
    size_t rows = min_size(page->sample.rows, MOST_IMAGES);
    float darkest = INFINITY, brightest = -INFINITY;
    for (size_t row = 0; row < rows; row++) {
        pith_data_row(&page->sample, page_spread(page, row, rows), g->images);
        for (size_t i = 0; i < page->sample.features; i++) {
            darkest = g->images[i] < darkest ? g->images[i] : darkest;
            brightest = g->images[i] > brightest ? g->images[i] : brightest;
        }
    }
    page->white = pith_get_full_scale(page->model, &page->sample);
    page->to_training_units = page->info.full_scale / page->white;
    page->black = page->info.zero_level / page->to_training_units;
    bool stretched =
        brightest > darkest && (page->config->scaling != PITH_SCALE_IMAGE ||
                                brightest - darkest < FAINT * (page->white - page->black));
    if (stretched) {
        page->black = darkest;
        page->white = brightest;
    }
    return stretched;
}

/* Strips of originals above their reconstructions. */
static pith_status draw_pairs(const gallery *g, size_t strips, bool worst)
{
    report_page *page = g->page;
    size_t total = min_size(page->sample.rows, (size_t)ACROSS * strips),
           features = page->sample.features;
    for (size_t first = 0; first < total; first += ACROSS) {
        size_t indices[ACROSS];
        pith_data strip = page_rows(page, 0, min_size(ACROSS, total - first));
        strip.select = indices;
        for (size_t i = 0; i < strip.rows; i++) {
            size_t row =
                worst ? page->row_errors[first + i].index : page_spread(page, first + i, total);
            indices[i] = page->sample.select[row];
            pith_data_row(&strip, i, g->images + i * features);
        }
        PITH_TRY(
            pith_reconstruct(page->model, &strip, g->images + strip.rows * features, page->error));
        PITH_TRY(pith_page_sheet(page, (sheet){g->images, 2 * strip.rows, strip.rows, ACROSS, false,
                                               "Originals above their reconstructions"}));
    }
    return PITH_OK;
}

static pith_status show_reconstructions(const gallery *g)
{
    report_page *page = g->page;
    bool stretched = choose_levels(g);
    pith_html_section(page->out, "Reconstructions", "halves");
    pith_html_card(page->out, "Ordinary rows");
    PITH_TRY(draw_pairs(g, PAIRS, false));
    pith_html_card_end(page->out, "Each original stands above what the model makes of it.%s",
                       stretched ? " Images are drawn from their darkest value to their brightest."
                                 : "");
    pith_html_card(page->out, "The worst");
    PITH_TRY(draw_pairs(g, PAIRS, true));
    pith_html_card_end(page->out, "The largest squared errors%s, starting with row %zu.",
                       page->sample.rows < page->evaluation.rows ? " in the sample" : "",
                       page->sample.select[page->row_errors->index]);
    pith_html_section_end(page->out);
    return PITH_OK;
}

static pith_status show_samples(const gallery *g, bool mixture)
{
    report_page *page = g->page;
    const char *title = mixture ? "From a mixture over the codes" : "From the prior";
    size_t rows = (size_t)ACROSS * DOWN;
    pith_html_card(page->out, title);
    PITH_TRY(pith_page_generate(page, mixture, rows, g->images));
    PITH_TRY(pith_page_sheet(page, (sheet){g->images, rows, ACROSS, 0, true, title}));
    pith_html_card_end(
        page->out, "%s",
        mixture ? "Drawn from where the codes are, as by <code>pith sample --mixture DATA</code>"
                : "New images from random codes, as by <code>pith sample</code>");
    return PITH_OK;
}

/* The first row from `start` on with another label than `row`, or else `start`. */
static size_t unlike(const report_page *page, size_t row, size_t start)
{
    for (size_t other = start; other < page->sample.rows; other++)
        if (page_label(page, other) != page_label(page, row))
            return other;
    return start;
}

static pith_status show_interpolations(const gallery *g)
{
    report_page *page = g->page;
    size_t paths = min_size(DOWN, div_up(page->sample.rows, 2));
    bool spherical = page_has(page, PITH_HAS_SPHERICAL_PRIOR) && page->config->latent > 2;
    pith_html_card(page->out, "Between two rows");
    for (size_t i = 0; i < paths; i++) {
        size_t from = page_spread(page, i, 2 * paths), to = page_spread(page, paths + i, 2 * paths);
        PITH_TRY(pith_interpolate(page->model, &page->sample, from, unlike(page, from, to), ACROSS,
                                  spherical ? PITH_PATH_SPHERICAL : PITH_PATH_LINEAR,
                                  g->images + i * ACROSS * page->sample.features, page->error));
    }
    PITH_TRY(pith_page_sheet(
        page, (sheet){g->images, paths * ACROSS, ACROSS, 0, true, "Interpolations"}));
    pith_html_card_end(page->out, "Each line is a %s path from one row's code to another's.",
                       spherical ? "spherical" : "straight");
    return PITH_OK;
}

/* Step `step` of `steps` across a unit's range: the prior's, or without one, the codes' own. */
static float sweep(const report_page *page, size_t unit, size_t step, size_t steps)
{
    double centre = 0, spread = 1;
    if (!page_has(page, PITH_HAS_SPHERICAL_PRIOR)) {
        spread = sqrt(page->evaluation.variance_per_unit[unit]);
        for (size_t row = 0; row < page->sample.rows; row++)
            centre += page->codes[row * page->config->latent + unit] / (double)page->sample.rows;
    }
    return (float)(centre + spread * SWEEP * (2 * (double)step / (double)(steps - 1) - 1));
}

static pith_status draw_codes(const gallery *g, size_t rows, size_t across, const char *description)
{
    report_page *page = g->page;
    PITH_TRY(pith_decode(page->model, g->codes, page->config->classes ? g->labels : NULL, rows,
                         g->images, page->error));
    return pith_page_sheet(page, (sheet){g->images, rows, across, 0, true, description});
}

static pith_status show_traversals(const gallery *g)
{
    report_page *page = g->page;
    size_t latent = page->config->latent;
    pith_html_card(page->out, "Along each leading unit");
    fputs("<div class=\"strips\">", page->out);
    for (size_t i = 0; i < min_size(latent, DOWN); i++) {
        size_t unit = page->units[i].index;
        for (size_t step = 0; step < ACROSS; step++) {
            memcpy(g->codes + step * latent, page->codes + g->typical * latent,
                   latent * sizeof(float));
            g->codes[step * latent + unit] = sweep(page, unit, step, ACROSS);
        }
        fprintf(page->out, "<small>z%zu</small>", unit);
        PITH_TRY(draw_codes(g, ACROSS, ACROSS, "A traversal of one unit"));
    }
    fputs("</div>", page->out);
    pith_html_card_end(page->out,
                       "Row %zu, with one unit moved from &minus;%g to %g standard deviations.",
                       page->sample.select[g->typical], SWEEP, SWEEP);
    return PITH_OK;
}

static pith_status show_manifold(const gallery *g)
{
    report_page *page = g->page;
    for (size_t i = 0; i < MOST_IMAGES; i++) {
        g->codes[2 * i] = sweep(page, 0, i % MANIFOLD, MANIFOLD);
        g->codes[2 * i + 1] = sweep(page, 1, MANIFOLD - 1 - i / MANIFOLD, MANIFOLD);
    }
    pith_html_card(page->out, "The whole latent plane");
    PITH_TRY(draw_codes(g, MOST_IMAGES, MANIFOLD, "The decoded manifold"));
    pith_html_card_end(page->out, "z0 across and z1 upwards, each within %g standard deviations%s.",
                       SWEEP, page->config->classes ? ", for one class" : "");
    return PITH_OK;
}

static pith_status show_walks(const gallery *g)
{
    FILE *out = g->page->out;
    bool plane = g->page->config->latent == 2;
    pith_html_section(out, "Through the latent space", "halves");
    if (plane) {
        PITH_TRY(show_manifold(g));
        fputs("<div class=\"cards\">", out);
    }
    PITH_TRY(show_interpolations(g));
    PITH_TRY(show_traversals(g));
    fputs(plane ? "</div>" : "", out);
    pith_html_section_end(out);
    return PITH_OK;
}

pith_status pith_page_pictures(report_page *page)
{
    gallery g = {.page = page, .typical = page->row_errors[page->sample.rows / 2].index};
    g.images = pool_take(&page->pool, MOST_IMAGES, page->sample.features * sizeof *g.images);
    g.codes = pool_take(&page->pool, MOST_IMAGES, page->config->latent * sizeof *g.codes);
    g.labels = pool_take(&page->pool, MOST_IMAGES, sizeof *g.labels);
    PITH_TRY(page_check(page));
    for (size_t i = 0; i < MOST_IMAGES; i++)
        g.labels[i] = page_label(page, g.typical);

    PITH_TRY(show_reconstructions(&g));
    pith_html_section(page->out, "Samples", "halves");
    if (page_has(page, PITH_HAS_PRIOR))
        PITH_TRY(show_samples(&g, false));
    PITH_TRY(show_samples(&g, true));
    pith_html_section_end(page->out);
    return show_walks(&g);
}

pith_status pith_page_glance(report_page *page)
{
    const size_t rows = (size_t)ACROSS * PAIRS;
    const gallery g = {.page = page,
                       .images =
                           pool_take(&page->pool, rows, page->sample.features * sizeof(float))};
    PITH_TRY(page_check(page));
    choose_levels(&g);
    fputs("<figure class=\"card\"><h3>", page->out);
    pith_html_text(page->out, page->input.model_name);
    fputs("</h3>", page->out);
    PITH_TRY(draw_pairs(&g, 1, false));
    PITH_TRY(pith_page_generate(page, !page_has(page, PITH_HAS_PRIOR), rows, g.images));
    PITH_TRY(pith_page_sheet(page, (sheet){g.images, rows, ACROSS, 0, true, "Samples"}));
    pith_html_card_end(page->out, "Rows, their reconstructions, and three lines of samples.");
    return PITH_OK;
}
