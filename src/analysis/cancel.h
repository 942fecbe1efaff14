/* Polling for cancellation. Header-only, because the report uses it too. */
#ifndef PITH_ANALYSIS_CANCEL_H
#define PITH_ANALYSIS_CANCEL_H

#include "base/error.h"
#include "base/sizes.h"
#include "pith/analysis.h"

enum { WORK_BETWEEN_POLLS = 1 << 25 }; /* multiply-adds: some tens of milliseconds */

/* Call it on the caller's thread. `options` may be NULL. */
static inline pith_status check_cancelled(const pith_analysis_options *options, pith_error *error)
{
    if (options && options->cancelled && options->cancelled(options->cancelled_user))
        return PITH_FAIL(error, PITH_STOPPED, "stopped");
    return PITH_OK;
}

/* How many items of `work` multiply-adds each may pass between two polls; at least one. */
static inline size_t items_between_polls(size_t work)
{
    return max_size(WORK_BETWEEN_POLLS / max_size(work, 1), 1);
}

/* For a loop over such items: polls after each stretch of them. */
static inline pith_status check_cancelled_after(size_t item, size_t work,
                                                const pith_analysis_options *options,
                                                pith_error *error)
{
    return (item + 1) % items_between_polls(work) ? PITH_OK : check_cancelled(options, error);
}

#endif
