/* Tables in text: whole, with options, for a model, as a stream, and filled in. The first byte
 * picks which. */
#include "support.h"

static const pith_model *table_model(uint32_t window)
{
    static pith_model *models[2];
    if (!models[window - 1]) {
        pith_dataset *set;
        pith_config config;
        REQUIRE(pith_dataset_open_memory(example_table, strlen(example_table),
                                         &(pith_read_options){.window = window}, &set,
                                         NULL) == PITH_OK);
        pith_config_init_table(&config, 2 * window, set->data.rows);
        config.classes = window == 2 ? 2 : 0;
        models[window - 1] = small_model(set, config);
        pith_dataset_close(set);
    }
    return models[window - 1];
}

static void read_as_stream(const uint8_t *bytes, size_t size, const pith_read_options *options)
{
    pith_stream *stream;
    REQUIRE(pith_stream_open(as_file(bytes, size), options, &stream, NULL) == PITH_OK);
    for (size_t calls = 0;; calls++) {
        const pith_dataset *rows;
        pith_error error;
        pith_status status = pith_stream_next(stream, &rows, &error);
        REQUIRE(calls <= size); /* each uses up a line */
        if (rows)
            inspect(rows);
        else if (status != PITH_BAD_DATA)
            break;
    }
    pith_stream_close(stream);
}

static void fill_in(const uint8_t *bytes, size_t size)
{
    static pith_model *model;
    model = model ? model : mixed_model();
    pith_dataset *set;
    const pith_read_options options = {.model = model, .keep_text = true};
    if (pith_dataset_open_memory(bytes, size, &options, &set, NULL) != PITH_OK)
        return;
    const pith_data *data = &set->data;
    double *cells = calloc(data->rows * data->features, sizeof *cells);
    const pith_output output = {.rows = data->rows,
                                .features = data->features,
                                .exact = cells,
                                .schema = pith_get_schema(model),
                                .fills = set};
    if (pith_impute(model, data, cells, NULL) == PITH_OK)
        pith_write("filled.csv", &output, NULL);
    free(cells);
    pith_dataset_close(set);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < 2 || bytes[1] == 0x1f) /* gzip is fuzzed with IDX */
        return 0;
    const pith_read_options choices[] = {
        {.limit = 0},
        {.limit = 2, .window = 2, .decimal = ','},
        {.shape = {2, 1, 0}},
        {.types = "a=category,b=whole"},
        {.header_line = 2, .skip_lines = 3, .missing_values = "x,-9"},
        {.header_line = PITH_NO_HEADER, .skip_lines = 1},
        {.columns = "b,a", .label_column = "time"},
        {.ignore = "1", .labels = as_file(bytes + 1, size - 1)},
        {.model = table_model(1), .codes = true},
        {.model = table_model(1)},
        {.model = table_model(2)}};
    const pith_read_options *options = &choices[*bytes % COUNT_OF(choices)];
    read_and_inspect(bytes + 1, size - 1, options);
    if (options->model)
        read_as_stream(bytes + 1, size - 1, options);
    if (options == choices)
        fill_in(bytes + 1, size - 1);
    return 0;
}
