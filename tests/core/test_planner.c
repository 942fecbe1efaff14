/* The planner, on seeded random lifetimes. */
#include "plan/planner.h"
#include "support.h"

enum { STAGES = 12, MOST_BUFFERS = 40 };

static void check_plan(const pith_lifetime *buffers, size_t count, size_t gap, pith_plan plan)
{
    size_t end_to_end = 0;
    for (size_t i = 0; i < count; i++) {
        const pith_lifetime *a = &buffers[i];
        ASSERT_NEAR(a->offset % PITH_ALIGNMENT, 0, 0);
        cr_assert_leq(a->offset + a->bytes + gap, plan.bytes, "%s", current_case());
        end_to_end += round_up(a->bytes + gap, PITH_ALIGNMENT);
        for (const pith_lifetime *b = buffers; b < a; b++) {
            size_t start = max_size(a->offset, b->offset);
            size_t end = min_size(a->offset + a->bytes, b->offset + b->bytes) + gap;
            if (a->first <= b->last && b->first <= a->last && start < end)
                cr_assert_fail("%s: buffer %zu overlaps a live one", current_case(), i);
        }
    }
    cr_assert_leq(plan.bytes, end_to_end, "%s", current_case());

    size_t listed = 0, offset = 0;
    for (size_t i = plan.lowest; i < count && listed <= count; i = buffers[i].next, listed++) {
        cr_assert_geq(buffers[i].offset, offset, "%s", current_case());
        offset = buffers[i].offset;
    }
    cr_assert_eq(listed, count, "%s", current_case());
}

/* What no plan can do better than. */
static size_t busiest_stage(const pith_lifetime *buffers, size_t count, size_t gap)
{
    size_t most = 0;
    for (unsigned stage = 0; stage < STAGES; stage++) {
        size_t live = 0;
        for (size_t i = 0; i < count; i++)
            if (buffers[i].first <= stage && stage <= buffers[i].last)
                live += round_up(buffers[i].bytes + gap, PITH_ALIGNMENT);
        most = max_size(most, live);
    }
    return most;
}

Test(planner, live_buffers_never_overlap_and_little_is_wasted)
{
    double used = 0, needed = 0;
    for (unsigned seed = 0; seed < 500; seed++) {
        seed_random(seed);
        describe_case("seed %u", seed);
        pith_lifetime buffers[MOST_BUFFERS];
        size_t count = random_between(0, MOST_BUFFERS), gap = seed % 2 ? 0 : random_between(1, 70);
        for (size_t i = 0; i < count; i++) {
            unsigned first = (unsigned)random_between(0, STAGES - 1);
            buffers[i] = (pith_lifetime){.first = first};
            buffers[i].last = (unsigned)random_between(first, STAGES - 1);
            buffers[i].bytes =
                random_chance(0.3) ? 64 * random_between(0, 2) : random_between(1, 5000);
        }
        pith_plan plan = pith_plan_arena(buffers, count, gap);
        check_plan(buffers, count, gap, plan);
        used += (double)plan.bytes;
        needed += (double)busiest_stage(buffers, count, gap);
    }
    cr_assert_lt(used / needed, 1.05);
}

Test(planner, a_chain_of_stages_needs_two_buffers)
{
    pith_lifetime buffers[STAGES];
    for (unsigned i = 0; i < STAGES; i++)
        buffers[i] = (pith_lifetime){.bytes = 640, .first = i, .last = i + 1};
    cr_assert_eq(pith_plan_arena(buffers, STAGES, 0).bytes, 1280);
}

Test(planner, sizes_that_overflow_give_size_max)
{
    pith_lifetime buffers[3] = {{.bytes = SIZE_MAX / 2}, {.bytes = SIZE_MAX / 2}, {.bytes = 100}};
    cr_assert_eq(pith_plan_arena(buffers, 3, 0).bytes, SIZE_MAX);
    buffers[0].bytes = SIZE_MAX - 3;
    cr_assert_eq(pith_plan_arena(buffers, 1, 16).bytes, SIZE_MAX);
}
