/* Places buffers in one arena, so that those alive at the same time do not overlap. */
#ifndef PITH_PLAN_PLANNER_H
#define PITH_PLAN_PLANNER_H

#include <stddef.h>

#define PITH_ALIGNMENT 64

typedef struct pith_lifetime {
    size_t bytes;
    unsigned first, last; /* the stages that use it, both included */
    size_t offset;        /* the result: a multiple of PITH_ALIGNMENT */
    size_t next;          /* the result: the index of the next buffer by offset, or `count` */
} pith_lifetime;

typedef struct pith_plan {
    size_t bytes;  /* SIZE_MAX if they would overflow */
    size_t lowest; /* the index of the first buffer by offset */
} pith_plan;

/* Largest first, each at the lowest offset that is free for its whole life, with at least `gap`
 * spare bytes behind it. */
pith_plan pith_plan_arena(pith_lifetime *buffers, size_t count, size_t gap);

#endif
