/* Writing down a graph, one operation after another. */
#ifndef PITH_GRAPH_DRAFT_H
#define PITH_GRAPH_DRAFT_H

#include "graph/graph.h"

/* A graph with room to grow. If an array fills up, its last entry is reused and `overflowed` is
 * set, so that one check at the end is enough. */
typedef struct pith_draft {
    const pith_config *config;
    pith_graph graph;
    bool overflowed;
    pith_op ops[PITH_MAX_OPS];
    pith_value values[PITH_MAX_OPS];
    pith_parameter parameters[PITH_MAX_PARAMETERS];
    pith_tensor tensors[PITH_MAX_TENSORS];
} pith_draft;

void pith_begin_draft(pith_draft *draft, const pith_config *config);

/* The operations since the last section ended belong to this one. */
void pith_end_section(pith_draft *draft, pith_section section);

/* Freezes the parameters of the operations from `first` up to, but without, `end`. */
void pith_freeze_ops(pith_draft *draft, pith_id first, pith_id end);

typedef struct pith_name {
    char text[sizeof((pith_op *)NULL)->name];
} pith_name;

__attribute__((format(printf, 1, 2))) pith_name pith_format_name(const char *format, ...);

/* The name of a value's producer. */
const char *pith_value_name(const pith_graph *graph, pith_id value);

/* Appends an operation, and returns its output, which is shaped as `output` says. PITH_NONE stands
 * for an input that it does not have, and an output of width 0 for no output. */
pith_id pith_add_op(pith_draft *draft, const struct pith_op_kind *kind, const char *name,
                    pith_id first_input, pith_id second_input, pith_value output);

/* Gives the last operation a new parameter, named "<operation>.<part>". */
pith_id pith_add_parameter(pith_draft *draft, const char *part, size_t depth, size_t width);

/* Lets the last operation use an earlier one's parameter. */
void pith_use_parameter(pith_draft *draft, pith_id parameter);

/* Lists "<owner>.<part>" among the tensors that are initialised, saved and loaded. Every column of
 * a parameter belongs to one tensor. */
void pith_add_tensor(pith_draft *draft, const char *owner, const char *part, pith_tensor tensor);

/* Gives the last operation a saved vector that starts as zeros, and that the optimiser leaves
 * alone. */
void pith_add_statistic(pith_draft *draft, const char *part, size_t width);

/* Some columns of a parameter of depth 1, as a tensor of rank 1. */
pith_tensor pith_vector_tensor(pith_id parameter, span columns, size_t fan_in);

/* A whole parameter as a tensor of [depth][width]; and as [width][depth], like a dense layer's. */
pith_tensor pith_matrix_tensor(const pith_draft *draft, pith_id parameter, size_t fan_in);
pith_tensor pith_linear_tensor(const pith_draft *draft, pith_id parameter, span columns,
                               size_t fan_in);

#endif
