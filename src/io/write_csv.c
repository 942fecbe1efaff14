/* Writes tables: commas, decimal points, a header. */
#include "io/text/cell.h"
#include "io/write.h"

#include "os/locale.h"

#include <stdlib.h>
#include <string.h>

static bool is_formula(const char *text)
{
    double value;
    if (!*text || !strchr(FORMULA_STARTS, *text) || (!text[1] && strchr("+-", *text)))
        return false;
    const char *end = scan_number(text, '.', &value);
    return !end || *end;
}

static void write_text(FILE *file, const char *text, bool guarded)
{
    if (guarded)
        putc('\'', file);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fwrite(text, 1, (size_t)(quote - text), file);
        fputs("\"\"", file);
    }
    fputs(text, file);
}

/* A semicolon or a tab is quoted too: some spreadsheets split there. */
static bool needs_quotes(const char *text)
{
    const size_t size = strlen(text);
    return strpbrk(text, "\",;\t\r\n") || *text == ' ' || *text == '#' ||
           (size && text[size - 1] == ' ');
}

/* One cell of two parts. */
static void write_cell(FILE *file, const char *text, const char *suffix)
{
    const char *quote = needs_quotes(text) ? "\"" : "";
    fputs(quote, file);
    write_text(file, text, is_formula(text) || (*suffix && (*text == '-' || *text == '+')));
    fputs(suffix, file);
    fputs(quote, file);
}

void pith_csv_write_text(FILE *file, const char *text) { write_cell(file, text, ""); }

/* A name holds \xE9 for each high byte of text that is not UTF-8. This gives the bytes back. */
static void restore_bytes(char *text)
{
    for (char *out = text; (*out = *text); out++, text++) {
        if (text[0] == '\\' && text[1] == 'x' && text[2] && strchr("89ABCDEF", text[2]) &&
            text[3] && strchr("0123456789ABCDEF", text[3])) {
            *out = (char)strtol((char[]){text[2], text[3], '\0'}, NULL, 16);
            text += 3;
        }
    }
}

void pith_write_category(FILE *file, pith_names categories, double number, char delimiter,
                         bool in_quotes)
{
    if (!(number >= 0 && number < (double)categories.count))
        return;
    const char *name = categories.text[(size_t)number];
    char *bytes = strchr(name, '\\') ? strdup(name) : NULL;
    if (bytes)
        restore_bytes(bytes);
    const char *quote = !in_quotes && (needs_quotes(name) || strchr(name, delimiter)) ? "\"" : "";
    fputs(quote, file);
    write_text(file, bytes ? bytes : name, is_formula(name));
    fputs(quote, file);
    free(bytes);
}

char *pith_format_exactly(double value, char out[static LONGEST_EXACT])
{
    pith_locale *locale = pith_enter_c_locale();
    snprintf(out, LONGEST_EXACT, "%.15g", value);
    if (strtod(out, NULL) != value)
        snprintf(out, LONGEST_EXACT, "%.17g", value);
    pith_restore_locale(locale);
    *out = isnan(value) ? '\0' : *out;
    return out;
}

void pith_csv_write_number(FILE *file, float value)
{
    char text[LONGEST_NUMBER];
    fwrite(text, 1, pith_format_number(value, text), file);
}

static bool needs_label_column(const pith_dataset *from)
{
    return from && from->data.labels && !dataset_of(from)->carries_labels;
}

/* The names of a table that had none, such as 1, 2, 4. They would read back as a row of data. */
static bool are_positions(pith_names names)
{
    for (size_t i = 0; i < names.count; i++)
        if (names.text[i][strspn(names.text[i], "0123456789")])
            return false;
    return names.count && strcmp(names.text[0], "0") != 0 && strlen(names.text[0]) < 3;
}

/* Whether a carried column is left out, since it is a category that the values have too. */
static bool is_among_values(const pith_output *output, size_t carried)
{
    const pith_schema *schema = output->source->data.schema;
    if (!output->schema || !output->schema->categories || !schema->categories)
        return false;
    const pith_column *c = schema->columns;
    while (!is_carried(c) || carried-- > 0)
        c++;
    return c->role == PITH_ROLE_FEATURE;
}

static void write_header(FILE *file, const pith_output *output)
{
    const pith_dataset *from = output->source;
    for (size_t i = 0; from && i < from->carried.count; i++) {
        if (is_among_values(output, i))
            continue;
        pith_csv_write_text(file, from->carried.text[i]);
        putc(',', file);
    }
    if (needs_label_column(from))
        fputs(pith_names_find(from->carried, "label") < 0 ? "label," : "class,", file);
    size_t count = are_positions(output->names) ? 0 : output->names.count;
    const char *prefix = output->prefix ? output->prefix : "x";
    for (size_t i = 0; i < output->features; i++) {
        char suffix[32] = "";
        size_t steps_back = count ? (output->features - 1 - i) / count : 0;
        if (!count || steps_back)
            snprintf(suffix, sizeof suffix, count ? "[-%zu]" : "%zu", count ? steps_back : i);
        write_cell(file, count ? output->names.text[i % count] : prefix, suffix);
        putc(i + 1 < output->features ? ',' : '\n', file);
    }
}

static void write_carried(FILE *file, const pith_output *output, size_t row)
{
    const pith_dataset *from = output->source;
    for (size_t i = 0; i < from->carried.count; i++) {
        if (is_among_values(output, i))
            continue;
        pith_csv_write_text(file, pith_dataset_text(from, row, i));
        putc(',', file);
    }
    if (needs_label_column(from)) {
        int32_t label = from->data.labels[row];
        pith_csv_write_text(file, label == PITH_NO_LABEL ? "" : from->classes.text[label]);
        putc(',', file);
    }
}

static void write_numbers(FILE *file, const float *values, size_t count)
{
    char text[4096];
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += pith_format_number(values[i], text + size);
        text[size++] = i + 1 < count ? ',' : '\n';
        if (i + 1 == count || size + LONGEST_NUMBER + 1 > sizeof text) {
            fwrite(text, 1, size, file);
            size = 0;
        }
    }
}

static void write_cells(FILE *file, const pith_output *output, size_t row)
{
    const pith_names *categories = output->schema ? output->schema->categories : NULL;
    for (size_t j = 0, at = row * output->features; j < output->features; j++, at++) {
        char digits[LONGEST_EXACT];
        if (categories && categories[j].count)
            pith_write_category(file, categories[j],
                                output->exact ? output->exact[at] : output->values[at], ',', false);
        else if (output->exact)
            fputs(pith_format_exactly(output->exact[at], digits), file);
        else
            pith_csv_write_number(file, output->values[at]);
        putc(j + 1 < output->features ? ',' : '\n', file);
    }
}

bool pith_write_csv(FILE *file, const pith_output *output)
{
    if (output->fills && dataset_of(output->fills)->file.rows.size)
        return pith_write_filled(file, output);
    write_header(file, output);
    for (size_t row = 0; row < output->rows && !ferror(file); row++) {
        if (output->source)
            write_carried(file, output, row);
        if (output->exact || (output->schema && output->schema->categories))
            write_cells(file, output, row);
        else
            write_numbers(file, output->values + row * output->features, output->features);
    }
    return !ferror(file);
}
