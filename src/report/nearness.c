/* How near the samples come to training rows, beside how near held-out rows come. */
#include "report/html.h"
#include "report/samples.h"

#include <math.h>

enum { QUERIES = 500, MOST_VALUES = 1 << 20, CHUNK_ROWS = 512 };

/* Rows with their gaps filled in. A number counts in deviations from its column's mean. */
typedef struct searching {
    report_page *page;
    size_t features, rows;
    double *chunk;    /* [CHUNK_ROWS][features] */
    float *training;  /* [features][rows] */
    float *distances; /* [rows] */
} searching;

static float scaled(const searching *s, size_t feature, double value)
{
    const float *offset, *factor;
    pith_get_scaling(s->page->model, &offset, &factor);
    return isnan(value) ? 0 : (float)((value - offset[feature]) * factor[feature]);
}

/* Fills the chunk with `count` of so many rows spread over `data`, from number `first` on. */
static pith_status fill_chunk(const searching *s, const pith_data *data, size_t spread, span part)
{
    size_t rows[CHUNK_ROWS];
    pith_data chunk = *data;
    for (size_t i = 0; i < part.count; i++) {
        const size_t row = even_part(data->rows, spread, part.first + i).first;
        rows[i] = data->select ? data->select[row] : row;
    }
    chunk.select = rows;
    chunk.rows = part.count;
    PITH_TRY(page_check(s->page));
    return pith_impute(s->page->model, &chunk, s->chunk, s->page->error);
}

/* The mean over the columns of a difference that stops at 1, which another category always is. */
static double nearest(const searching *s, const double *row)
{
    for (size_t i = 0; i < s->rows; i++)
        s->distances[i] = 0;
    for (size_t j = 0; j < s->features; j++) {
        const float value = scaled(s, j, row[j]), *column = s->training + j * s->rows;
        for (size_t i = 0; i < s->rows; i++) {
            const float difference = fabsf(column[i] - value);
            s->distances[i] += difference < 1 ? difference : 1;
        }
    }
    float least = INFINITY;
    for (size_t i = 0; i < s->rows; i++)
        least = s->distances[i] < least ? s->distances[i] : least;
    return least / (double)s->features;
}

typedef struct queries {
    size_t count;
    ranked distances[QUERIES]; /* furthest first */
} queries;

static void search(const searching *s, const double *rows, size_t count, queries *q)
{
    for (q->count = 0; q->count < min_size(count, QUERIES); q->count++)
        q->distances[q->count] = (ranked){nearest(s, rows + q->count * s->features), q->count};
    pith_page_rank(q->distances, q->count);
}

static void show(const report_page *page, const queries found[BOTH_KINDS])
{
    static const char *const names[] = {"held-out rows", "generated rows"}, *const colours[] = {
                                                                                "first", "second"};
    chart c = {page->out, {0, 0, TICKS_REAL}, {0, 100, TICKS_WHOLE}};
    fputs("<table><tr><th></th><th>Copies</th><th>Nearest 5%</th><th>Median</th></tr>\n", c.out);
    for (size_t kind = 0; kind < BOTH_KINDS; kind++) {
        const queries *q = &found[kind];
        size_t copies = 0;
        for (size_t i = 0; i < q->count; i++)
            copies += q->distances[i].value == 0;
        fputs("<tr><td class=\"legend\">", c.out);
        pith_html_key(c.out, colours[kind], names[kind]);
        fprintf(c.out, "</td><td>%zu of %zu</td><td>%s</td><td>%s</td></tr>\n", copies, q->count,
                pith_html_number(q->distances[q->count - 1 - q->count / 20].value).text,
                pith_html_number(q->distances[q->count / 2].value).text);
        pith_axis_include(&c.x, q->distances[0].value);
    }
    fputs("</table>", c.out);
    pith_axis_pad(&c.x, 0.02);
    pith_chart_open(&c, "tall", "The percentage of rows within each distance of a training row");
    for (size_t kind = 0; kind < BOTH_KINDS; kind++) {
        const queries *q = &found[kind];
        pith_path_open(&c, colours[kind]);
        for (size_t i = 0; i < q->count; i++)
            pith_path_point(&c, q->distances[i].value,
                            100 * (double)(q->count - i) / (double)q->count, i > 0);
        pith_path_close(&c);
    }
    pith_chart_close(&c);
}

static pith_status compare(const page_samples *samples, const pith_data *training,
                           const pith_data *held_out)
{
    report_page *page = samples->page;
    searching s = {page,
                   training->features,
                   min_size(training->rows, MOST_VALUES / training->features),
                   NULL,
                   NULL,
                   NULL};
    s.chunk = pool_take(&page->pool, CHUNK_ROWS, s.features * sizeof *s.chunk);
    s.training = pool_take(&page->pool, s.rows, s.features * sizeof *s.training);
    s.distances = pool_take(&page->pool, s.rows, sizeof *s.distances);
    queries *found = pool_take(&page->pool, BOTH_KINDS, sizeof *found);
    for (size_t first = 0; first < s.rows; first += CHUNK_ROWS) {
        const span part = {first, min_size(CHUNK_ROWS, s.rows - first)};
        PITH_TRY(fill_chunk(&s, training, s.rows, part));
        for (size_t i = 0; i < part.count * s.features; i++)
            s.training[i % s.features * s.rows + first + i / s.features] =
                scaled(&s, i % s.features, s.chunk[i]);
    }
    const size_t count = min_size(held_out->rows, QUERIES);
    PITH_TRY(fill_chunk(&s, held_out, count, (span){0, count}));
    search(&s, s.chunk, count, &found[REAL_ROWS]);
    search(&s, samples->values[MADE_ROWS], samples->rows[MADE_ROWS], &found[MADE_ROWS]);
    show(page, found);
    pith_html_card_end(
        page->out,
        "The percentage of rows within each distance of one of %s training rows. If the generated "
        "rows' curve lies well to the left, the model repeats what it saw. This is no guarantee of "
        "privacy.",
        pith_html_count(s.rows).text);
    return PITH_OK;
}

pith_status pith_page_nearness(const page_samples *samples, const pith_data *data)
{
    report_page *page = samples->page;
    const pith_data *trained_on = page->input.trained_on ? page->input.trained_on : data;
    pith_data training = *trained_on, held_out = *trained_on;
    size_t *rows = pool_take(&page->pool, trained_on->rows, sizeof *rows);
    PITH_TRY(page_check(page));
    PITH_TRY(pith_list_fitted_rows(page->model, trained_on, rows, &training.rows, &held_out.rows,
                                   page->error));
    training.select = rows;
    held_out.select = rows + training.rows;
    if (page->input.trained_on && !training.rows)
        training = *trained_on;
    if (page->input.trained_on && !held_out.rows)
        held_out = *data;
    pith_html_card(page->out, "Nearness to the training rows");
    if (training.rows && held_out.rows)
        return compare(samples, &training, &held_out);
    pith_html_card_end(page->out, "This needs the training rows and some others. Name the first "
                                  "with <code>--trained-on</code>.");
    return PITH_OK;
}
