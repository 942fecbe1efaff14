/* However a run is broken off and taken up again, it ends with the same bits. */
#include "support.h"

enum { FEATURES = 24, ROWS = 120 };

static pith_model *small_model(const char *schedule, const char *objective)
{
    char settings[256];
    snprintf(settings, sizeof settings, "hidden=16 latent=3 batch-size=10 %s %s", schedule,
             objective);
    describe_case("%s", settings);
    return model_of(FEATURES, settings);
}

static pith_model *reloaded(pith_model *model)
{
    pith_model *copy = saved_and_loaded(model, (pith_options){.threads = 1});
    pith_destroy(model);
    return copy;
}

Test(resume, seven_steps_and_five_are_twelve)
{
    pith_data data = pattern_rows(ROWS, FEATURES);
    pith_data seven = some_rows(data, 0, 70), five = some_rows(data, 70, 50);
    for (size_t i = 0; objective_at(i); i++) {
        pith_model *whole = small_model("", objective_at(i));
        pith_model *broken = small_model("", objective_at(i));
        OK(pith_train_step(whole, &data, NULL, &last_error));
        OK(pith_adapt(broken, &data, &last_error));
        OK(pith_train_step(broken, &seven, NULL, &last_error));
        broken = reloaded(broken);
        OK(pith_train_step(broken, &five, NULL, &last_error));
        cr_assert_eq(info_of(broken).steps, 12);
        cr_assert(same_files(whole, broken), "%s", current_case());
        pith_destroy(whole);
        pith_destroy(broken);
    }
}

static bool stop_after_an_epoch(const pith_progress *progress, void *user)
{
    (void)user;
    return progress->event != PITH_EVENT_EPOCH;
}

static void check_resumed(const char *schedule, const char *objective, const pith_data *data,
                          pith_progress_fn interrupt, void *user)
{
    pith_model *whole = small_model(schedule, objective),
               *broken = small_model(schedule, objective);
    OK(pith_fit(whole, data, data, NULL, NULL, &last_error));
    size_t breaks = 0;
    for (; pith_fit(broken, data, data, interrupt, user, NULL) == PITH_STOPPED; breaks++) {
        cr_assert_lt(breaks, 1000);
        broken = breaks % 3 == 2 ? broken : reloaded(broken);
    }
    cr_assert(breaks > 0 || interrupt != stop_after_an_epoch);
    cr_assert(same_files(whole, broken), "%s", current_case());
    pith_destroy(whole);
    pith_destroy(broken);
}

Test(resume, a_break_after_every_epoch_changes_nothing)
{
    pith_data data = pattern_rows(ROWS, FEATURES), noise = random_rows(40, FEATURES, 0.5);
    for (size_t i = 0; objective_at(i); i++)
        check_resumed("epochs=4 validation=0.2", objective_at(i), &data, stop_after_an_epoch, NULL);
    check_resumed("epochs=40 validation=0.3 patience=5 lr=0.03", "model=ae", &noise,
                  stop_after_an_epoch, NULL);
}

static bool stop_within_an_epoch(const pith_progress *progress, void *stops)
{

    bool stop = progress->event == PITH_EVENT_STEPS && progress->rows_done < progress->rows;
    *(int *)stops += stop;
    return !stop;
}

/* Progress within an epoch is reported by the clock, so the data grows until an epoch has one. */
Test(resume, a_break_within_an_epoch_changes_nothing)
{
    int stops = 0;
    for (size_t rows = 2000; stops < 2; rows *= 3) {
        cr_assert_lt(rows, 5000000);
        pith_data data = pattern_rows(rows, FEATURES);
        check_resumed(
            "epochs=2 batch-size=2 validation=0.1 patience=5 lr-schedule=cosine kl-warmup=1",
            "binarize=true denoise=0.1", &data, stop_within_an_epoch, &stops);
    }
}

Test(resume, a_finished_run_can_be_lengthened_even_from_kept_best_weights)
{
    pith_data data = random_rows(40, FEATURES, 0.5);
    const char *job = "model=ae hidden=64 latent=20 validation=0.3 patience=50 lr=0.03";
    pith_model *whole = small_model("epochs=30", job), *longer = small_model("epochs=20", job);
    OK(pith_fit(whole, &data, NULL, NULL, NULL, &last_error));
    OK(pith_fit(longer, &data, NULL, NULL, NULL, &last_error));
    cr_assert_lt(info_of(longer).best_epoch, 20);
    longer = reloaded(longer);
    OK(pith_set_epochs(longer, 30, &last_error));
    OK(pith_fit(longer, &data, NULL, NULL, NULL, &last_error));
    cr_assert(same_files(whole, longer));
    pith_destroy(whole);
    pith_destroy(longer);
}

static bool keep_notice(const pith_progress *progress, void *text)
{
    if (progress->event == PITH_EVENT_NOTICE)
        snprintf(text, sizeof last_error.message, "%s", progress->notice);
    return true;
}

static const char *notice_on_resuming(const char *schedule, const pith_data *first,
                                      const pith_data *second)
{
    pith_model *model = small_model("epochs=2", schedule);
    char *notice = scratch(sizeof last_error.message, 1);
    OK(pith_fit(model, first, NULL, NULL, NULL, &last_error));
    model = reloaded(model);
    OK(pith_set_epochs(model, 3, &last_error));
    OK(pith_fit(model, second, NULL, keep_notice, notice, &last_error));
    cr_assert_eq(info_of(model).epochs, 3);
    pith_destroy(model);
    return notice;
}

Test(resume, other_data_or_a_longer_cosine_works_and_gives_a_notice)
{
    pith_data data = pattern_rows(ROWS, FEATURES), other = pattern_rows(ROWS, FEATURES);
    cr_assert_str_empty(notice_on_resuming("", &data, &data));
    cr_assert(strstr(notice_on_resuming("", &data, &other), "data"));
    cr_assert(strstr(notice_on_resuming("lr-schedule=cosine", &data, &data), "cosine"));
    cr_assert(strstr(notice_on_resuming("lr-schedule=linear", &data, &data), "linear"));
}

Test(resume, data_far_from_the_old_is_not_taken_for_divergence)
{
    pith_data data = table_rows(ROWS, FEATURES);
    float *drifted = FLOATS((size_t)ROWS * FEATURES);
    for (size_t i = 0; i < (size_t)ROWS * FEATURES; i++)
        drifted[i] = ((const float *)data.values)[i] + 1e5F;
    pith_data later = float_rows(drifted, ROWS, FEATURES);
    pith_model *model =
        model_of(FEATURES, "hidden=8 latent=2 likelihood=gaussian scaling=standard activation=tanh "
                           "batch-size=30 epochs=1");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    OK(pith_set_epochs(model, 3, &last_error));
    OK(pith_fit(model, &later, NULL, NULL, NULL, &last_error));
    size_t count;
    const pith_epoch *history = pith_history(model, &count);
    cr_assert(count == 3 && history[1].loss > 1e6 && history[2].loss < history[1].loss);
    pith_destroy(model);
}
