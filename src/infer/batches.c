#include "infer/batches.h"

#include "base/error.h"
#include "os/clock.h"

#include <math.h>

enum { MOST_DRAWS_IN_BATCH = 1 << 15 }; /* so that a cancellation is noticed soon */

typedef struct batching {
    pith_model *model;
    const pith_selection *selection;
    size_t batch_rows, done;
    pith_batch_fn batch;
    void *context;
    bool bad_value;
} batching;

static void run_for_a_while(void *context)
{
    batching *b = context;
    const pith_selection *s = b->selection;
    double deadline = pith_seconds() + PITH_POLL_SECONDS;
    do {
        pith_pass pass = pith_new_pass(b->model, s->reader);
        pass.rows = min_size(b->batch_rows, s->rows.count - b->done);
        pass.first_row = b->done;
        for (size_t row = 0; s->reader && row < pass.rows; row++)
            pass.context->picked[row] = pith_selected_row(s, b->done + row);
        b->batch(b->model, &pass, b->context);
        b->done += pass.rows;
        b->bad_value = pass.bad_value;
    } while (!b->bad_value && b->done < s->rows.count && pith_seconds() < deadline);
}

pith_status pith_for_batches(pith_model *model, const pith_selection *selection, size_t draws,
                             pith_batch_fn batch, void *context, pith_error *error)
{
    const pith_options *options = &model->options;
    size_t rows = selection->rows.count;
    size_t batch_rows = min_size(model->context.most_rows, div_up(MOST_DRAWS_IN_BATCH, draws));
    batching b = {model, selection, batch_rows, 0, batch, context, false};
    while (b.done < rows) {
        if (b.done && options->cancelled && options->cancelled(options->cancelled_user))
            return PITH_FAIL(error, PITH_STOPPED, "cancelled");
        bool together = pith_worth_threads(model, mul_sizes(rows - b.done, draws), false);
        pith_team_run(&model->team, together, run_for_a_while, &b);
        if (b.bad_value)
            PITH_TRY(pith_check_values(selection->reader, model->context.target.values, error));
    }
    return PITH_OK;
}

const double *pith_importance_sample(pith_model *model, pith_pass *pass, size_t draws,
                                     double *reconstruction)
{
    const pith_context *c = &model->context;
    const size_t rows = pass->rows;
    /* Per row, the least cost so far, and the sum of exp(least - cost). */
    double *least = c->per_row, *sum = least + rows, total = 0;
    for (size_t row = 0; row < rows; row++) {
        least[row] = INFINITY;
        sum[row] = 0;
    }
    pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    for (size_t done = 0; done < draws; done += pass->draws) {
        pass->first_draw = done;
        pass->draws = min_size(c->most_draw_rows / max_size(rows, 1), draws - done);
        pith_run_forward(pass, PITH_LATENT, PITH_LIKELIHOOD);
        for (size_t draw = 0, at = 0; draw < pass->draws; draw++) {
            for (size_t row = 0; row < rows; row++, at++) {
                double cost = (double)c->row_loss[at] + c->log_ratio[at];
                total += c->row_loss[at];
                if (cost < least[row]) {
                    sum[row] = sum[row] * exp(cost - least[row]) + 1;
                    least[row] = cost;
                } else if (cost < INFINITY) {
                    sum[row] += expf((float)(least[row] - cost));
                }
            }
        }
    }
    for (size_t row = 0; row < rows; row++)
        least[row] -= log(sum[row] / (double)draws);
    *reconstruction += total / (double)draws;
    return least;
}
