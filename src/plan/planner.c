#include "plan/planner.h"

#include "base/sizes.h"

#include <stdbool.h>

#define UNPLACED SIZE_MAX

static size_t footprint(const pith_lifetime *buffer, size_t gap)
{
    return mul_sizes(div_up(add_sizes(buffer->bytes, gap), PITH_ALIGNMENT), PITH_ALIGNMENT);
}

static bool coexist(const pith_lifetime *a, const pith_lifetime *b)
{
    return a->first <= b->last && b->first <= a->last;
}

static size_t largest_unplaced(const pith_lifetime *buffers, size_t count)
{
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        if (buffers[i].next == UNPLACED &&
            (best == count || buffers[i].bytes > buffers[best].bytes))
            best = i;
    }
    return best;
}

pith_plan pith_plan_arena(pith_lifetime *buffers, size_t count, size_t gap)
{
    pith_plan plan = {.bytes = 0, .lowest = count};
    for (size_t i = 0; i < count; i++)
        buffers[i].next = UNPLACED;
    for (size_t placed = 0; placed < count; placed++) {
        size_t index = largest_unplaced(buffers, count);
        pith_lifetime *buffer = &buffers[index];
        size_t need = footprint(buffer, gap), offset = 0;
        for (size_t i = plan.lowest; i < count; i = buffers[i].next) {
            if (buffers[i].offset >= add_sizes(offset, need))
                break;
            if (coexist(buffer, &buffers[i]))
                offset =
                    max_size(offset, add_sizes(buffers[i].offset, footprint(&buffers[i], gap)));
        }
        buffer->offset = offset;
        plan.bytes = max_size(plan.bytes, add_sizes(offset, need));

        size_t *link = &plan.lowest;
        while (*link < count && buffers[*link].offset <= offset)
            link = &buffers[*link].next;
        buffer->next = *link;
        *link = index;
    }
    return plan;
}
