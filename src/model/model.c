/* Sizing, creating and destroying a model. */
#include "model/model.h"

#include "base/error.h"
#include "base/sanitizer.h"
#include "model/nodes.h"
#include "os/memory.h"

#include <math.h>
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

enum { WORK_PER_THREAD = 4 << 20 }; /* multiply-adds in a step or a call that earn a thread */

typedef struct blueprint {
    pith_builder builder;
    pith_options options;
    pith_plan plan;
    size_t bytes; /* with room to align the arena */
} blueprint;

static size_t work_of(const pith_graph *graph, size_t rows, bool training)
{
    /* Adam costs as much as some 64 rows' multiply-adds, and fetching the weights as 12. */
    return mul_sizes(graph->multiply_adds,
                     training ? add_sizes(mul_sizes(rows, 3), 64) : add_sizes(rows, 12));
}

bool pith_worth_threads(const pith_model *model, size_t rows, bool training)
{
    return work_of(&model->graph, rows, training) >= (size_t)4 * WORK_PER_THREAD;
}

static pith_scales describe_scales(pith_builder *b)
{
    pith_scales scales = {0};
    const size_t count = pith_scale_array_count(b->config->scaling == PITH_SCALE_STANDARD);
    for (size_t i = 0; i < count; i++) {
        pith_scale_array array = pith_scale_array_at(&scales, i);
        *array.values = pith_keep(b, "scaling", array.name, b->config->features, sizeof(float));
    }
    return scales;
}

/* Returns the model, or NULL while measuring. */
static pith_model *describe(pith_builder *b, char *arena)
{
    const pith_config *c = b->config;
    pith_begin_graph(b, arena);
    pith_model *model = pith_keep(b, "model", "state", 1, sizeof *model);
    pith_assemble(b);
    pith_scales scales = describe_scales(b);
    float *usual_cost = pith_keep(b, "score", "usual_cost", c->features, sizeof(float));
    double *per_feature = pith_keep(b, "sums", "per_feature", c->features, 3 * sizeof(double));
    double *per_unit = pith_keep(b, "sums", "per_unit", c->latent, 3 * sizeof(double));
    double *per_row = pith_keep(b, "sums", "per_row", b->graph.most_rows, 2 * sizeof(double));
    pith_end_graph(b);
    if (model) {
        model->scales = scales;
        model->usual_cost = usual_cost;
        model->per_feature = per_feature;
        model->per_unit = per_unit;
        model->per_row = per_row;
    }
    return model;
}

static pith_status draw_up(blueprint *print, const pith_config *config, pith_error *error)
{
    pith_builder *b = &print->builder;
    pith_options *options = &print->options;
    PITH_TRY(pith_config_check(config, error));
    PITH_TRY(pith_kernels_select(options->isa, &b->kernels, error));
    if (options->isa == PITH_ISA_AUTO)
        options->isa = pith_isa_best();
    b->config = config;
    b->options = options;

    describe(b, NULL); /* to learn how much work there is for threads */
    size_t work = work_of(&b->graph, b->graph.most_draw_rows, !options->inference_only);
    b->threads = (unsigned)min_size(pith_team_size(options->threads), 1 + work / WORK_PER_THREAD);
    describe(b, NULL);
    print->plan = pith_plan_arena(b->buffers, b->buffer_count, RED_ZONE);
    print->bytes = add_sizes(print->plan.bytes, PITH_ALIGNMENT - 1);
    if (print->bytes > PTRDIFF_MAX)
        return PITH_FAIL(error, PITH_NO_MEMORY,
                         "this model needs more memory than the machine can address");
    return PITH_OK;
}

/* On success the caller frees *print. */
static pith_status new_blueprint(const pith_config *config, const pith_options *options,
                                 blueprint **print, pith_error *error)
{
    *print = calloc(1, sizeof **print);
    if (!*print)
        return PITH_FAIL(error, PITH_NO_MEMORY, "no memory to plan the arena");
    if (options)
        (*print)->options = *options;
    pith_status status = draw_up(*print, config, error);
    if (status != PITH_OK)
        free(*print);
    return status;
}

pith_status pith_arena_bytes(const pith_config *config, const pith_options *options, size_t *bytes,
                             pith_error *error)
{
    blueprint *print;
    PITH_TRY(new_blueprint(config, options, &print, error));
    *bytes = print->bytes;
    free(print);
    return PITH_OK;
}

pith_status pith_arena_layout(const pith_config *config, const pith_options *options,
                              void (*visit)(const pith_buffer_info *buffer, void *user), void *user,
                              pith_error *error)
{
    blueprint *print;
    PITH_TRY(new_blueprint(config, options, &print, error));
    const pith_builder *b = &print->builder;
    for (size_t i = print->plan.lowest; i < b->buffer_count; i = b->buffers[i].next) {
        const pith_lifetime *life = &b->buffers[i];
        bool persistent = life->last == PITH_PERSISTENT;
        visit(&(pith_buffer_info){b->names[i], life->offset, life->bytes, persistent, life->first,
                                  persistent ? 0 : life->last},
              user);
    }
    free(print);
    return PITH_OK;
}

static size_t count_weights(const pith_parameter *parameters, size_t count)
{
    size_t weights = 0;
    for (size_t i = 0; i < count; i++)
        weights = add_sizes(weights, parameters[i].info.count);
    return weights;
}

static pith_status construct(blueprint *print, pith_model **created, pith_error *error)
{
    pith_builder *b = &print->builder;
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

    pith_model *model = describe(b, arena);
    model->config = *b->config;
    model->options = print->options;
    model->kernels = b->kernels;
    model->arena_bytes = print->bytes;
    model->allocation = allocation;
    model->arena = arena;
    model->graph = b->graph;
    pith_reset_scales(&model->scales, model->config.features);
    pith_team_start(&model->team, b->threads);
    *created = model;
    return PITH_OK;
}

pith_status pith_create_blank(const pith_config *config, const pith_options *options,
                              size_t most_weights, pith_model **model, pith_error *error)
{
    blueprint *print;
    *model = NULL;
    PITH_TRY(new_blueprint(config, options, &print, error));
    size_t weights = count_weights(print->builder.parameters, print->builder.graph.parameter_count);
    pith_status status =
        weights <= most_weights
            ? construct(print, model, error)
            : PITH_FAIL(error, PITH_BAD_FILE, "it is too short for its %zu weights", weights);
    free(print);
    return status;
}

pith_status pith_create(const pith_config *config, const pith_options *options, pith_model **model,
                        pith_error *error)
{
    PITH_TRY(pith_create_blank(config, options, SIZE_MAX, model, error));
    pith_draw_weights(*model);
    return PITH_OK;
}

void pith_destroy(pith_model *model)
{
    if (!model)
        return;
    pith_team_stop(&model->team);
    pith_release_notes(model);
    ASAN_UNPOISON_MEMORY_REGION(model->arena, model->arena_bytes - (PITH_ALIGNMENT - 1));
    pith_free_large(model->allocation);
}

const pith_config *pith_get_config(const pith_model *model) { return &model->config; }

void pith_get_info(const pith_model *model, pith_info *info)
{
    *info = (pith_info){
        .isa = model->options.isa,
        .threads = model->team.size,
        .arena_bytes = model->arena_bytes,
        .parameters = count_weights(model->graph.parameters, model->graph.parameter_count),
        .steps = model->state.steps,
        .epochs = model->state.epochs,
        .best_epoch = model->state.best_epoch,
        .stopped_early = model->state.stopped_early,
        .resumable = !model->options.inference_only,
        .full_scale = model->scales.pixels.full_scale,
        .zero_level = fmin(model->scales.pixels.black, 0) * model->scales.pixels.full_scale,
    };
}

pith_pass pith_new_pass(pith_model *model, const pith_reader *reader)
{
    return (pith_pass){.config = &model->config,
                       .graph = &model->graph,
                       .kernels = model->kernels,
                       .team = &model->team,
                       .reader = reader,
                       .draws = 1};
}

void pith_forget_derived(pith_model *model)
{
    model->state.best_epoch = 0;
    model->state.stopped_early = false;
    model->state.calibration = (pith_calibration){.asked = model->state.calibration.asked};
    model->best_in_use = false;
}
