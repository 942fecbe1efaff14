#include "cli/threshold.h"

#include "cli/console.h"

#include <math.h>

double false_alarms_asked(const cli_job *job)
{
    const flag_value *asked = &job->flags[FLAG_FALSE_ALARMS];
    double stored = pith_get_calibration(job->model).asked;
    return stored > 0 && !asked->given ? stored : asked->real;
}

void explain_threshold(const pith_model *model)
{
    static const char *const kinds[] = {[PITH_FROM_GIVEN] = "normal",
                                        [PITH_FROM_VALIDATION] = "held-out",
                                        [PITH_FROM_TEST] = "test",
                                        [PITH_FROM_TRAINING] = "training"};
    pith_calibration set = pith_get_calibration(model);
    if (!set.rows)
        return;
    char basis[96];
    snprintf(basis, sizeof basis, "anomaly threshold %.4g, from %zu %s row%s", set.threshold,
             set.rows, kinds[set.source], plural(set.rows));
    if (set.source == PITH_FROM_TRAINING)
        notice("%s: fresh rows may pass it more often than %.2g%%; train with --validation 0.1, or "
               "score with --calibrate NORMAL",
               basis, 100 * set.false_alarms);
    else if (set.false_alarms > set.asked)
        notice("%s: too few for %.2g%% false alarms, which takes %.0f; expect %.*g%%", basis,
               100 * set.asked, ceil(1 / set.asked - 1),
               set.false_alarms < 1.1 * set.asked ? 3 : 2, /* digits that tell the two apart */
               100 * set.false_alarms);
    else
        notice("%s: expect %.2g%% false alarms", basis, 100 * set.false_alarms);
}
