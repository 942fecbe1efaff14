/* Writes the reports that test_browser.py opens: images.html and table.html, in the current folder,
 * with the arguments as the names of the files, labels and columns. */
#include "pith/report.h"

#include <stdio.h>

enum { ROWS = 120, FEATURES = 36, CLASSES = 4, NAMES = 4 };

static pith_status write_report(const char *path, const pith_config *config, const pith_data *data,
                                const pith_report_input *input, pith_error *error)
{
    pith_model *model = NULL;
    pith_status status = pith_create(config, NULL, &model, error);
    if (status == PITH_OK)
        status = pith_fit(model, data, data, NULL, NULL, error);
    if (status == PITH_OK)
        status = pith_report(model, data, input, NULL, path, NULL, error);
    pith_destroy(model);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 1 + NAMES) {
        fputs("usage: sample_reports MODEL DATA LABEL COLUMN\n", stderr);
        return 2;
    }
    static float values[ROWS][FEATURES];
    static int32_t labels[ROWS];
    for (int row = 0; row < ROWS; row++) {
        labels[row] = row % CLASSES;
        for (int i = 0; i < FEATURES; i++)
            values[row][i] = (i % CLASSES == labels[row] ? 0.8F : 0) + (float)(row * i % 11) / 55;
    }
    const char *label_names[CLASSES] = {argv[3], "<b>&amp;"}, *column_names[FEATURES] = {argv[4]};
    pith_data data = {.values = values, .rows = ROWS, .features = FEATURES, .labels = labels};
    pith_report_input input = {.model_name = argv[1],
                               .data_name = argv[2],
                               .column_names = column_names,
                               .label_names = label_names,
                               .label_count = CLASSES};
    pith_config images, table;
    pith_config_init(&images, FEATURES);
    images.shape = (pith_shape){6, 6, 1};
    images.latent = 2;
    pith_config_init_table(&table, FEATURES, ROWS);
    table.epochs = images.epochs = 20;
    pith_error error;
    if (write_report("images.html", &images, &data, &input, &error) != PITH_OK ||
        write_report("table.html", &table, &data, &input, &error) != PITH_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    return 0;
}
