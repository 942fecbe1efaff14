#ifndef PITH_MODEL_ASSEMBLE_H
#define PITH_MODEL_ASSEMBLE_H

#include "graph/draft.h"

/* Writes down the whole graph that d->config asks for. */
void pith_assemble(pith_draft *d);

/* The first operation of every graph: gathers the picked rows, scaled, and their labels. */
pith_id pith_add_source(pith_draft *d);

#endif
