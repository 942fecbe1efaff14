/* Writes tables: commas, decimal points, a header. */
#include "io/text/cell.h"
#include "io/write.h"

#include <string.h>

static bool is_formula(const char *text)
{
    double value;
    if (!*text || !strchr(FORMULA_STARTS, *text))
        return false;
    const char *end = scan_number(text, '.', &value);
    return !end || *end;
}

/* One cell of two parts. A semicolon or a tab is quoted too: some spreadsheets split there. */
static void write_cell(FILE *file, const char *text, const char *suffix)
{
    size_t size = strlen(text);
    bool quoted = strpbrk(text, "\",;\t\r\n") || *text == ' ' || *text == '#' ||
                  (size && text[size - 1] == ' ');
    if (quoted)
        putc('"', file);
    if (is_formula(text) || (*suffix && (*text == '-' || *text == '+')))
        putc('\'', file);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        fwrite(text, 1, (size_t)(quote - text), file);
        fputs("\"\"", file);
    }
    fputs(text, file);
    fputs(suffix, file);
    if (quoted)
        putc('"', file);
}

void pith_csv_write_text(FILE *file, const char *text) { write_cell(file, text, ""); }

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

static void write_header(FILE *file, const pith_output *output)
{
    const pith_dataset *from = output->source;
    for (size_t i = 0; from && i < from->carried.count; i++) {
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

static void write_carried(FILE *file, const pith_dataset *from, size_t row)
{
    for (size_t i = 0; i < from->carried.count; i++) {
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

bool pith_write_csv(FILE *file, const pith_output *output)
{
    write_header(file, output);
    for (size_t row = 0; row < output->rows && !ferror(file); row++) {
        if (output->source)
            write_carried(file, output->source, row);
        write_numbers(file, output->values + row * output->features, output->features);
    }
    return !ferror(file);
}
