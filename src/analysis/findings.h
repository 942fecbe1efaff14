/* What the rules behind the findings share. */
#ifndef PITH_ANALYSIS_FINDINGS_H
#define PITH_ANALYSIS_FINDINGS_H

#include "analysis/trend.h"
#include "pith/analysis.h"

enum { LEAST_ROWS = 20 }; /* to estimate a variance from */

/* Appends to one of a finding's texts, with decimal points in every locale. */
#define SAY(text, ...) pith_append_text(text, sizeof(text), __VA_ARGS__)

__attribute__((format(printf, 3, 4))) void pith_append_text(char *text, size_t size,
                                                            const char *format, ...);

pith_finding *pith_add_finding(pith_diagnosis *diagnosis, pith_severity severity, const char *id,
                               const char *title);

static inline bool has(const pith_config *config, pith_capability capability)
{
    return pith_capabilities(config) & capability;
}

/* Such a model has no need to encode a feature that is unrelated to the others. */
static inline bool learns_its_noise(const pith_config *config)
{
    return has(config, PITH_HAS_DENSITY) && config->fixed_scale == 0 && config->beta <= 1;
}

/* ---- code_findings.c: how much of the code is used ---- */

/* Active units, and those that only look idle: in a VAE because these rows are few or alike, in a
 * plain auto-encoder because all its codes are small. */
uint32_t pith_units_in_use(const pith_config *config, const pith_evaluation *evaluation);

bool pith_code_is_empty(const pith_config *config, const pith_evaluation *evaluation,
                        uint32_t used);

/* Returns whether the posterior has collapsed, fully or partly. */
bool pith_find_collapse(const pith_config *config, const pith_evaluation *evaluation, uint32_t used,
                        pith_diagnosis *diagnosis);

/* For an empty code that is no fault. */
void pith_find_needless_code(const pith_config *config, const pith_evaluation *evaluation,
                             pith_diagnosis *diagnosis);
void pith_find_unused_units(const pith_config *config, uint32_t used, pith_diagnosis *diagnosis);

/* ---- history_findings.c: how training went ---- */

trend pith_trend_of(const pith_model *model, const pith_evaluation *evaluation);
void pith_check_history(const pith_model *model, trend t, bool collapsed,
                        pith_diagnosis *diagnosis);

#endif
