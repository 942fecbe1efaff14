#include "base/sizes.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/paths.h"
#include "cli/ranking.h"
#include "cli/signals.h"
#include "cli/threshold.h"
#include "cli/verdict.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    CHUNK_VALUES = 1 << 18,      /* features scored at a time, which bounds the memory */
    STREAM_RANKED_ROWS = 1 << 17 /* of a stream, the last rows that ROC AUC covers */
};

typedef struct scorer {
    cli_job *job;
    pith_calibration calibration;
    size_t columns, window, top, chunk;
    size_t *select;          /* [chunk] */
    float *scores;           /* [chunk] */
    float *excess;           /* [chunk][features], or NULL if no feature is named */
    pith_contribution *best; /* [top] */
    size_t *missing_runs;    /* [columns] */
    bool *dead, *named_dead; /* [columns] */
    ranking ranks;
    bool has_header;
    uint64_t next_row, scored, flagged, bad_lines;
} scorer;

static pith_status start(cli_job *job, size_t ranked_rows, scorer *s)
{
    const pith_config *config = pith_get_config(job->model);
    *s = (scorer){.job = job,
                  .calibration = pith_get_calibration(job->model),
                  .columns = config->features / config->window,
                  .window = config->window,
                  .chunk = div_up(CHUNK_VALUES, config->features),
                  .next_row = config->window - 1};
    s->top = min_size((size_t)job->flags[FLAG_TOP].whole, s->columns);
    s->select = job_allocate(job, s->chunk, 1, sizeof *s->select);
    s->scores = job_allocate(job, s->chunk, 1, sizeof *s->scores);
    s->best = job_allocate(job, s->top, 1, sizeof *s->best);
    if (s->top)
        s->excess = job_allocate(job, s->chunk, config->features, sizeof *s->excess);
    s->missing_runs = job_allocate(job, s->columns, 1, sizeof *s->missing_runs);
    s->dead = job_allocate(job, s->columns, 2, sizeof *s->dead);
    if (!s->select || !s->scores || !s->best || (s->top && !s->excess) || !s->missing_runs ||
        !s->dead)
        return PITH_NO_MEMORY;
    memset(s->missing_runs, 0, s->columns * sizeof *s->missing_runs);
    s->named_dead = (bool *)memset(s->dead, 0, 2 * s->columns * sizeof *s->dead) + s->columns;
    return ranking_start(job, ranked_rows, &s->ranks);
}

/* Answers for row `index` of `set`, which is row `place` of the chunk just scored. */
static void answer(scorer *s, const pith_dataset *set, size_t index, size_t place)
{
    verdict v = {set, index, s->next_row++, s->scores[place], .top = s->best};
    if (isnan(v.score)) {
        say("warning: line %" PRIu64 " has too few values for a score",
            pith_dataset_line(set, index));
    } else {
        v.judged = s->calibration.rows > 0;
        v.anomaly = v.judged && v.score > s->calibration.threshold;
        if (s->top)
            v.top_count = pith_top_features(s->excess + place * s->columns * s->window, s->columns,
                                            s->window, s->top, s->best);
        s->scored++;
        s->flagged += v.anomaly;
    }
    const char *label = label_of(set, index);
    if (label)
        ranking_add(&s->ranks, label, v.score);
    print_verdict(s->job, &v, s->top);
}

static pith_status name_dead_columns(scorer *s, const pith_dataset *set)
{
    PITH_TRY(
        pith_find_dead_columns(s->job->model, &set->data, s->missing_runs, s->dead, s->job->error));
    for (size_t j = 0; j < min_size(s->columns, set->columns.count); j++) {
        if (s->dead[j] && !s->named_dead[j])
            say("warning: column '%s' has stopped giving values, so a fault there goes unseen",
                set->columns.text[j]);
        /* In a stream, one that comes back may fail again. */
        s->named_dead[j] = s->dead[j] = s->dead[j] && s->missing_runs[j] > 0;
    }
    return PITH_OK;
}

static pith_status score_rows(scorer *s, const pith_dataset *set)
{
    PITH_TRY(name_dead_columns(s, set));
    pith_data rows = set->data;
    rows.select = s->select;
    for (size_t first = 0; first < set->data.rows && !ferror(stdout); first += rows.rows) {
        rows.rows = min_size(s->chunk, set->data.rows - first);
        for (size_t i = 0; i < rows.rows; i++)
            s->select[i] = first + i;
        PITH_TRY(pith_score(s->job->model, &rows, s->scores, s->excess, s->job->error));
        if (!s->has_header)
            print_verdict_header(s->job, set, s->top);
        s->has_header = true;
        for (size_t i = 0; i < rows.rows; i++)
            answer(s, set, first + i, i);
    }
    fflush(stdout);
    return PITH_OK;
}

static pith_status skip_line(scorer *s, const char *place)
{
    say("warning: %s%s; skipped", place, s->job->error->message);
    s->bad_lines++;
    s->next_row++;
    return PITH_OK;
}

/* Scores what arrives next, and sets `ended` when nothing will. */
static pith_status score_next(scorer *s, pith_stream *stream, bool *ended)
{
    const pith_dataset *set = NULL;
    pith_status status = pith_stream_next(stream, &set, s->job->error);
    if (status != PITH_OK)
        return status == PITH_BAD_DATA ? skip_line(s, "") : status;
    *ended = !set;
    if (!set)
        return PITH_OK;
    for (size_t i = 0; i < set->notices.count; i++)
        notice("%s", set->notices.text[i]);
    status = score_rows(s, set);
    if (status != PITH_BAD_DATA || set->data.rows > 1) /* an array comes whole, and fails whole */
        return status;
    char place[40];
    snprintf(place, sizeof place, "line %" PRIu64 ", on its own: ", pith_dataset_line(set, 0));
    return skip_line(s, place);
}

static pith_status score_stream(scorer *s)
{
    cli_job *job = s->job;
    pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
    pith_stream *stream;
    PITH_TRY(pith_stream_open(job->data_path, &options, &stream, job->error));
    signals_defer(); /* Ctrl-C ends a stream, and the summary still comes */
    pith_status status = PITH_OK;
    bool ended = false;
    while (status == PITH_OK && !ended && !stop_signal() && !ferror(stdout))
        status = score_next(s, stream, &ended);
    pith_stream_close(stream);
    if (status == PITH_OK && s->bad_lines && !s->scored && !stop_signal())
        return PITH_FAIL(job->error, PITH_BAD_DATA, "no line of standard input could be scored");
    return status == PITH_STOPPED ? PITH_OK : status;
}

static pith_status find_threshold(cli_job *job)
{
    const char *normal = job->flags[FLAG_CALIBRATE].text;
    if (normal) {
        pith_read_options options = job_read_options(job, PITH_SPLIT_TEST);
        options.labels = NULL; /* they are DATA's */
        PITH_TRY(job_read(job, normal, &options, &job->other));
        PITH_TRY(
            pith_calibrate(job->model, &job->other->data, false_alarms_asked(job), job->error));
    } else if (job->flags[FLAG_FALSE_ALARMS].given) {
        return WRONG_CALL(job, "--false-alarms moves the threshold, which takes normal rows: add "
                               "--calibrate NORMAL, or give the flag to `pith train --resume`");
    }
    explain_threshold(job->model);
    if (!pith_get_calibration(job->model).rows)
        say("warning: %s has no threshold, so `anomaly` stays empty; --calibrate NORMAL sets one",
            job->model_path);
    return PITH_OK;
}

static pith_status summarise(const scorer *s)
{
    if (s->bad_lines)
        say("warning: skipped %" PRIu64 " bad line%s", s->bad_lines, s->bad_lines == 1 ? "" : "s");
    if (s->calibration.rows && s->scored)
        notice("flagged %" PRIu64 " of %" PRIu64 " rows (%.3g%%)", s->flagged, s->scored,
               100.0 * (double)s->flagged / (double)s->scored);
    return ranking_report(s->job, &s->ranks);
}

static pith_status score(cli_job *job)
{
    PITH_TRY(job_load_model(job));
    PITH_TRY(find_threshold(job));
    scorer s;
    if (is_standard_stream(job->data_path)) {
        PITH_TRY(start(job, STREAM_RANKED_ROWS, &s));
        PITH_TRY(score_stream(&s));
    } else {
        PITH_TRY(job_read_data(job));
        PITH_TRY(start(job, job->data->data.labels ? job->data->data.rows : 0, &s));
        PITH_TRY(score_rows(&s, job->data));
    }
    return summarise(&s);
}

const cli_command score_command = {
    .name = "score",
    .bit = SCORE,
    .operands = "MODEL DATA",
    .flags = "",
    .summary = "find anomalies: a score and a flag for each row",
    .details =
        "Prints CSV, a line per row: its number, the columns that are not features, score "
        "(higher is stranger), anomaly (1 above the threshold that training set), and the "
        "features that contribute most. With labels, ROC AUC and average precision go to "
        "standard error. When DATA is -, each line is answered as it arrives, and a bad line "
        "is reported and skipped.",
    .example = "pith score model.safetensors today.csv > scores.csv",
    .run = score,
};
