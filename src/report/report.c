/* The page from top to bottom. It has no scripts, and its policy forbids fetching anything. */
#include "base/reserved.h"
#include "os/files.h"
#include "os/locale.h"
#include "report/html.h"

static void write_head(const report_page *page)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
          "<link rel=\"icon\" href=\"data:,\"><title>",
          page->out);
    pith_html_text(page->out, page->input.model_name);
    fputs(" &middot; pith report</title>\n", page->out);
    pith_page_style(page->out);
    fputs("</head><body><main>\n", page->out);
}

static report_page start_page(pith_model *model, const pith_report_input *input,
                              const pith_analysis_options *options, pith_error *error)
{
    report_page page = {.model = model, .config = pith_get_config(model), .error = error};
    pith_get_info(model, &page.info);
    if (input)
        page.input = *input;
    if (options)
        page.options = *options;
    if (!page.input.model_name)
        page.input.model_name = "Model";
    if (page.config->shape.width)
        page.input.shape = page.config->shape;
    page.columns = page.config->features / max_size(page.config->window, 1);
    return page;
}

static pith_status compare(report_page *page, const pith_data *data)
{
    pith_report_input input = page->input;
    input.model_name = input.against_name ? input.against_name : "Other model";
    report_page other = start_page(input.against, &input, &page->options, page->error);
    other.out = page->out;
    if (other.config->features != page->config->features)
        return PITH_FAIL(page->error, PITH_INVALID,
                         "the two models take rows of %u and of %u values", page->config->features,
                         other.config->features);
    pith_status status = pith_page_survey(&other, input.against_data ? input.against_data : data);
    if (status == PITH_OK)
        status = pith_page_comparison(page, &other);
    pool_release(&other.pool);
    return status;
}

static pith_status write_page(report_page *page, const pith_data *data)
{
    PITH_TRY(pith_page_survey(page, data));
    write_head(page);
    pith_page_summary(page);
    if (page->input.against)
        PITH_TRY(compare(page, data));
    pith_page_training(page);
    pith_page_units(page);
    PITH_TRY(page->input.shape.width ? pith_page_pictures(page) : pith_page_table(page, data));
    PITH_TRY(pith_page_map(page));
    fprintf(page->out, "<footer>Made by pith %s.", pith_version());
    if (page->sample.rows < data->rows)
        fprintf(page->out, " Losses and units are from all rows; the rest is from a sample of %s.",
                pith_html_count(page->sample.rows).text);
    fputs("</footer>\n</main></body></html>\n", page->out);
    return page_check(page);
}

pith_status pith_report_memory(pith_model *model, const pith_data *data,
                               const pith_report_input *input, const pith_analysis_options *options,
                               char **html, size_t *size, pith_diagnosis *diagnosis,
                               pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_report_input, input, error));
    report_page page = start_page(model, input, options, error);
    if (page.config->latent > PITH_MAX_DIMENSIONS)
        return PITH_FAIL(error, PITH_UNSUPPORTED, "latent is %u; a report takes up to %d",
                         page.config->latent, PITH_MAX_DIMENSIONS);
    *html = NULL;
    page.out = open_memstream(html, size);
    if (!page.out)
        return PITH_OUT_OF_MEMORY(error);
    pith_locale *locale = pith_enter_c_locale();
    pith_status status = write_page(&page, data);
    pith_restore_locale(locale);
    pool_release(&page.pool);
    bool complete = !ferror(page.out);
    if ((fclose(page.out) != 0 || !complete) && status == PITH_OK)
        status = PITH_OUT_OF_MEMORY(error);
    if (status != PITH_OK) {
        free(*html);
        *html = NULL;
    } else if (diagnosis) {
        *diagnosis = page.diagnosis;
    }
    return status;
}

static bool write_text(FILE *file, void *text) { return fputs(text, file) >= 0; }

pith_status pith_report(pith_model *model, const pith_data *data, const pith_report_input *input,
                        const pith_analysis_options *options, const char *path,
                        pith_diagnosis *diagnosis, pith_error *error)
{
    char *html;
    size_t size;
    PITH_TRY(pith_report_memory(model, data, input, options, &html, &size, diagnosis, error));
    pith_status status = pith_replace_file(path, write_text, html, error);
    free(html);
    return status;
}
