#include "cli/threshold.h"

#include "cli/console.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char RATE_NOTE[] = "false_alarms", ROWS_NOTE[] = "threshold_rows";

/* Scoring a row costs as much as training on several, so the threshold takes only as many rows as
 * put this many above it. Its rate is then within about 10% of the one asked for; for images, whose
 * rows cost far more, 30%. */
enum { TABLE_ROWS_ABOVE = 100, IMAGES_ABOVE = 10 };

double false_alarms_asked(const cli_job *job)
{
    const flag_value *asked = &job->flags[FLAG_FALSE_ALARMS];
    const char *stored = pith_get_note(job->model, RATE_NOTE);
    return stored && !asked->given ? strtod(stored, NULL) : asked->real;
}

pith_status plan_threshold(cli_job *job, threshold_plan *plan)
{
    size_t held_out = pith_validation_rows(job->model, job->data->data.rows, NULL);
    bool use_test = !held_out && job->other;
    *plan =
        (threshold_plan){use_test ? job->other->data : job->data->data, false_alarms_asked(job)};

    size_t count = held_out ? held_out : plan->rows.rows;
    double above = job->data->shape.width ? IMAGES_ABOVE : TABLE_ROWS_ABOVE;
    size_t kept = (size_t)fmin((double)count, ceil(above / fmin(plan->false_alarms, 0.01)));
    size_t *select = job_allocate(job, held_out ? held_out : kept, 1, sizeof *select);
    if (!select)
        return PITH_NO_MEMORY;
    if (held_out)
        pith_validation_rows(job->model, job->data->data.rows, select);
    for (size_t i = 0; i < kept; i++) {
        size_t spread = (size_t)((uint64_t)i * count / kept);
        select[i] = held_out ? select[spread] : spread;
    }
    plan->rows.select = select;
    plan->rows.rows = kept;

    char rate[32];
    snprintf(rate, sizeof rate, "%.15g", plan->false_alarms);
    PITH_TRY(pith_set_note(job->model, RATE_NOTE, rate, job->error));
    const char *kind = use_test ? "test" : "training";
    return pith_set_note(job->model, ROWS_NOTE, held_out ? "held-out" : kind, job->error);
}

void explain_threshold(const cli_job *job)
{
    pith_calibration set = pith_get_calibration(job->model);
    double asked = false_alarms_asked(job);
    const char *kind = pith_get_note(job->model, ROWS_NOTE);
    if (!kind || job->flags[FLAG_CALIBRATE].given)
        kind = "normal";
    if (!strcmp(kind, "training"))
        notice("anomaly threshold %.4g, from %zu training row%s: fresh rows may pass it more often "
               "than %.2g%%; train with --validation 0.1, or score with --calibrate NORMAL",
               set.threshold, set.rows, plural(set.rows), 100 * set.false_alarms);
    else if (set.false_alarms > asked * 1.001)
        notice("anomaly threshold %.4g, from %zu %s row%s: too few for %.2g%% false alarms, which "
               "takes %.0f; expect %.2g%%",
               set.threshold, set.rows, kind, plural(set.rows), 100 * asked, ceil(1 / asked - 1),
               100 * set.false_alarms);
    else
        notice("anomaly threshold %.4g, from %zu %s rows: expect %.2g%% false alarms",
               set.threshold, set.rows, kind, 100 * set.false_alarms);
}
