#include "infer/batches.h"

#include "base/error.h"
#include "os/clock.h"

#include <math.h>

enum {
    MOST_DRAWS_IN_BATCH = 1 << 15, /* so that a cancellation is noticed soon */
    FEWEST_OWN_ROWS = 24           /* with fewer each, threads had better share out the weights */
};

typedef struct batching {
    pith_model *model;
    const pith_selection *selection;
    pith_batch_job job;
    size_t done;
    bool bad_value;
} batching;

/* A round gives each thread a batch of its own, or all of them one to share. */
typedef struct round_of_batches {
    batching *all;
    const pith_context *contexts;
    size_t batches, rows;
    atomic_bool bad_value;
} round_of_batches;

static pith_pass pass_of(const round_of_batches *r, size_t batch)
{
    const span rows = even_part(r->rows, r->batches, batch);
    pith_pass pass = pith_new_pass(r->all->model, r->all->selection->reader);
    pass.context = &r->contexts[batch];
    pass.team = r->batches > 1 ? pith_team_of_one() : pass.team;
    pass.rows = rows.count;
    pass.round_row = rows.first;
    pass.first_row = r->all->done + rows.first;
    return pass;
}

static void run_batch(void *context, size_t batch, unsigned worker)
{
    (void)worker;
    round_of_batches *r = context;
    const batching *b = r->all;
    pith_pass pass = pass_of(r, batch);
    for (size_t row = 0; b->selection->reader && row < pass.rows; row++)
        pass.context->picked[row] = pith_selected_row(b->selection, (size_t)pass.first_row + row);
    b->job.run(b->model, &pass, b->job.context);
    if (pass.bad_value)
        r->bad_value = true;
}

static void plan_round(batching *b, round_of_batches *r)
{
    const pith_model *model = b->model;
    const size_t left = b->selection->rows.count - b->done, threads = model->team.present;
    const bool own = threads > 1 && left >= threads &&
                     b->job.draws_at_once <= model->thread_contexts->most_rows &&
                     mul_sizes(left, b->job.draws) >= threads * FEWEST_OWN_ROWS;
    r->all = b;
    r->contexts = own ? model->thread_contexts : &model->context;
    r->batches = own ? threads : 1;
    const size_t each =
        min_size(min_size(r->contexts->most_rows,
                          max_size(r->contexts->most_draw_rows / b->job.draws_at_once, 1)),
                 div_up(MOST_DRAWS_IN_BATCH, b->job.draws));
    r->rows = min_size(left, r->batches * each);
}

static void run_for_a_while(void *context)
{
    batching *b = context;
    const double deadline = pith_seconds() + PITH_POLL_SECONDS;
    do {
        round_of_batches r = {0};
        plan_round(b, &r);
        pith_team_for(&b->model->team, r.batches, run_batch, &r);
        for (size_t batch = 0; b->job.collect && batch < r.batches; batch++) {
            pith_pass pass = pass_of(&r, batch);
            b->job.collect(b->model, &pass, b->job.context);
        }
        b->done += r.rows;
        b->bad_value = r.bad_value;
    } while (!b->bad_value && b->done < b->selection->rows.count && pith_seconds() < deadline);
}

pith_status pith_for_batches(pith_model *model, const pith_selection *selection, pith_batch_job job,
                             pith_error *error)
{
    const pith_options *options = &model->options;
    const size_t rows = selection->rows.count;
    job.draws = max_size(job.draws, 1);
    job.draws_at_once = max_size(job.draws_at_once, 1);
    batching b = {model, selection, job, 0, false};
    while (b.done < rows) {
        if (b.done && options->cancelled && options->cancelled(options->cancelled_user))
            return PITH_FAIL(error, PITH_STOPPED, "cancelled");
        bool together = pith_worth_threads(model, mul_sizes(rows - b.done, job.draws), false);
        pith_team_run(&model->team, together, run_for_a_while, &b);
        if (b.bad_value)
            PITH_TRY(pith_check_values(selection->reader, model->context.target.values, error));
    }
    return PITH_OK;
}

pith_row_estimates pith_importance_sample(pith_pass *pass, size_t draws)
{
    const pith_context *c = pass->context;
    const size_t rows = pass->rows;
    const pith_row_estimates estimates = pith_estimates_of(pass);
    /* Per row, the least cost so far, and the sum of exp(least - cost). */
    double *least = estimates.nll, *total = estimates.reconstruction, *sum = total + rows;
    for (size_t row = 0; row < rows; row++) {
        least[row] = INFINITY;
        sum[row] = total[row] = 0;
    }
    pith_run_forward(pass, PITH_ENCODER, PITH_ENCODER);
    for (size_t done = 0; done < draws; done += pass->draws) {
        pass->first_draw = done;
        pass->draws = min_size(c->most_draw_rows / max_size(rows, 1), draws - done);
        pith_run_forward(pass, PITH_LATENT, PITH_LIKELIHOOD);
        for (size_t draw = 0, at = 0; draw < pass->draws; draw++) {
            for (size_t row = 0; row < rows; row++, at++) {
                double cost = (double)c->row_loss[at] + c->log_ratio[at];
                total[row] += c->row_loss[at];
                if (cost < least[row]) {
                    sum[row] = sum[row] * exp(cost - least[row]) + 1;
                    least[row] = cost;
                } else if (cost < INFINITY) {
                    sum[row] += expf((float)(least[row] - cost));
                }
            }
        }
    }
    for (size_t row = 0; row < rows; row++) {
        least[row] -= log(sum[row] / (double)draws);
        total[row] /= (double)draws;
    }
    return estimates;
}
