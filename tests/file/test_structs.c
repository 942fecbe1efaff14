/* The public structs keep their released layout, and have room to grow. */
#include "edit.h"

#include "pith/io.h"
#include "pith/kernels.h"
#include "pith/report.h"

#if UINTPTR_MAX > UINT32_MAX
#define HERE(on_64, on_32) (on_64)
#else
#define HERE(on_64, on_32) (on_32)
#endif

/* The offset of the last field of 0.1.0, and the size: on 64 bits, then on 32-bit Arm. It was not
 * released for a CPU that aligns 64-bit numbers to less. */
#define RELEASED(type, field, offset_64, size_64, offset_32, size_32)                              \
    _Static_assert(_Alignof(uint64_t) < 8 ||                                                       \
                       (offsetof(type, field) == HERE(offset_64, offset_32) &&                     \
                        sizeof(type) == HERE(size_64, size_32)),                                   \
                   #type " has changed: take a new field's room from `reserved`")

RELEASED(pith_error, message, 0, 512, 0, 512);
RELEASED(pith_layers, width, 4, 132, 4, 132);
RELEASED(pith_shape, channels, 8, 12, 8, 12);
RELEASED(pith_config, seed, 448, 648, 448, 648);
RELEASED(pith_setting, type, 32, 40, 16, 20);
RELEASED(pith_setting_text, text, 0, 384, 0, 384);
RELEASED(pith_data, full_scale, 56, 96, 32, 72);
RELEASED(pith_options, cancelled_user, 40, 112, 24, 96);
RELEASED(pith_buffer_info, last_use, 32, 40, 20, 24);
RELEASED(pith_info, full_scale, 48, 120, 40, 112);
RELEASED(pith_losses, objective, 24, 32, 24, 32);
RELEASED(pith_epoch, seconds, 32, 36, 32, 36);
RELEASED(pith_progress, notice, 56, 64, 48, 52);
RELEASED(pith_evaluation, variance_per_unit, 56, 96, 48, 88);
RELEASED(pith_calibration, source, 32, 40, 32, 40);
RELEASED(pith_tensor_info, count, 88, 96, 68, 72);
RELEASED(pith_gemm_args, activation, 100, 104, 52, 56);
RELEASED(pith_adam_args, step, 40, 48, 40, 48);
RELEASED(pith_analysis_options, cancelled_user, 24, 96, 20, 88);
RELEASED(pith_finding, remedy, 404, 824, 396, 816);
RELEASED(pith_diagnosis, sharpness, 13208, 13280, 13080, 13152);
RELEASED(pith_mixture, iterations, 48, 88, 32, 72);
RELEASED(pith_mixture_settings, progress_user, 48, 88, 32, 72);
RELEASED(pith_ranking, anomalies, 24, 64, 20, 56);
RELEASED(pith_contribution, excess, 8, 16, 4, 8);
RELEASED(pith_names, text, 8, 16, 4, 8);
RELEASED(pith_read_options, codes, 96, 168, 60, 128);
RELEASED(pith_dataset, notices, 160, 176, 112, 120);
RELEASED(pith_output, source, 80, 152, 48, 120);
RELEASED(pith_report_input, label_count, 48, 120, 28, 96);

/* The call passes with `record` cleared, and is refused with its last reserved item set. */
#define ROOM_IS_CHECKED(type, record, call)                                                        \
    do {                                                                                           \
        (record).reserved[COUNT_OF((record).reserved) - 1] = 1;                                    \
        REFUSED(PITH_INVALID, #type ".reserved", call);                                            \
        (record).reserved[COUNT_OF((record).reserved) - 1] = 0;                                    \
        OK(call);                                                                                  \
    } while (0)

Test(structs, the_cores_reserved_room_must_be_zero)
{
    pith_config config = config_of(2, "hidden=2 latent=1");
    pith_options options = {0};
    pith_data data = random_rows(8, 2, 1);
    pith_model *model;
    size_t bytes;
    ROOM_IS_CHECKED(pith_config, config, pith_arena_bytes(&config, NULL, &bytes, &last_error));
    ROOM_IS_CHECKED(pith_options, options, pith_create(&config, &options, &model, &last_error));
    ROOM_IS_CHECKED(pith_data, data, pith_train_step(model, &data, NULL, &last_error));
    ROOM_IS_CHECKED(pith_data, data,
                    pith_config_for_data(&config, &data, NULL, false, NULL, NULL, 0, &last_error));
    pith_destroy(model);

    pith_source_column column = {.profile.numbers = 1};
    pith_source source = {.width = 1, .columns = &column};
    pith_schema *schema;
    ROOM_IS_CHECKED(pith_source, source, pith_schema_create(&source, &schema, &last_error));
    pith_schema_destroy(schema);
    ROOM_IS_CHECKED(pith_profile, column.profile,
                    pith_schema_create(&source, &schema, &last_error));
    pith_schema_destroy(schema);
}

Test(structs, so_must_that_of_analysis_and_io)
{
    pith_data data = random_rows(8, 2, 1);
    pith_analysis_options options = {0};
    pith_mixture_settings settings = {0};
    pith_mixture mixture;
    ROOM_IS_CHECKED(pith_analysis_options, options,
                    pith_mixture_fit(data.values, 8, 2, NULL, &options, &mixture, &last_error));
    pith_mixture_free(&mixture);
    ROOM_IS_CHECKED(pith_mixture_settings, settings,
                    pith_mixture_fit(data.values, 8, 2, &settings, NULL, &mixture, &last_error));
    pith_mixture_free(&mixture);

    pith_read_options reading = {0};
    pith_dataset *set;
    ROOM_IS_CHECKED(pith_read_options, reading,
                    pith_dataset_open_memory("1,2\n3,5\n", 8, &reading, &set, &last_error));
    pith_dataset_close(set);

    pith_output output = {.values = data.values, .rows = 8, .features = 2, .shape = {2, 1, 1}};
    void *png;
    size_t size;
    ROOM_IS_CHECKED(pith_output, output, pith_write_png_memory(&output, &png, &size, &last_error));
    free(png);

    pith_model *model = model_of(2, "hidden=2 latent=1");
    pith_report_input input = {0};
    char *page;
    ROOM_IS_CHECKED(
        pith_report_input, input,
        pith_report_memory(model, &data, &input, NULL, &page, &size, NULL, &last_error));
    free(page);
    pith_destroy(model);
}

Test(structs, the_history_and_the_calibration_come_in_records_that_can_grow)
{
    pith_data data = table_rows(40, 3);
    pith_model *model =
        model_of(3, "hidden=4 latent=2 epochs=3 scaling=standard likelihood=gaussian "
                    "validation=0.2 patience=9");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    size_t count, index = 0;
    const pith_epoch *history = pith_history(model, &count);
    for (pith_epoch_info item; pith_epoch_at(model, index, &item); index++) {
        cr_assert(same_bits(&item.epoch, &history[index], sizeof item.epoch));
        cr_assert_eq(item.best, index + 1 == info_of(model).best_epoch);
    }
    cr_assert(index == 3 && count == 3);

    /* Before calibration the usual costs are 0, so the excess is the whole cost. */
    float cost[3], excess[3], score;
    pith_data row = some_rows(data, 0, 1);
    OK(pith_score(model, &row, &score, cost, &last_error));
    OK(pith_calibrate(model, &data, 0.1, &last_error));
    OK(pith_score(model, &row, &score, excess, &last_error));
    pith_calibration_info info;
    pith_get_calibration_info(model, &info);
    cr_assert(info.calibration.rows &&
              info.calibration.threshold == pith_get_calibration(model).threshold);
    for (size_t j = 0; j < 3; j++)
        ASSERT_NEAR(info.usual_cost[j], cost[j] - excess[j], 1e-5);
    pith_destroy(model);
}
