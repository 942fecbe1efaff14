/* Pieces of HTML. Only pith_html_text and the names may be given a user's text. */
#ifndef PITH_REPORT_HTML_H
#define PITH_REPORT_HTML_H

#include "report/page.h"

/* Escaped, for an element or a quoted attribute. */
void pith_html_text(FILE *out, const char *text);

/* Escaped, with `backquoted` parts as code. */
void pith_html_prose(FILE *out, const char *text);

void pith_html_label(const report_page *page, int32_t label);
void pith_html_column(const report_page *page, size_t column);

typedef struct number_text {
    char text[32];
} number_text;

number_text pith_html_count(uint64_t count);              /* 12,345 */
number_text pith_html_number(double value);               /* to about four digits */
number_text pith_html_beside(double value, double other); /* with enough to tell them apart */

/* A section holds a grid of cards, whose `layout` is "thirds", "halves" or "whole". */
void pith_html_section(FILE *out, const char *title, const char *layout);
void pith_html_section_end(FILE *out);

/* A card holds a figure and ends with its caption. */
void pith_html_card(FILE *out, const char *title);
__attribute__((format(printf, 2, 3))) void pith_html_card_end(FILE *out, const char *caption, ...);

/* One entry of a legend, in the colour of class `colour`. */
void pith_html_key(FILE *out, const char *colour, const char *name);

#endif
