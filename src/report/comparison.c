/* Two runs side by side, on the same rows. */
#include "report/chart.h"
#include "report/html.h"

#include <math.h>
#include <string.h>

enum { RUNS = 2 };

static const char *const colours[RUNS] = {"first", "second"};

typedef struct comparison {
    const report_page *runs[RUNS];
    FILE *out;
} comparison;

static void open_table(const comparison *c, const char *title)
{
    pith_html_card(c->out, title);
    fputs("<table><tr><th></th>", c->out);
    for (size_t run = 0; run < RUNS; run++) {
        fputs("<th style=\"overflow-wrap:anywhere\">", c->out);
        pith_html_text(c->out, c->runs[run]->input.model_name);
        fputs("</th>", c->out);
    }
    fputs("</tr>\n", c->out);
}

static void add_line(const comparison *c, const char *name, const char *first, const char *second)
{
    fprintf(c->out, "<tr><th>%s</th><td>%s</td><td>%s</td></tr>\n", name, first, second);
}

static number_text share_text(double share)
{
    number_text text = {"&ndash;"};
    if (!isnan(share))
        snprintf(text.text, sizeof text.text, "%.0f%%", 100 * share);
    return text;
}

/* Whether the two losses are of the same values, in the same units. */
static bool losses_compare(const comparison *c)
{
    const pith_config *a = c->runs[0]->config, *b = c->runs[1]->config;
    const uint64_t kinds = PITH_HAS_DENSITY | PITH_HAS_POSTERIOR;
    const float *offset, *factors[RUNS];
    for (size_t run = 0; run < RUNS; run++)
        pith_get_scaling(c->runs[run]->model, &offset, &factors[run]);
    double stretch = 0; /* what the scaling adds to the loss, in nats */
    for (size_t j = 0; page_has(c->runs[0], PITH_HAS_DENSITY) && j < a->features; j++)
        stretch += log(fabs((double)factors[0][j] / factors[1][j]));
    return (pith_capabilities(a) & kinds) == (pith_capabilities(b) & kinds) &&
           a->binarize == b->binarize && !a->classes == !b->classes && !(fabs(stretch) > 0.1);
}

static void show_figures(const comparison *c)
{
    const report_page *a = c->runs[0], *b = c->runs[1];
    open_table(c, "Figures");
#define NATS(name, field)                                                                          \
    add_line(c, name, pith_html_beside(a->field, b->field).text,                                   \
             pith_html_beside(b->field, a->field).text)
#define LINE(name, format, field) add_line(c, name, format(a->field).text, format(b->field).text)
    NATS("Loss per row", evaluation.loss);
    NATS("Reconstruction", evaluation.reconstruction);
    NATS("KL", evaluation.kl);
    LINE("Active units", pith_html_count, evaluation.active_units);
    LINE("Variance kept", share_text, diagnosis.explained);
    LINE("Sharpness", share_text, diagnosis.sharpness);
    LINE("Draws in holes", share_text, diagnosis.hole_share);
    LINE("Samples' mismatch", share_text, diagnosis.sample_mismatch);
    LINE("Parameters", pith_html_count, info.parameters);
    LINE("Epochs", pith_html_count, info.epochs);
#undef NATS
#undef LINE
    fputs("<tr><th>Findings</th>", c->out);
    for (size_t run = 0; run < RUNS; run++) {
        const pith_diagnosis *diagnosis = &c->runs[run]->diagnosis;
        fputs(diagnosis->count ? "<td>" : "<td>None", c->out);
        for (size_t i = 0; i < diagnosis->count; i++)
            fprintf(c->out, "<p>%s.</p>", diagnosis->findings[i].title);
        fputs("</td>", c->out);
    }
    fputs("</tr></table>", c->out);
    pith_html_card_end(c->out, "%s",
                       losses_compare(c)
                           ? "Losses are in nats; lower is better."
                           : "<b>These losses cannot be compared:</b> the models differ in "
                             "their kind, or in how they scale or read the rows.");
}

static void show_settings(const comparison *c)
{
    open_table(c, "Settings that differ");
    const pith_setting *setting;
    size_t shown = 0;
    for (size_t i = 0; (setting = pith_setting_at(i)); i++) {
        pith_setting_text values[RUNS] = {0};
        for (size_t run = 0; run < RUNS; run++)
            pith_config_get(c->runs[run]->config, setting->name, &values[run], NULL);
        if (strcmp(values[0].text, values[1].text) != 0) {
            add_line(c, setting->name, values[0].text, values[1].text);
            shown++;
        }
    }
    fputs("</table>", c->out);
    pith_html_card_end(c->out, "%s", shown ? "All others are the same." : "There are none.");
}

static double loss_of(const pith_epoch *epoch)
{
    return !isnan(epoch->validation_loss) ? epoch->validation_loss
           : !isnan(epoch->test_loss)     ? epoch->test_loss
                                          : epoch->loss;
}

static void show_curves(const comparison *c)
{
    const pith_epoch *history[RUNS];
    size_t count[RUNS];
    chart plot = {c->out, pith_axis_empty(TICKS_WHOLE), pith_axis_empty(TICKS_REAL)};
    for (size_t run = 0; run < RUNS; run++) {
        history[run] = pith_history(c->runs[run]->model, &count[run]);
        for (size_t i = 0; i < count[run]; i++) {
            pith_axis_include(&plot.x, history[run][i].epoch);
            if (i >= count[run] / 20) /* the start would flatten the rest */
                pith_axis_include(&plot.y, loss_of(&history[run][i]));
        }
    }
    if (count[0] + count[1] == 0)
        return;
    pith_axis_pad(&plot.x, 0.03);
    pith_axis_pad(&plot.y, 0.06);
    pith_html_card(c->out, "Loss by epoch");
    fputs("<div class=\"legend\">", c->out);
    for (size_t run = 0; run < RUNS; run++) {
        fprintf(c->out, "<span><i class=\"%s\"></i>", colours[run]);
        pith_html_text(c->out, c->runs[run]->input.model_name);
        fputs("</span>", c->out);
    }
    fputs("</div>", c->out);
    pith_chart_open(&plot, "tall", "The loss of both runs");
    for (size_t run = 0; run < RUNS; run++) {
        pith_path_open(&plot, colours[run]);
        for (size_t i = 0; i < count[run]; i++) {
            if (isfinite(loss_of(&history[run][i])))
                pith_path_point(&plot, history[run][i].epoch, loss_of(&history[run][i]), i > 0);
        }
        pith_path_close(&plot);
    }
    pith_chart_close(&plot);
    pith_html_card_end(c->out, "On held-out rows, where a run had any.");
}

pith_status pith_page_comparison(report_page *page, report_page *other)
{
    const comparison c = {{page, other}, page->out};
    pith_html_section(c.out, "Side by side", "halves");
    show_figures(&c);
    fputs("<div class=\"cards\">", c.out);
    show_settings(&c);
    show_curves(&c);
    fputs("</div>", c.out);
    if (page->input.shape.width) {
        PITH_TRY(pith_page_glance(page));
        PITH_TRY(pith_page_glance(other));
    }
    pith_html_section_end(c.out);
    return PITH_OK;
}
