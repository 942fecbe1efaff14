#include "report/html.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void escape(FILE *out, char c)
{
    if (strchr("&<>\"'", c))
        fprintf(out, "&#%d;", c);
    else
        fputc((unsigned char)c < ' ' || c == 0x7f ? ' ' : c, out);
}

void pith_html_text(FILE *out, const char *text)
{
    for (; *text; text++)
        escape(out, *text);
}

void pith_html_prose(FILE *out, const char *text)
{
    for (bool code = false; *text; text++) {
        if (*text == '`') {
            code = !code;
            fputs(code ? "<code>" : "</code>", out);
        } else {
            escape(out, *text);
        }
    }
}

void pith_html_label(const report_page *page, int32_t label)
{
    if (label < 0)
        fputs("no label", page->out);
    else if (page_label_name(page, label))
        pith_html_text(page->out, page_label_name(page, label));
    else
        fprintf(page->out, "%" PRId32, label);
}

void pith_html_column(const report_page *page, size_t column)
{
    if (page->input.column_names && page->input.column_names[column])
        pith_html_text(page->out, page->input.column_names[column]);
    else
        fprintf(page->out, "column %zu", column + 1);
}

number_text pith_html_count(uint64_t count)
{
    number_text number;
    if (count < 1000)
        snprintf(number.text, sizeof number.text, "%" PRIu64, count);
    else
        snprintf(number.text, sizeof number.text, "%.24s,%03" PRIu64,
                 pith_html_count(count / 1000).text, count % 1000);
    return number;
}

number_text pith_html_number(double value)
{
    number_text number = {"&ndash;"};
    double size = fabs(value);
    if (size >= 1e7 || size < 0.01)
        snprintf(number.text, sizeof number.text, "%.*g", size < 1 ? 2 : 3, value);
    else if (!isnan(value))
        snprintf(number.text, sizeof number.text, "%.*f", (size < 1000) + (size < 10) + (size < 1),
                 value);
    return number;
}

number_text pith_html_beside(double value, double other)
{
    double size = fabs(value), gap = fabs(value - other);
    if (!(gap > 0 && gap < size / 10))
        return pith_html_number(value);
    number_text number;
    int digits = (int)fmax(3 + log10(size / gap), 1 + log10(size));
    snprintf(number.text, sizeof number.text, "%.*g", digits < 13 ? digits : 13, value);
    return number;
}

void pith_html_section(FILE *out, const char *title, const char *layout)
{
    fprintf(out, "<section><h2>%s</h2><div class=\"cards %s\">\n", title, layout);
}

void pith_html_section_end(FILE *out) { fputs("</div></section>\n", out); }

void pith_html_card(FILE *out, const char *title)
{
    fprintf(out, "<figure class=\"card\"><h3>%s</h3>\n", title);
}

void pith_html_card_end(FILE *out, const char *caption, ...)
{
    va_list arguments;
    va_start(arguments, caption);
    fputs("<figcaption>", out);
    vfprintf(out, caption, arguments);
    fputs("</figcaption></figure>\n", out);
    va_end(arguments);
}

void pith_html_key(FILE *out, const char *colour, const char *name)
{
    fprintf(out, "<span><i class=\"%s\"></i>%s</span>", colour, name);
}
