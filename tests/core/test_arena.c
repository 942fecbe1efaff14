/* The arena: its exact size, its layout, and that sharing memory changes nothing. */
#include "guarded.h"

enum { FEATURES = 84, ROWS = 150 };

static pith_config config_for(const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=37 latent=5 batch-size=70 epochs=1 %s", objective);
    describe_case("%s", settings);
    return config_of(FEATURES, settings);
}

static size_t bytes_for(const pith_config *config, pith_options options)
{
    size_t bytes = 0;
    OK(pith_arena_bytes(config, &options, &bytes, &last_error));
    return bytes;
}

static pith_model *trained(const pith_config *config, pith_options options, const pith_data *data)
{
    pith_model *model = model_from(config, options);
    OK(pith_fit(model, data, data, NULL, NULL, &last_error));
    return model;
}

/* The arena starts as NaNs, so whatever is read before it is written shows. */
Test(arena, the_queried_size_is_enough_at_any_alignment_and_with_any_contents)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_config config = config_for(objective_at(i));
        pith_model *expected = trained(&config, (pith_options){0}, &data);
        size_t bytes = bytes_for(&config, (pith_options){0}), shift = random_between(1, 63);
        for (size_t before = 0; before <= shift; before += shift) {
            unsigned char *memory = guarded(bytes + shift, 1);
            pith_options options = {.arena = memory + before, .arena_bytes = bytes};
            pith_model *model = trained(&config, options, &data);
            cr_assert(same_files(model, expected), "%s", current_case());
            cr_assert_eq(info_of(model).arena_bytes, bytes);
            pith_destroy(model);
            for (size_t j = 0; j < shift; j++)
                ASSERT_NEAR(memory[before ? j : bytes + j], 0xFF, 0);
        }
        pith_destroy(expected);
    }
}

Test(arena, too_small_an_arena_is_refused_with_the_need)
{
    pith_config config = config_for("");
    size_t bytes = bytes_for(&config, (pith_options){0});
    pith_options options = {.arena = guarded(bytes - 1, 1), .arena_bytes = bytes - 1};
    char need[32];
    snprintf(need, sizeof need, "%zu", bytes);
    pith_model *model = NULL;
    REFUSED(PITH_NO_MEMORY, need, pith_create(&config, &options, &model, &last_error));
    cr_assert_null(model);
}

Test(arena, sharing_memory_changes_no_bit_and_storing_gradients_only_the_rounding)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    for (size_t i = 0; objective_at(i); i++) {
        pith_config config = config_for(objective_at(i));
        pith_model *shared = trained(&config, (pith_options){0}, &data);
        pith_model *apart = trained(&config, (pith_options){.separate_buffers = true}, &data);
        pith_model *stored = trained(&config, (pith_options){.keep_gradients = true}, &data);
        cr_assert(same_files(shared, apart), "%s", current_case());
        cr_assert_leq(info_of(shared).arena_bytes, info_of(apart).arena_bytes);
        size_t count = info_of(shared).parameters;
        ASSERT_NEAR(relative_error(weights_of(stored), weights_of(shared), count), 0, 1e-4);
        pith_destroy(shared);
        pith_destroy(apart);
        pith_destroy(stored);
    }
}

typedef struct layout {
    pith_buffer_info buffers[512];
    size_t count, arena_bytes, sharing;
} layout;

static void check_buffer(const pith_buffer_info *b, void *user)
{
    layout *seen = user;
    cr_assert(b->name[0] && b->offset + b->bytes <= seen->arena_bytes, "%s", current_case());
    for (const pith_buffer_info *a = seen->buffers; a < seen->buffers + seen->count; a++) {
        bool shares = b->bytes && b->offset < a->offset + a->bytes;
        bool together = a->persistent || b->persistent ||
                        (a->first_use <= b->last_use && b->first_use <= a->last_use);
        cr_assert(a->offset <= b->offset && !(shares && together), "%s: %s", current_case(),
                  b->name);
        seen->sharing += shares;
    }
    cr_assert_lt(seen->count, COUNT_OF(seen->buffers));
    seen->buffers[seen->count++] = *b;
}

Test(arena, the_layout_shares_memory_only_between_buffers_that_never_meet)
{
    size_t sharing[2] = {0, 0};
    for (size_t i = 0; objective_at(i); i++) {
        for (int separate = 0; separate < 2; separate++) {
            pith_config config = config_for(objective_at(i));
            pith_options options = {.separate_buffers = separate};
            layout seen = {.arena_bytes = bytes_for(&config, options)};
            OK(pith_arena_layout(&config, &options, check_buffer, &seen, &last_error));
            sharing[separate] += seen.sharing;
        }
    }
    cr_assert(sharing[0] > 0 && sharing[1] == 0);
}

Test(arena, the_reference_job_fits_in_11_mib_and_inference_in_less_than_half)
{
    pith_config config = config_of(784, "");
    FOR_EACH_ISA (isa) {
        size_t training = bytes_for(&config, (pith_options){.isa = isa, .threads = 2});
        pith_options inference = {.isa = isa, .threads = 2, .inference_only = true};
        cr_assert_leq(training, 11 << 20);
        cr_assert_lt(bytes_for(&config, inference), training / 2);
    }
}

Test(arena, a_model_too_large_for_memory_is_an_error)
{
    pith_config config = config_of(PITH_MAX_WIDTH, "hidden=16777216,16777216");
    pith_model *model = NULL;
    pith_options options = {.arena = FLOATS(1024), .arena_bytes = 4096};
    pith_status status = pith_create(&config, &options, &model, &last_error);
    cr_assert(status == PITH_NO_MEMORY || status == PITH_INVALID, "%s", last_error.message);
}
