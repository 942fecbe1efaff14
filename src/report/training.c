/* The losses of each epoch. */
#include "report/chart.h"
#include "report/html.h"

#include <math.h>
#include <string.h>

enum { CURVES = 3, DOTTED_EPOCHS = 12 };

typedef struct loss_chart {
    const char *title, *caption;
    size_t fields[CURVES]; /* offsets in pith_epoch of train, test and validation; 0 for none */
} loss_chart;

#define FIELD(name) offsetof(pith_epoch, name)

static const loss_chart charts[] = {
    {"Total loss",
     "Nats per row, by epoch; lower is better.",
     {FIELD(loss), FIELD(test_loss), FIELD(validation_loss)}},
    {"Reconstruction",
     "What the decoder gets wrong.",
     {FIELD(reconstruction), FIELD(test_reconstruction)}},
    {"KL", "What the codes carry; near 0 is collapse.", {FIELD(kl), FIELD(test_kl)}}};

static double value_at(const pith_epoch *epoch, size_t field)
{
    float value = NAN;
    if (field)
        memcpy(&value, (const char *)epoch + field, sizeof value);
    return value;
}

/* The first twentieth of a run may leave the chart, so that it does not flatten the rest. */
static chart_axis fit_losses(const loss_chart *losses, const pith_epoch *history, size_t count)
{
    chart_axis all = pith_axis_empty(TICKS_REAL), late = all;
    for (size_t i = 0; i < count; i++)
        for (size_t curve = 0; curve < CURVES; curve++) {
            pith_axis_include(&all, value_at(&history[i], losses->fields[curve]));
            if (i >= count / 20)
                pith_axis_include(&late, value_at(&history[i], losses->fields[curve]));
        }
    if (late.high > late.low)
        all.high = fmin(all.high, 2 * late.high - late.low);
    if (losses->fields[0] == FIELD(kl)) { /* so that a collapse looks like one */
        pith_axis_include(&all, 0);
        pith_axis_include(&all, 1);
    }
    pith_axis_pad(&all, 0.06);
    return all;
}

static void draw_curve(const chart *c, const char *colour, bool dots, const pith_epoch *history,
                       size_t count, size_t field)
{
    char style[32];
    snprintf(style, sizeof style, "%s%s", colour, dots ? " dots" : "");
    pith_path_open(c, style);
    bool joined = false;
    for (size_t i = 0; i < count; i++) {
        double value = value_at(&history[i], field);
        if (isfinite(value))
            pith_path_point(c, history[i].epoch, value, joined && !dots);
        joined = isfinite(value);
    }
    pith_path_close(c);
}

static void draw_losses(const report_page *page, const loss_chart *losses,
                        const pith_epoch *history, size_t count)
{
    static const char *const names[CURVES] = {"train", "test", "validation"};
    static const char *const colours[CURVES] = {"first", "second", "third"};
    FILE *out = page->out;
    double last = history[count - 1].epoch, margin = 0.03 * last;
    chart c = {out,
               {history->epoch - margin, last + margin, TICKS_WHOLE},
               fit_losses(losses, history, count)};
    pith_html_card(out, losses->title);
    fputs("<div class=\"legend\">", out);
    for (size_t curve = 0; curve < CURVES; curve++) {
        double final = value_at(&history[count - 1], losses->fields[curve]);
        char key[64];
        snprintf(key, sizeof key, "%s %s", names[curve], pith_html_number(final).text);
        if (!isnan(final))
            pith_html_key(out, colours[curve], key);
    }
    fputs("</div>", out);

    pith_chart_open(&c, "tall", losses->title);
    uint32_t best = page->info.best_epoch;
    if (best)
        fprintf(out, "<line class=\"mark\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>",
                pith_chart_x(&c, best), pith_chart_x(&c, best));
    for (size_t curve = 0; curve < CURVES; curve++)
        for (int dots = 0; dots <= (count <= DOTTED_EPOCHS); dots++)
            draw_curve(&c, colours[curve], dots, history, count, losses->fields[curve]);
    pith_chart_close(&c);
    pith_html_card_end(out, "%s%s", losses->caption,
                       best && losses == charts ? " The dashed line marks the weights kept." : "");
}

void pith_page_training(const report_page *page)
{
    size_t count;
    const pith_epoch *history = pith_history(page->model, &count);
    pith_html_section(page->out, "Training", "thirds");
    if (count == 0)
        fputs("<p class=\"card\">The model holds no history of its training.</p>\n", page->out);
    for (size_t i = 0; count > 0 && i < (page_has(page, PITH_HAS_POSTERIOR) ? COUNT_OF(charts) : 1);
         i++)
        draw_losses(page, &charts[i], history, count);
    pith_html_section_end(page->out);
}
