#include "model/blueprint.h"

#include "base/error.h"
#include "base/reserved.h"
#include "base/sanitizer.h"
#include "config/settings.h"
#include "model/assemble.h"
#include "model/thread_contexts.h"
#include "os/memory.h"

#include <stdlib.h>

/* Under AddressSanitizer, buffers have poisoned gaps between them. */
#ifdef PITH_ASAN
#include <sanitizer/asan_interface.h>
#define RED_ZONE PITH_ALIGNMENT
#else
#define RED_ZONE 0
#define ASAN_POISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#define ASAN_UNPOISON_MEMORY_REGION(memory, bytes) ((void)(memory), (void)(bytes))
#endif

enum {
    INFERENCE_ROWS = 128,      /* in a pass, whatever the batch size of training */
    INFERENCE_FLOATS = 1 << 20 /* fewer rows, if they are wide */
};

/* The most rows in a pass, and the most rows times draws. */
typedef struct pass_size {
    size_t rows, draw_rows;
} pass_size;

static pass_size size_passes(const pith_config *c, bool training)
{
    size_t rows = max_size(min_size(INFERENCE_FLOATS / c->features, INFERENCE_ROWS), 1);
    if (!training)
        return (pass_size){rows, rows};
    rows = max_size(c->batch_size, div_up(rows, 2));
    return (pass_size){rows, max_size((size_t)c->batch_size * c->samples, rows)};
}

/* ---- Layout. Each function runs twice, and returns NULL while measuring: see builder.h. ---- */

static pith_graph copy_graph(pith_builder *b)
{
    pith_graph g = *b->graph;
    g.ops = pith_keep_copy(b, "graph", "operations", g.ops, g.op_count, sizeof *g.ops);
    g.values = pith_keep_copy(b, "graph", "values", g.values, g.value_count, sizeof *g.values);
    g.parameters = pith_keep_copy(b, "graph", "parameters", g.parameters, g.parameter_count,
                                  sizeof *g.parameters);
    g.tensors = pith_keep_copy(b, "graph", "tensors", g.tensors, g.tensor_count, sizeof *g.tensors);
    return g;
}

static float *keep_floats(pith_builder *b, pith_id parameter, const char *part)
{
    const pith_matrix *m = &b->matrices[parameter];
    return pith_keep(b, b->graph->parameters[parameter].name, part,
                     mul_sizes(m->depth, m->panels.padded), sizeof(float));
}

static pith_weights *lay_out_weights(pith_builder *b)
{
    const size_t features = b->config->features;
    pith_weights w = {.config = *b->config, .kernels = b->kernels, .graph = copy_graph(b)};
    pith_fill_unset(&w.config);
    for (pith_id id = 0; id < w.graph.parameter_count; id++) {
        const pith_parameter *p = &b->graph->parameters[id];
        b->matrices[id] = (pith_matrix){
            .depth = p->depth, .width = p->width, .panels = pith_cut_panels(b->kernels, p->width)};
        b->matrices[id].trained.weights = keep_floats(b, id, NULL);
    }
    w.matrices = pith_keep_copy(b, "model", "matrices", b->matrices, w.graph.parameter_count,
                                sizeof *w.matrices);
    for (size_t i = 0; i < pith_scale_array_count(w.config.scaling == PITH_SCALE_STANDARD); i++) {
        pith_scale_array array = pith_scale_array_at(&w.scales, i);
        *array.values = pith_keep(b, "scaling", array.name, features, sizeof(float));
    }
    if (pith_has_codebook(&w.config)) {
        w.codebook.columns = pith_keep(b, "codebook", "columns", features, sizeof(pith_coding));
        w.codebook.levels =
            pith_keep(b, "codebook", "levels", w.config.levels + (size_t)1, sizeof(double));
    }
    w.usual_cost = pith_keep(b, "score", "usual_cost", features, sizeof(float));
    return pith_keep_copy(b, "model", "weights", &w, 1, sizeof w);
}

static pith_slot lay_out_slot(pith_builder *b, pith_id id)
{
    pith_slot slot = {.update = b->lowering->updates[id]};
    pith_matrix *m = &b->matrices[id];
    if (slot.update != PITH_UPDATE_FROZEN) {
        slot.mean = m->trained.mean = keep_floats(b, id, "adam_mean");
        slot.square = m->trained.square = keep_floats(b, id, "adam_square");
    }
    if (slot.update == PITH_UPDATE_STORED || slot.update == PITH_UPDATE_MASKED)
        slot.gradient = m->gradient = keep_floats(b, id, "gradient");
    if (slot.update == PITH_UPDATE_MASKED)
        slot.mask = keep_floats(b, id, "mask");
    if (b->config->patience)
        slot.spare = keep_floats(b, id, "best");
    return slot;
}

static pith_trainer *lay_out_trainer(pith_builder *b)
{
    const size_t count = b->lowering->goal.train ? b->graph->parameter_count : 0;
    pith_trainer *trainer = pith_keep(b, "model", "trainer", 1, sizeof *trainer);
    pith_slot *slots = count ? pith_keep(b, "model", "slots", count, sizeof *slots) : NULL;
    for (pith_id id = 0; id < count; id++) {
        pith_slot slot = lay_out_slot(b, id);
        if (slots)
            slots[id] = slot;
    }
    double *per_feature =
        pith_keep(b, "sums", "per_feature", b->config->features, 3 * sizeof(double));
    if (trainer) {
        trainer->slots = slots;
        trainer->per_feature = per_feature;
    }
    return trainer;
}

static pith_model *lay_out(pith_blueprint *print, char *arena)
{
    pith_builder *b = &print->builder;
    const pith_model *source = print->recipe.source;
    pith_begin_layout(b, arena);
    pith_model *model = pith_keep(b, "model", "context", 1, sizeof *model);
    pith_weights *weights = source ? source->weights : lay_out_weights(b);
    pith_trainer *trainer = source ? source->trainer : lay_out_trainer(b);
    for (pith_id id = 0; source && id < b->graph->parameter_count; id++)
        b->matrices[id] = weights->matrices[id];
    const pass_size size = size_passes(b->config, b->lowering->goal.train);
    pith_lay_out_context(b, size.rows, size.draw_rows);
    pith_context *contexts = print->threads ? pith_lay_out_threads(print->threads, b) : NULL;
    if (model) {
        model->thread_contexts = contexts;
        model->weights = weights;
        model->trainer = trainer;
        model->context = b->context;
    }
    return model;
}

/* ---- Planning ---- */

static pith_status describe_new(pith_blueprint *print, pith_error *error)
{
    const pith_recipe *recipe = &print->recipe;
    pith_builder *b = &print->builder;
    PITH_TRY(pith_config_check(recipe->config, error));
    PITH_TRY(pith_kernels_select(print->options.isa, &b->kernels, error));
    if (print->options.isa == PITH_ISA_AUTO)
        print->options.isa = pith_isa_best();
    pith_begin_draft(&print->draft, recipe->config);
    (recipe->describe ? recipe->describe : pith_assemble)(&print->draft);
    if (print->draft.overflowed)
        return PITH_FAIL(error, PITH_INVALID, "this model has more than %d operations or tensors",
                         PITH_MAX_OPS);
    b->config = recipe->config;
    b->graph = &print->draft.graph;
    return PITH_OK;
}

static pith_status describe_shared(pith_blueprint *print, pith_error *error)
{
    const pith_model *source = print->recipe.source;
    pith_options *options = &print->options;
    if (options->isa != PITH_ISA_AUTO && options->isa != source->options.isa)
        return PITH_FAIL(error, PITH_INVALID, "the weights are laid out for isa %s, not %s",
                         pith_isa_name(source->options.isa), pith_isa_name(options->isa));
    options->isa = source->options.isa;
    options->inference_only = true;
    options->keep_gradients = false;
    options->threads = options->threads ? options->threads : 1;
    print->builder.config = &source->weights->config;
    print->builder.kernels = source->weights->kernels;
    print->builder.graph = &source->weights->graph;
    return PITH_OK;
}

static pith_goal goal_of(const pith_blueprint *print)
{
    /* Clipping needs the whole gradient before any weight changes. */
    const bool clips = print->builder.config->clip_norm > 0;
    return (pith_goal){.train = !print->options.inference_only,
                       .code_gradient = print->recipe.code_gradient,
                       .store_gradients = print->options.keep_gradients || clips,
                       .no_fusion = print->options.no_fusion};
}

static pith_status plan(pith_blueprint *print, pith_error *error)
{
    pith_builder *b = &print->builder;
    PITH_TRY(print->recipe.source ? describe_shared(print, error) : describe_new(print, error));
    const pith_goal goal = goal_of(print);
    pith_lower(b->graph, goal, &print->lowering);
    b->lowering = &print->lowering;
    const size_t rows = size_passes(b->config, goal.train).draw_rows;
    b->threads = (unsigned)min_size(pith_team_size(print->options.threads),
                                    pith_threads_earned(b->graph, rows, goal.train));
    if (b->threads > 1) {
        print->threads = pith_new_thread_plan(b, size_passes(b->config, false).rows, RED_ZONE);
        if (!print->threads)
            return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to plan the arena");
    }
    lay_out(print, NULL);
    if (b->overflowed)
        return PITH_FAIL(error, PITH_INVALID, "this model needs more than %d buffers",
                         PITH_MAX_BUFFERS);
    for (size_t i = 0; print->options.separate_buffers && i < b->buffer_count; i++) {
        pith_extend_life(b, i, 0);
        pith_extend_life(b, i, PITH_PERSISTENT);
    }
    print->plan = pith_plan_arena(b->buffers, b->buffer_count, RED_ZONE);
    print->bytes = add_sizes(print->plan.bytes, PITH_ALIGNMENT - 1);
    if (print->bytes > PTRDIFF_MAX)
        return PITH_FAIL(error, PITH_NO_MEMORY,
                         "this model needs more memory than the machine can address");
    return PITH_OK;
}

pith_status pith_new_blueprint(pith_recipe recipe, pith_blueprint **print, pith_error *error)
{
    PITH_TRY(PITH_CHECK_RESERVED(pith_options, recipe.options, error));
    /* Not cleared: most models touch only the start of each array. */
    pith_blueprint *p = malloc(sizeof *p);
    if (!p)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to plan the arena");
    p->recipe = recipe;
    p->threads = NULL;
    p->options = recipe.options ? *recipe.options : (pith_options){0};
    pith_status status = plan(p, error);
    if (status == PITH_OK)
        *print = p;
    else
        pith_free_blueprint(p);
    return status;
}

void pith_free_blueprint(pith_blueprint *print)
{
    free(print->threads);
    free(print);
}

/* ---- Building ---- */

static pith_status construct(pith_blueprint *print, pith_model **created, pith_error *error)
{
    const pith_builder *b = &print->builder;
    char *arena = print->options.arena;
    if (arena && print->options.arena_bytes < print->bytes)
        return PITH_FAIL(error, PITH_NO_MEMORY, "the arena has %zu bytes; this model needs %zu",
                         print->options.arena_bytes, print->bytes);
    void *allocation = arena ? NULL : pith_allocate_large(print->bytes);
    if (!arena && !allocation)
        return PITH_FAIL(error, PITH_NO_MEMORY, "cannot allocate an arena of %zu bytes",
                         print->bytes);
    arena = allocation ? allocation : arena + -(uintptr_t)arena % PITH_ALIGNMENT;
    ASAN_POISON_MEMORY_REGION(arena, print->plan.bytes);
    for (size_t i = 0; i < b->buffer_count; i++)
        ASAN_UNPOISON_MEMORY_REGION(arena + b->buffers[i].offset, b->buffers[i].bytes);

    pith_model *model = lay_out(print, arena);
    model->options = print->options;
    model->borrows = print->recipe.source != NULL;
    model->arena_bytes = print->bytes;
    model->allocation = allocation;
    model->arena = arena;
    if (!model->borrows) {
        const pith_config *c = b->config;
        pith_reset_scales(&model->weights->scales, c->features);
        model->weights->bare_schema =
            (pith_schema){.width = c->features / c->window, .shape = c->shape, .window = c->window};
    }
    pith_team_start(&model->team, b->threads);
    *created = model;
    return PITH_OK;
}

pith_status pith_build(pith_recipe recipe, size_t most_weights, pith_model **model,
                       pith_error *error)
{
    pith_blueprint *print;
    *model = NULL;
    PITH_TRY(pith_new_blueprint(recipe, &print, error));
    size_t weights = pith_count_weights(print->builder.graph);
    pith_status status =
        weights <= most_weights
            ? construct(print, model, error)
            : PITH_FAIL(error, PITH_BAD_FILE, "it is too short for its %zu weights", weights);
    pith_free_blueprint(print);
    return status;
}

void pith_release_arena(pith_model *model)
{
    ASAN_UNPOISON_MEMORY_REGION(model->arena, model->arena_bytes - (PITH_ALIGNMENT - 1));
    pith_free_large(model->allocation);
}
