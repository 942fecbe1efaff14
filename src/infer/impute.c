/* Filling in missing cells, and drawing whole rows, which is filling in all of them. */
#include "infer/impute.h"

#include "base/error.h"
#include "imputer/imputer.h"
#include "infer/decode.h"

enum {
    SWEEPS = 2, /* over the missing cells; from the second on, each is drawn given all others */
    CELLS_TO_A_TURN = 32 /* of those that are visible, for each that is drawn in one pass */
};

static size_t index_of(const pith_pass *pass, size_t row, size_t feature)
{
    return ((size_t)pass->first_row + row) * pass->config->features + feature;
}

static void put(const pith_filling *f, size_t index, double value)
{
    if (f->out)
        f->out[index] = value;
    else
        f->floats[index] = (float)value;
}

/* Copies the known cells to the result, and marks the others in the rows' spare floats. */
static void start_rows(const pith_filling *f, pith_pass *pass)
{
    const pith_reader *reader = pass->reader;
    const size_t classes = pass->config->classes;
    for (size_t row = 0; row < pass->rows; row++) {
        const size_t stored = reader ? pass->context->picked[row] : (size_t)pass->first_row + row;
        const int32_t *labels = reader ? reader->data.labels : f->labels;
        if (classes)
            pass->context->labels[row] = labels ? labels[stored] : (int32_t)(stored % classes);
        for (size_t j = 0; j < pass->config->features; j++) {
            const double value = reader ? pith_known_cell(reader->scales, &reader->data, stored, j)
                                 : f->given ? f->given[j]
                                            : NAN;
            pith_cells_at(pass, row)[j] = pith_make_cell(pass->codebook, j, value);
            pith_spare_floats(pass, row)[j] = isnan(value) != 0;
            put(f, index_of(pass, row, j), value);
        }
    }
}

static void guess_cells(const pith_filling *f, pith_pass *pass)
{
    pith_predict_cells(pass);
    for (size_t row = 0; row < pass->rows; row++) {
        for (size_t j = 0; j < pass->config->features; j++) {
            const pith_head head = pith_head_of(pass, row, j);
            if (isnan(head.cell.value))
                put(f, index_of(pass, row, j), pith_head_guess(&head));
        }
    }
}

/* Hides each row's next cells that are to be drawn. Its last spare float counts the columns that
 * are done. False if no row has any left. */
static bool hide_next(const pith_pass *pass)
{
    const size_t features = pass->config->features;
    bool any = false;
    for (size_t row = 0; row < pass->rows; row++) {
        pith_cell *cells = pith_cells_at(pass, row);
        float *wanted = pith_spare_floats(pass, row);
        size_t visible = 0, j = (size_t)wanted[features];
        for (size_t i = 0; i < features; i++)
            visible += !isnan(cells[i].value);
        for (size_t left = max_size(visible / CELLS_TO_A_TURN, 1); left && j < features; j++) {
            cells[j].hidden = wanted[j];
            left -= wanted[j] != 0;
            any |= wanted[j] != 0;
        }
        wanted[features] = (float)j;
    }
    return any;
}

static void draw_hidden(const pith_filling *f, const pith_pass *pass, size_t row)
{
    pith_cell *cells = pith_cells_at(pass, row);
    for (size_t j = 0; j < pass->config->features; j++) {
        if (cells[j].hidden == 0)
            continue;
        const pith_head head = pith_head_of(pass, row, j);
        const size_t index = index_of(pass, row, j);
        float uniform, normal = 0;
        pass->kernels->uniform(pith_pass_noise(pass, PITH_STREAM_COMPONENT), index, &uniform, 1);
        if (!head.coding->discrete)
            pass->kernels->normal(pith_pass_noise(pass, PITH_STREAM_VALUES), index, &normal, 1);
        const double value = pith_head_draw(&head, uniform, normal);
        cells[j] = pith_make_cell(pass->codebook, j, value);
        put(f, index, value);
    }
}

static void fill_batch(const pith_model *model, pith_pass *pass, void *context)
{
    const pith_filling *f = context;
    start_rows(f, pass);
    if (!f->draws) {
        guess_cells(f, pass);
        return;
    }
    pass->seed = f->seed;
    for (pass->step = 0; pass->step < SWEEPS; pass->step++) {
        for (size_t row = 0; row < pass->rows; row++)
            pith_spare_floats(pass, row)[model->weights->config.features] = 0;
        while (hide_next(pass)) {
            pith_predict_cells(pass);
            for (size_t row = 0; row < pass->rows; row++)
                draw_hidden(f, pass, row);
        }
    }
}

pith_status pith_fill_rows(pith_model *model, const pith_selection *rows, pith_filling f,
                           pith_error *error)
{
    const pith_config *c = &model->weights->config;
    if (!c->imputer_width)
        return PITH_FAIL(error, PITH_INVALID,
                         "drawing cells needs an imputer, which this model lacks; a table gets one "
                         "with imputer-width");
    if (!model->trainer->state.adapted)
        return PITH_FAIL(error, PITH_INVALID, "the imputer has not been trained");
    const size_t passes = f.draws ? SWEEPS * min_size(c->features, CELLS_TO_A_TURN) : 1;
    return pith_for_batches(
        model, rows, (pith_batch_job){.run = fill_batch, .context = &f, .draws = passes}, error);
}

/* A model without an imputer takes the missing cells from its reconstruction. */
static void patch_batch(const pith_model *model, pith_pass *pass, void *context)
{
    (void)model;
    const pith_reader *reader = pass->reader;
    const size_t features = pass->config->features;
    pith_decode_rows(pass);
    for (size_t row = 0; row < pass->rows; row++) {
        float *rebuilt = pith_values_at(&pass->context->target, row);
        const float *means = pith_row_means(pass, row);
        pith_unscale_row(reader, means, rebuilt, features);
        for (size_t j = 0; j < features; j++) {
            const double value =
                pith_known_cell(reader->scales, &reader->data, pass->context->picked[row], j);
            put(context, index_of(pass, row, j),
                !isnan(value)            ? value
                : reader->scales->robust ? pith_unscale_cell(reader->scales, j, means[j])
                                         : rebuilt[j]);
        }
    }
}

static pith_status fill_data(pith_model *model, const pith_data *data, pith_filling f,
                             pith_error *error)
{
    pith_reader reader;
    PITH_TRY(pith_open_data(model, data, &reader, error));
    const pith_selection all = pith_all_rows(&reader);
    if (!f.draws && !model->weights->config.imputer_width)
        return pith_for_batches(model, &all, (pith_batch_job){.run = patch_batch, .context = &f},
                                error);
    reader.allow_nan = true;
    PITH_TRY(pith_check_values(&reader, model->context.target.values, error));
    return pith_fill_rows(model, &all, f, error);
}

pith_status pith_impute(pith_model *model, const pith_data *data, double *out, pith_error *error)
{
    return fill_data(model, data, (pith_filling){.out = out}, error);
}

pith_status pith_draw_missing(pith_model *model, const pith_data *data, uint64_t seed, double *out,
                              pith_error *error)
{
    return fill_data(model, data, (pith_filling){.draws = true, .seed = seed, .out = out}, error);
}

pith_status pith_sample_rows(pith_model *model, size_t rows, const double *given,
                             const int32_t *labels, uint64_t seed, double *out, pith_error *error)
{
    const pith_weights *w = model->weights;
    const pith_data named = {.features = w->config.features, .schema = w->schema};
    for (size_t j = 0; given && j < w->config.features; j++) {
        if (isinf(given[j]) ||
            (pith_holds_words(&w->codebook, j) && !isnan(given[j]) &&
             (given[j] != (double)pith_category_slot(&w->codebook.columns[j], given[j]) ||
              given[j] + 1 == w->codebook.columns[j].count)))
            return PITH_FAIL(error, PITH_BAD_DATA, "the value given for %s is %s",
                             pith_name_column(&named, j).text,
                             isinf(given[j]) ? "infinite"
                                             : "none of its categories, or too rare in training");
    }
    if (labels)
        PITH_TRY(pith_check_labels(model, labels, NULL, rows, error));
    return pith_fill_rows(model, &(pith_selection){.rows = {0, rows}},
                          (pith_filling){true, seed, given, labels, .out = out}, error);
}

pith_column_type pith_get_column_type(const pith_model *model, size_t feature)
{
    const pith_weights *w = model->weights;
    return w->codebook.columns && feature < w->config.features ? w->codebook.columns[feature].type
                                                               : PITH_COLUMN_AUTO;
}
