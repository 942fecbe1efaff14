/* Training's progress: a bar on a terminal, and lines that stay few however many the epochs. */
#ifndef PITH_CLI_PROGRESS_H
#define PITH_CLI_PROGRESS_H

#include "pith/pith.h"

/* Set the first two, and zero the rest. */
typedef struct progress_view {
    uint32_t epochs;
    bool json;

    double first_time, first_epochs; /* at the first event: the rate is measured from there */
    double bar_time, line_time;      /* when each was last shown */
} progress_view;

void show_progress(progress_view *view, const pith_progress *progress);

typedef struct losses_text {
    char text[160];
} losses_text;

/* "loss 106.12 (KL 25.52), test 105.61" */
losses_text describe_losses(const pith_epoch *epoch);

#endif
