/* A diagnosis, as eval and report print it. */
#ifndef PITH_CLI_FINDINGS_H
#define PITH_CLI_FINDINGS_H

#include "cli/json.h"
#include "pith/analysis.h"

void print_findings(const pith_diagnosis *diagnosis);
json_t *findings_as_json(const pith_diagnosis *diagnosis);

#endif
