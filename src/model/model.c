/* Creating, sharing and destroying a model. */
#include "model/model.h"

#include "base/error.h"
#include "graph/share.h"
#include "model/blueprint.h"

#include <math.h>

enum { WORK_PER_THREAD = 4 << 20 }; /* multiply-adds in a step or a call that earn a thread */

size_t pith_threads_earned(const pith_graph *graph, size_t rows, bool training)
{
    /* Training has three products for each of inference's. */
    const size_t products = mul_sizes(graph->multiply_adds, mul_sizes(rows, training ? 3 : 1));
    const size_t weights =
        mul_sizes(pith_count_weights(graph), training ? PITH_COST_ADAM : PITH_COST_FETCH);
    return 1 + add_sizes(products, weights) / WORK_PER_THREAD;
}

bool pith_worth_threads(const pith_model *model, size_t rows, bool training)
{
    return pith_threads_earned(&model->weights->graph, rows, training) > 4;
}

pith_status pith_create(const pith_config *config, const pith_options *options, pith_model **model,
                        pith_error *error)
{
    PITH_TRY(
        pith_build((pith_recipe){.config = config, .options = options}, SIZE_MAX, model, error));
    pith_draw_weights(*model);
    return PITH_OK;
}

pith_status pith_share(const pith_model *model, const pith_options *options, pith_model **shared,
                       pith_error *error)
{
    return pith_build((pith_recipe){.source = model, .options = options}, SIZE_MAX, shared, error);
}

void pith_destroy(pith_model *model)
{
    if (!model)
        return;
    pith_team_stop(&model->team);
    if (!model->borrows) {
        pith_schema_destroy(model->weights->schema);
        pith_release_notes(model);
    }
    pith_release_arena(model);
}

const pith_config *pith_get_config(const pith_model *model) { return &model->weights->config; }

void pith_get_info(const pith_model *model, pith_info *info)
{
    *info = (pith_info){
        .isa = model->options.isa,
        .threads = model->team.size,
        .arena_bytes = model->arena_bytes,
        .parameters = pith_count_weights(&model->weights->graph),
        .steps = model->trainer->state.steps,
        .epochs = model->trainer->state.epochs,
        .best_epoch = model->trainer->state.best_epoch,
        .stopped_early = model->trainer->state.stopped_early,
        .resumable = !model->options.inference_only,
        .capabilities = pith_capabilities(&model->weights->config),
        .full_scale = model->weights->scales.pixels.full_scale,
        .zero_level =
            fmin(model->weights->scales.pixels.black, 0) * model->weights->scales.pixels.full_scale,
    };
}

pith_pass pith_new_pass(pith_model *model, const pith_reader *reader)
{
    return (pith_pass){.config = &model->weights->config,
                       .graph = &model->weights->graph,
                       .context = &model->context,
                       .kernels = model->weights->kernels,
                       .team = &model->team,
                       .reader = reader,
                       .codebook = &model->weights->codebook,
                       .draws = 1};
}

void pith_forget_derived(pith_model *model)
{
    model->trainer->state.best_epoch = 0;
    model->trainer->state.stopped_early = false;
    model->weights->calibration = (pith_calibration){.asked = model->weights->calibration.asked};
}
