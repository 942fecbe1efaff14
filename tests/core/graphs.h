/* Models from graphs that no settings describe. */
#ifndef PITH_TESTS_CORE_GRAPHS_H
#define PITH_TESTS_CORE_GRAPHS_H

#include "model/blueprint.h"
#include "support.h"

/* `describe` may be NULL for the graph of the settings. */
pith_model *described_model(void (*describe)(pith_draft *), const pith_config *config,
                            pith_options options);

/* Values with several readers, before and after an activation, joined by sums and concatenation. */
void describe_branches(pith_draft *d);

#endif
