/* Files of each format give what the pith that wrote them gave. fixtures/make_model_files.py made
 * them; the new rows of a table have their columns in reverse order. */
#include "edit.h"

#include "pith/io.h"

typedef struct fixture {
    int format;
    const json_t *entry;
} fixture;

static const char *path_in(int format, const char *name)
{
    enum { ROOM = 4096 };
    char *path = scratch(ROOM, 1);
    snprintf(path, ROOM, PITH_SOURCE_DIR "/tests/fixtures/format-%d/%s", format, name);
    return path;
}

static const char *path_of(fixture f, const char *key)
{
    const char *name = json_string_value(json_object_get(f.entry, key));
    return name ? path_in(f.format, name) : NULL;
}

static pith_dataset *read_for(const pith_model *model, const char *path)
{
    pith_dataset *set = NULL;
    OK(pith_dataset_open(path, &(pith_read_options){.model = model}, &set, &last_error));
    return set;
}

static void expect_values(fixture f, const char *key, const float *got, size_t count)
{
    const json_t *expected = json_object_get(f.entry, key);
    cr_assert_eq(count, json_array_size(expected));
    for (size_t i = 0; i < count; i++) {
        double value = json_number_value(json_array_get(expected, i));
        describe_case("format %d, %s, %s[%zu]", f.format,
                      json_string_value(json_object_get(f.entry, "model")), key, i);
        ASSERT_NEAR(got[i], value, 1e-5 * fmax(1, fabs(value)));
    }
}

static void expect_results(fixture f, pith_model *model)
{
    pith_dataset *set = read_for(model, path_of(f, "data"));
    const pith_data *data = &set->data;
    float *out = FLOATS(data->rows * data->features);
    OK(pith_encode(model, data, out, NULL, &last_error));
    expect_values(f, "codes", out, data->rows * pith_get_config(model)->latent);
    OK(pith_score(model, data, out, NULL, &last_error));
    expect_values(f, "scores", out, data->rows);
    OK(pith_reconstruct(model, data, out, &last_error));
    expect_values(f, "rebuilt", out, data->rows * data->features);
    pith_dataset_close(set);
}

static void resume(fixture f, pith_model *model)
{
    pith_dataset *set = read_for(model, path_of(f, "resume"));
    cr_assert_lt(info_of(model).epochs, pith_get_config(model)->epochs);
    OK(pith_fit(model, &set->data, NULL, NULL, NULL, &last_error));
    pith_dataset_close(set);
}

static void check_fixture(fixture f, pith_isa isa)
{
    pith_model *models[2];
    OK(pith_load(path_of(f, "model"), &(pith_options){.isa = isa}, &models[0], &last_error));
    models[1] = saved_and_loaded(models[0], (pith_options){.isa = isa});
    for (size_t i = 0; i < 2; i++) {
        if (path_of(f, "resume"))
            resume(f, models[i]);
        expect_results(f, models[i]);
    }
    cr_assert(same_files(models[0], models[1]));
    pith_destroy(models[1]);
    pith_destroy(models[0]);
}

Test(released_files, give_the_same_results_as_they_are_and_saved_again)
{
    for (int format = 1; format <= PITH_FORMAT_VERSION; format++) {
        json_t *entries = json_load_file(path_in(format, "expected.json"), 0, NULL);
        cr_assert_gt(json_array_size(entries), 0, "format %d has no files", format);
        for (size_t i = 0; i < json_array_size(entries); i++)
            FOR_EACH_ISA(isa)
        check_fixture((fixture){format, json_array_get(entries, i)}, isa);
        json_decref(entries);
    }
}
