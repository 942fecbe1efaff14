/* The pairs of columns that depend most on each other, in real rows and in generated ones. */
#include "report/html.h"
#include "report/samples.h"

#include <math.h>

enum { BINS = 10, SHOWN_PAIRS = 8, MOST_PAIRS = SHOWN_COLUMNS * SHOWN_COLUMNS };

typedef struct grid {
    size_t across, up;
    double rows;
    double shares[BINS][BINS]; /* [across][up] */
} grid;

static grid count_pair(const page_samples *s, size_t pair, size_t kind)
{
    const shown_column *a = &s->shown[pair / SHOWN_COLUMNS], *b = &s->shown[pair % SHOWN_COLUMNS];
    grid g = {bins_of(a, BINS), bins_of(b, BINS), 0, {{0}}};
    for (size_t row = 0; row < s->rows[kind]; row++) {
        const size_t x = pith_bin_of(s, a, g.across, kind, row),
                     y = pith_bin_of(s, b, g.up, kind, row);
        if (x < g.across && y < g.up) {
            g.shares[x][y]++;
            g.rows++;
        }
    }
    for (size_t i = 0; i < (size_t)BINS * BINS; i++)
        g.shares[i / BINS][i % BINS] /= fmax(g.rows, 1);
    return g;
}

static double mutual_information(const grid *g)
{
    double across[BINS] = {0}, up[BINS] = {0}, sum = 0;
    for (size_t i = 0; i < (size_t)BINS * BINS; i++) {
        across[i / BINS] += g->shares[i / BINS][i % BINS];
        up[i % BINS] += g->shares[i / BINS][i % BINS];
    }
    for (size_t i = 0; i < (size_t)BINS * BINS; i++) {
        const double share = g->shares[i / BINS][i % BINS];
        sum += share > 0 ? share * log(share / (across[i / BINS] * up[i % BINS])) : 0;
    }
    return sum;
}

/* A cell's colour grows with the root of its share, so that rare combinations show. */
static void draw_grid(FILE *out, const grid *g, double largest, size_t kind)
{
    fprintf(out,
            "<svg class=\"%s\" role=\"img\" aria-label=\"%s rows\" viewBox=\"0 0 %zu %zu\" "
            "preserveAspectRatio=\"none\">",
            kind == REAL_ROWS ? "first" : "second", kind == REAL_ROWS ? "Real" : "Generated",
            g->across, g->up);
    for (size_t x = 0; x < g->across; x++) {
        for (size_t y = 0; y < g->up; y++) {
            if (g->shares[x][y] > 0)
                fprintf(out,
                        "<rect x=\"%zu\" y=\"%zu\" width=\"1\" height=\"1\" opacity=\"%.2f\"/>", x,
                        g->up - 1 - y, sqrt(g->shares[x][y] / largest));
        }
    }
    fputs("</svg>", out);
}

static void show_pair(const page_samples *s, size_t pair)
{
    FILE *out = s->page->out;
    const grid grids[BOTH_KINDS] = {count_pair(s, pair, REAL_ROWS), count_pair(s, pair, MADE_ROWS)};
    double largest = 0, overlap = 0;
    for (size_t i = 0; i < (size_t)BINS * BINS; i++) {
        const double real = grids[REAL_ROWS].shares[i / BINS][i % BINS],
                     made = grids[MADE_ROWS].shares[i / BINS][i % BINS];
        largest = fmax(largest, fmax(real, made));
        overlap += fmin(real, made);
    }
    fputs("<div><span>", out);
    pith_html_column(s->page, s->shown[pair / SHOWN_COLUMNS].column);
    fputs(" &rarr; ", out);
    pith_html_column(s->page, s->shown[pair % SHOWN_COLUMNS].column);
    fprintf(out, " &uarr;</span><small>%.0f%% overlap</small><div class=\"pair\">", 100 * overlap);
    for (size_t kind = 0; kind < BOTH_KINDS; kind++)
        draw_grid(out, &grids[kind], largest, kind);
    fputs("</div></div>\n", out);
}

void pith_page_pairs(const page_samples *s)
{
    FILE *out = s->page->out;
    ranked pairs[MOST_PAIRS];
    size_t count = 0;
    for (size_t a = 0; a < s->count; a++) {
        for (size_t pair = a * SHOWN_COLUMNS + a + 1; pair < a * SHOWN_COLUMNS + s->count; pair++) {
            const grid g = count_pair(s, pair, REAL_ROWS);
            pairs[count++] = (ranked){mutual_information(&g), pair};
        }
    }
    if (!count)
        return;
    pith_page_rank(pairs, count);
    pith_html_card(out, "Pairs of columns");
    fputs("<div class=\"legend\">", out);
    pith_html_key(out, "first", "real");
    pith_html_key(out, "second", "generated");
    fputs("</div><div class=\"tiles wide\">", out);
    for (size_t i = 0; i < min_size(count, SHOWN_PAIRS); i++)
        show_pair(s, pairs[i].index);
    fputs("</div>", out);
    pith_html_card_end(
        out, "The pairs that depend most on each other in the real rows, over the ranges above. "
             "Chance alone keeps the overlap below 100%%, the more so with few rows.");
}
