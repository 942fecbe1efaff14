/* Files from a later pith: what they need is refused by name, and the rest is passed over. */
#include "edit.h"

#include "config/settings.h"

static pith_model *trained(void)
{
    pith_data data = table_rows(20, 3);
    pith_model *model = model_of(3, "hidden=4 latent=2 epochs=2 scaling=standard likelihood=mse");
    OK(pith_fit(model, &data, NULL, NULL, NULL, &last_error));
    return model;
}

Test(later_files, what_this_build_lacks_is_refused_by_its_name)
{
    static const struct {
        const char *name;
        file_edit edit;
    } cases[] = {
        {"setting 'wormholes=3'", {.key = "pith.config", .json = "{'wormholes': '3'}"}},
        {"setting 'likelihood=zipf'", {.key = "pith.config", .json = "{'likelihood': 'zipf'}"}},
        {"setting 'latent=8x8'", {.key = "pith.config", .json = "{'latent': '8x8'}"}},
        {"feature 'tied_weights'", {.key = "pith.requires", .json = "['tied_weights']"}},
        {"column type 'colour'",
         {.key = "pith.schema", .json = "{'columns': [{'name': 'a', 'type': 'colour'}]}"}},
        {"column role 'oracle'",
         {.key = "pith.schema", .json = "{'columns': [{'name': 'a', 'role': 'oracle'}]}"}},
        {"tensor 'encoder.gate.weight'", {.tensor = "encoder.gate.weight"}},
        {"tensor 'pith.scaling.power'",
         {.tensor = "pith.scaling.power", .options.inference_only = true}},
        {"tensor 'pith.adam.largest'", {.tensor = "pith.adam.largest"}},
    };
    pith_model *model = trained(), *loaded;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        REFUSED(PITH_UNSUPPORTED, cases[i].name, load_edited(model, cases[i].edit, &loaded));
        cr_assert_null(loaded);
    }
    REFUSED(PITH_BAD_FILE, "version 99", load_edited(model, (file_edit){.format = "99"}, &loaded));
    REFUSED(PITH_BAD_FILE, "required features",
            load_edited(model, (file_edit){.key = "pith.requires", .json = "[1]"}, &loaded));
    pith_destroy(model);
}

Test(later_files, what_is_optional_is_passed_over)
{
    static const file_edit edits[] = {
        {.key = "pith.requires", .json = "[]"},
        {.key = "pith.provenance", .json = "'a later pith'"},
        {.key = "pith.state", .json = "{'energy': {'joules': 3}}"},
        {.tensor = "pith.optional.thumbnail"},
    };
    pith_model *model = trained(), *loaded;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        OK(load_edited(model, edits[i], &loaded));
        cr_assert(same_files(model, loaded), "edit %zu", i);
        pith_destroy(loaded);
    }
    OK(load_edited(model,
                   (file_edit){.tensor = "pith.adam.largest", .options.inference_only = true},
                   &loaded));
    cr_assert(same_weights(model, loaded));
    pith_destroy(loaded);
    pith_destroy(model);
}

/* So a pith that lacks a setting opens every file that does not use it. */
Test(later_files, a_setting_after_format_1_is_written_only_when_in_use)
{
    enum { FORMAT_1_SETTINGS = 34 };
    for (size_t used = 0; used < 2; used++) {
        pith_model *model = model_of(4, used ? "hidden=2 invert=true" : "hidden=2");
        json_t *settings = item_of(model, "pith.config");
        cr_assert_eq(json_object_size(settings), FORMAT_1_SETTINGS + used);
        cr_assert_eq(json_object_get(settings, "invert") != NULL, used);
        json_decref(settings);
        pith_destroy(model);
    }
}

/* A file that lacks a setting means this value, so it may never change. List here each later
 * setting whose value is not zero. */
Test(later_files, the_value_of_an_absent_setting_is_fixed)
{
    pith_config config, fixed = {0};
    pith_config_init(&config, 1);
    OK(apply_settings(&fixed, "adam-beta1=0.9 adam-beta2=0.999 adam-epsilon=1e-8 "
                              "decoder-width=48 decoder-depth=2 decoder-reach=3 decoder-hints=2 "
                              "prior-components=64 imputer-depth=2"));
    const pith_field *field;
    for (size_t i = 0; (field = pith_field_at(i)); i++)
        cr_expect(field->offset <= offsetof(pith_config, seed) ||
                      same_bits((char *)&config + field->offset, (char *)&fixed + field->offset,
                                field->size),
                  "%s", field->setting.name);
}
