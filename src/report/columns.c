/* A table's columns: how well each is reconstructed. */
#include "report/html.h"
#include "report/samples.h"

#include <math.h>

static void show_errors(const report_page *page)
{
    FILE *out = page->out;
    const float *offset, *factor;
    pith_get_scaling(page->model, &offset, &factor);
    double largest = sqrt(page->column_errors->value);
    pith_html_card(out, "Error per column");
    fputs("<div class=\"bars\">", out);
    for (size_t i = 0; i < min_size(page->columns, SHOWN_COLUMNS); i++) {
        size_t column = page->column_errors[i].index;
        double error = sqrt(page->column_errors[i].value);
        if (page_holds_words(page, column))
            continue;
        fputs("<span>", out);
        pith_html_column(page, column);
        fprintf(out, "</span><i style=\"width:%.1f%%\"></i><small>&plusmn;%s</small>\n",
                error > 0 ? 100 * error / largest : 0,
                pith_html_number(error / fabsf(factor[column])).text);
    }
    fputs("</div>", out);
    pith_html_card_end(out, "The root mean square error, in each column's own units.%s%s",
                       page->config->scaling == PITH_SCALE_STANDARD
                           ? " Bars compare it with the column's spread in training."
                           : "",
                       page->columns > SHOWN_COLUMNS ? " Only the worst columns are listed." : "");
}

pith_status pith_page_table(report_page *page, const pith_data *data)
{
    if (page->config->category_columns == page->columns)
        return pith_page_samples(page, data);
    pith_html_section(page->out, "Reconstructions", "whole");
    fputs("<div class=\"cards halves\">", page->out);
    show_errors(page);
    PITH_TRY(pith_page_worst_rows(page));
    fputs("</div>", page->out);
    PITH_TRY(pith_page_profiles(page));
    pith_html_section_end(page->out);
    return pith_page_samples(page, data);
}
