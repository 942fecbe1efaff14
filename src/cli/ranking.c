#include "cli/ranking.h"

#include "cli/console.h"

#include <math.h>
#include <string.h>

pith_status ranking_start(cli_job *job, size_t capacity, ranking *ranks)
{
    *ranks = (ranking){.normal = job->flags[FLAG_NORMAL].text,
                       .scores = job_allocate(job, capacity, 1, sizeof *ranks->scores),
                       .anomalous = job_allocate(job, capacity, 1, sizeof *ranks->anomalous),
                       .capacity = capacity};
    return ranks->scores && ranks->anomalous ? PITH_OK : PITH_NO_MEMORY;
}

static bool is_normal(ranking *ranks, const char *label)
{
    if (ranks->normal)
        return !strcmp(label, ranks->normal);
    const pith_label_meaning meaning = pith_meaning_of_label(label);
    ranks->unclear |= meaning == PITH_LABEL_UNCLEAR; /* digits, or -1 and 1 */
    return meaning == PITH_LABEL_NORMAL;
}

void ranking_add(ranking *ranks, const char *label, float score)
{
    size_t place = (size_t)(ranks->seen++ % ranks->capacity);
    ranks->scores[place] = score;
    ranks->anomalous[place] = !is_normal(ranks, label);
}

pith_status ranking_report(cli_job *job, const ranking *ranks)
{
    if (ranks->seen == 0)
        return PITH_OK;
    bool partial = ranks->seen > ranks->capacity;
    pith_ranking result;
    PITH_TRY(pith_rank_scores(ranks->scores, ranks->anomalous,
                              partial ? ranks->capacity : (size_t)ranks->seen, &result,
                              job->error));
    if (ranks->unclear || (result.anomalies == result.rows && !ranks->normal))
        notice("for ROC AUC, name the label of normal rows with --normal");
    else if (isnan(result.roc_auc))
        notice("no ROC AUC: %s row has the normal label", result.anomalies ? "no" : "every");
    else
        say("ROC AUC %.4f, average precision %.4f (labels call %zu of %s%zu rows anomalous)",
            result.roc_auc, result.average_precision, result.anomalies, partial ? "the last " : "",
            result.rows);
    return PITH_OK;
}
