/* New rows from a mixture fitted to a data set's codes. */
#include "analysis/mixture.h"

#include <string.h>

enum { FITTED_ROWS = 20000 }; /* at most, for one mixture */

typedef struct generation {
    pith_model *model;
    size_t latent;
    pith_mixture_settings settings;
    pith_analysis_options options;
    size_t *chosen; /* [FITTED_ROWS] */
    float *codes;   /* [FITTED_ROWS][latent] */
    pith_error *error;
} generation;

/* drawn[rows][latent] from a mixture over the codes of `data`. */
static pith_status draw_like(generation *g, const pith_data *data, size_t rows, float *drawn)
{
    pith_data sample = pith_subsample(data, FITTED_ROWS, g->options.seed, g->chosen);
    PITH_TRY(pith_encode(g->model, &sample, g->codes, NULL, g->error));
    pith_mixture mixture;
    PITH_TRY(pith_mixture_fit(g->codes, sample.rows, g->latent, &g->settings, &g->options, &mixture,
                              g->error));
    pith_status status = pith_mixture_draw(&mixture, rows, &g->options, drawn, g->error);
    g->options.seed++;
    pith_mixture_free(&mixture);
    return status;
}

/* The classes that `data` has rows of, in turn. `present` is [classes] and zeroed. */
static void take_classes_in_turn(const pith_data *data, uint32_t classes, bool *present,
                                 size_t rows, int32_t *labels)
{
    bool any = false;
    for (size_t row = 0; row < data->rows; row++) {
        uint32_t label = (uint32_t)data->labels[data->select ? data->select[row] : row];
        if (label < classes)
            any = present[label] = true;
    }
    for (size_t row = 0, next = 0; row < rows; next = (next + 1) % classes)
        if (present[next] || !any)
            labels[row++] = (int32_t)next;
}

/* A plain auto-encoder's codes still tell the classes apart, so each class needs its own. */
static pith_status draw_by_class(generation *g, memory_pool *pool, const pith_data *data,
                                 size_t rows, const int32_t *labels, float *drawn)
{
    size_t *members = pool_take(pool, data->rows, sizeof *members);
    float *codes = pool_take(pool, rows, g->latent * sizeof *codes);
    bool *done = pool_take(pool, rows, sizeof *done);
    if (pool->failed)
        return PITH_OUT_OF_MEMORY(g->error);
    for (size_t first = 0; first < rows; first++) {
        if (done[first])
            continue;
        pith_data group = *data;
        group.select = members;
        group.rows = 0;
        for (size_t row = 0; row < data->rows; row++) {
            members[group.rows] = data->select ? data->select[row] : row;
            group.rows += data->labels[members[group.rows]] == labels[first];
        }
        if (group.rows == 0)
            return PITH_FAIL(g->error, PITH_BAD_DATA,
                             "the data has no row of class %d to fit a mixture to", labels[first]);
        size_t wanted = 0;
        for (size_t row = first; row < rows; row++)
            wanted += labels[row] == labels[first];
        PITH_TRY(draw_like(g, &group, wanted, codes));
        for (size_t row = first, next = 0; row < rows; row++)
            if (labels[row] == labels[first]) {
                memcpy(drawn + row * g->latent, codes + g->latent * next++,
                       g->latent * sizeof *drawn);
                done[row] = true;
            }
    }
    return PITH_OK;
}

static pith_status generate(generation *g, memory_pool *pool, const pith_data *data, size_t rows,
                            const int32_t *labels, float *out)
{
    uint32_t classes = pith_get_config(g->model)->classes;
    size_t fitted = min_size(data->rows, FITTED_ROWS);
    g->chosen = pool_take(pool, fitted, sizeof *g->chosen);
    g->codes = pool_take(pool, fitted, g->latent * sizeof *g->codes);
    float *drawn = pool_take(pool, rows, g->latent * sizeof *drawn);
    int32_t *in_turn = pool_take(pool, rows, sizeof *in_turn);
    bool *present = pool_take(pool, classes, sizeof *present);
    if (pool->failed)
        return PITH_OUT_OF_MEMORY(g->error);
    if (classes && !data->labels)
        return PITH_FAIL(g->error, PITH_BAD_DATA, "a conditional model needs data with labels");
    if (classes && !labels) {
        take_classes_in_turn(data, classes, present, rows, in_turn);
        labels = in_turn;
    }
    PITH_TRY(classes ? draw_by_class(g, pool, data, rows, labels, drawn)
                     : draw_like(g, data, rows, drawn));
    return pith_generate(g->model, drawn, labels, rows, g->options.seed, out, g->error);
}

pith_status pith_sample_mixture(pith_model *model, const pith_data *data, size_t components,
                                size_t rows, const int32_t *labels,
                                const pith_analysis_options *options, float *out, pith_error *error)
{
    generation g = {.model = model,
                    .latent = pith_get_config(model)->latent,
                    .settings.components = components,
                    .error = error};
    if (options)
        g.options = *options;
    memory_pool pool = {0};
    pith_status status = generate(&g, &pool, data, rows, labels, out);
    pool_release(&pool);
    return status;
}
