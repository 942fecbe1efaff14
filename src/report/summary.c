/* The top of the page: what was examined, the findings, and the main figures. */
#include "report/html.h"

#include <math.h>

static void describe_layers(FILE *out, const char *kind, const pith_layers *layers)
{
    if (layers->count)
        fprintf(out, " &middot; %s&nbsp;", kind);
    for (size_t i = 0; i < layers->count; i++)
        fprintf(out, i ? ", %u" : "%u", layers->width[i]);
}

static void describe_model(const report_page *page)
{
    static const char *const likelihoods[] = {"Bernoulli", "Gaussian", "MSE", "L1"};
    const pith_config *config = page->config;
    FILE *out = page->out;
    fprintf(out, "<p>%s%s",
            pith_capabilities(config) & PITH_HAS_POSTERIOR ? "Variational auto-encoder"
                                                           : "Plain auto-encoder",
            config->classes ? ", conditional" : "");
    describe_layers(out, "convolutions", &config->conv);
    describe_layers(out, "hidden", &config->hidden);
    if (config->norm != PITH_NORM_NONE)
        fprintf(out, " &middot; %s&nbsp;norm", config->norm == PITH_NORM_BATCH ? "batch" : "layer");
    if (config->dropout > 0)
        fprintf(out, " &middot; dropout&nbsp;%g", config->dropout);
    if (config->residual)
        fputs(" &middot; residual", out);
    fprintf(out, " &middot; latent&nbsp;%u &middot; %s likelihood", config->latent,
            likelihoods[config->likelihood]);
    if (page_has(page, PITH_HAS_AUTOREGRESSION))
        fputs(" &middot; autoregressive&nbsp;decoder", out);
    if (config->prior == PITH_PRIOR_MIXTURE)
        fprintf(out, " &middot; prior of %u&nbsp;Gaussians", config->prior_components);
    if (config->flow)
        fprintf(out, " &middot; flow&nbsp;%u", config->flow);
    if (page_has(page, PITH_HAS_POSTERIOR) && config->beta != 1)
        fprintf(out, " &middot; beta&nbsp;%g", config->beta);
    fprintf(out, " &middot; %s&nbsp;parameters", pith_html_count(page->info.parameters).text);
    if (page->info.epochs)
        fprintf(out, " &middot; %s&nbsp;epoch%s", pith_html_count(page->info.epochs).text,
                page->info.epochs == 1 ? "" : "s");
    fputs("</p>\n", out);
}

static void describe_data(const report_page *page)
{
    FILE *out = page->out;
    pith_shape shape = page->input.shape;
    size_t rows = page->evaluation.rows;
    const char *plural = rows == 1 ? "" : "s";
    fprintf(out, "<p>Examined on %s ", pith_html_count(rows).text);
    if (shape.width)
        fprintf(out, "image%s of %u&times;%u pixels", plural, shape.width, shape.height);
    else if (page->config->window > 1)
        fprintf(out, "window%s of %u rows and ", plural, page->config->window);
    else
        fprintf(out, "row%s of ", plural);
    if (!shape.width)
        fprintf(out, "%s column%s", pith_html_count(page->columns).text,
                page->columns == 1 ? "" : "s");
    if (page->input.data_name) {
        fputs(" from <b>", out);
        pith_html_text(out, page->input.data_name);
        fputs("</b>", out);
    }
    fputs("</p>\n", out);
}

static void show_finding(FILE *out, const pith_finding *finding)
{
    const char *severity = finding->severity == PITH_SEVERITY_PROBLEM ? "problem" : "note";
    fprintf(
        out,
        "<article class=\"card finding %s\" id=\"%s\"><div class=\"tag\">%s</div><h3>%s</h3><p>",
        severity, finding->id, severity, finding->title);
    pith_html_prose(out, finding->evidence);
    fputs("</p><p><b>What helps.</b> ", out);
    pith_html_prose(out, finding->remedy);
    fputs("</p></article>\n", out);
}

/* Claims only what could be checked. */
static void show_health(const report_page *page)
{
    size_t epochs;
    pith_history(page->model, &epochs);
    fprintf(
        page->out,
        "<article class=\"card finding healthy\" id=\"healthy\"><div class=\"tag\">healthy</div>"
        "<h3>Nothing is wrong that pith can see</h3><p>The latent units are in use.%s%s%s</p>"
        "</article>\n",
        epochs ? " The loss has levelled off, with no sign of overfitting."
               : " The file holds no history, so training itself was not checked.",
        isnan(page->diagnosis.hole_share) || page_has(page, PITH_HAS_IMPUTER)
            ? ""
            : " Most draws from the prior land among the codes.",
        isnan(page->diagnosis.sharpness) ? "" : " Reconstructions keep their edges.");
}

static void show_nats(FILE *out, const char *name, double value)
{
    fprintf(out, "<div><dt>%s</dt><dd>%s <small>nats</small></dd></div>", name,
            pith_html_number(fabs(value) < 5e-4 ? 0 : value).text);
}

static void show_share(FILE *out, const char *name, double share)
{
    if (!isnan(share))
        fprintf(out, "<div><dt>%s</dt><dd>%.0f%%</dd></div>", name, 100 * share);
}

static void show_figures(const report_page *page)
{
    FILE *out = page->out;
    const pith_evaluation *evaluation = &page->evaluation;
    fputs("<dl class=\"card\">", out);
    show_nats(out, "Loss per row", evaluation->loss);
    if (page_has(page, PITH_HAS_POSTERIOR)) {
        show_nats(out, "Reconstruction", evaluation->reconstruction);
        show_nats(out, "KL", evaluation->kl);
    }
    fprintf(out, "<div><dt>Active units</dt><dd>%u <small>of %u</small></dd></div>",
            evaluation->active_units, page->config->latent);
    show_share(out, "Variance kept", page->diagnosis.explained);
    show_share(out, "Sharpness", page->diagnosis.sharpness);
    show_share(out, "Draws in holes", page->diagnosis.hole_share);
    show_share(out, "Samples' mismatch", page->diagnosis.sample_mismatch);
    fputs("</dl>\n", out);
}

void pith_page_summary(const report_page *page)
{
    FILE *out = page->out;
    fputs("<header><div class=\"tag first\">pith report</div><h1>", out);
    pith_html_text(out, page->input.model_name);
    fputs("</h1>\n", out);
    describe_model(page);
    describe_data(page);
    fputs("</header>\n", out);

    pith_html_section(out, "Findings", "whole");
    for (size_t i = 0; i < page->diagnosis.count; i++)
        show_finding(out, &page->diagnosis.findings[i]);
    if (page->diagnosis.count == 0)
        show_health(page);
    show_figures(page);
    pith_html_section_end(out);
}
