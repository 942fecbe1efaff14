/* The schema in a model file, and the notes that stood for it in format 1. */
#include "edit.h"

#include "pith/io.h"

static void expect_schema(const pith_model *model, const char *text)
{
    json_t *found = item_of(model, "pith.schema"), *expected = text ? json_of(text) : NULL;
    char *shown = json_dumps(found, 0);
    cr_assert(found == expected || json_equal(found, expected), "%s", shown ? shown : "none");
    free(shown);
    json_decref(expected);
    json_decref(found);
}

Test(schema_file, all_of_a_tables_schema_comes_back)
{
    static const char table[] = "user_id;Gr\xC3\xB6\xC3\x9F\x65;price;\"a \"\"b\"\"\";label\n"
                                "u1;1,5 kg;$3;-9;cat\nu2;2,5 kg;$4;ERR;dog\nu3;0,5 kg;$1;2;cat\n";
    pith_read_options options = {.columns = "price,Gr\xC3\xB6\xC3\x9F\x65,a \"b\"",
                                 .missing_values = "-9,ERR"};
    pith_dataset *set;
    OK(pith_dataset_open_memory(table, strlen(table), &options, &set, &last_error));
    pith_model *model = model_of(3, "hidden=2");
    OK(pith_set_schema(model, set->data.schema, &last_error));
    pith_dataset_close(set);
    expect_schema(model, "{'columns': [{'name': 'user_id', 'role': 'id'},"
                         "{'name': 'Gr\\u00F6\\u00DFe', 'feature': 1,"
                         " 'unit': {'before': '', 'after': 'kg'}},"
                         "{'name': 'price', 'feature': 0, 'unit': {'before': '$', 'after': ''}},"
                         "{'name': 'a \\'b\\''}, {'name': 'label', 'role': 'label'}],"
                         "'header': true, 'decimal': ',', 'classes': ['cat', 'dog'],"
                         "'missing_values': ['-9', 'ERR']}");

    pith_model *loaded = saved_and_loaded(model, (pith_options){0});
    const pith_schema *schema = pith_get_schema(loaded);
    cr_assert(same_files(model, loaded));
    cr_assert(schema->features.count == 3 && schema->missing_number_count == 1);
    cr_assert_str_eq(schema->features.text[0], "price");
    cr_assert_eq(schema->missing_numbers[0], -9);
    pith_destroy(loaded);
    pith_destroy(model);
}

static pith_status load_schema(const char *settings, const char *json, pith_model **loaded)
{
    pith_model *model = model_of(2, settings);
    pith_status status =
        load_edited(model, (file_edit){.key = "pith.schema", .json = json}, loaded);
    pith_destroy(model);
    return status;
}

Test(schema_file, every_role_and_form_is_saved_as_it_was_read)
{
    static const char *const cases[][2] = {
        {"", "{}"},
        {"", "{'features': ['a', 'b']}"},
        {"", "{'columns': [{'name': '1'}, {'name': '2'}], 'features': ['a', 'b']}"},
        {"window=2", "{'columns': [{'name': 'a'}], 'header': true, 'decimal': '.'}"},
        {"shape=2x1", "{'columns': [{'name': '1'}], 'resized': true}"},
        {"", "{'columns': [{'name': 'a'}, {'name': 'b'}, {'name': 'c', 'role': 'padding'},"
             "{'name': 'd', 'role': 'other_label'}, {'name': 'e', 'role': 'index'},"
             "{'name': 'f', 'role': 'time'}, {'name': 'g', 'role': 'text'},"
             "{'name': 'h', 'role': 'empty'}, {'name': 'i', 'role': 'ignored'},"
             "{'name': 'j', 'role': 'extra'}]}"},
    };
    pith_model *loaded;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(load_schema(cases[i][0], cases[i][1], &loaded));
        expect_schema(loaded, cases[i][1]);
        pith_destroy(loaded);
    }
    OK(load_schema("", "{'later': 1, 'columns': [{'name': 'a', 'later': 2}, {'name': 'b'}]}",
                   &loaded));
    expect_schema(loaded, "{'columns': [{'name': 'a'}, {'name': 'b'}]}");
    pith_destroy(loaded);
}

Test(schema_file, one_that_does_not_hold_together_is_refused)
{
    static const char *const schemas[] = {
        "[]",
        "{'columns': 3}",
        "{'columns': [{'name': 'a'}]}",
        "{'columns': [{'name': 'a'}], 'resized': true}",
        "{'columns': [{'name': 'a'}, {'name': 'b'}, {'name': 'c'}]}",
        "{'columns': [{'name': 'a'}, {}]}",
        "{'columns': [{'name': 'a'}, {'name': 'b', 'feature': 0}]}",
        "{'columns': [{'name': 'a'}, {'name': 'b', 'feature': 2}]}",
        "{'columns': [{'name': 'a'}, {'name': 'b', 'feature': -1}]}",
        "{'columns': [{'name': 'a'}, {'name': 'b', 'feature': 4294967297}]}",
        "{'columns': [{'name': 'a'}, {'name': 'b', 'unit': {'after': 'twelve bytes'}}]}",
        ("{'columns': [{'name': 'a'}, {'name': 'b'}, {'name': 'c', 'role': 'label'},"
         "{'name': 'd', 'role': 'label'}]}"),
        "{'features': ['a']}",
        "{'features': ['a', 2]}",
        "{'classes': 'cat'}",
        "{'decimal': ';'}",
        "{'header': 1}",
    };
    for (size_t i = 0; i < COUNT_OF(schemas); i++) {
        pith_model *loaded;
        describe_case("%s", schemas[i]);
        REFUSED(PITH_BAD_FILE, "its schema", load_schema("", schemas[i], &loaded));
    }
}

Test(schema_file, format_1_notes_become_a_schema_and_the_users_own_stay)
{
    static const struct {
        const char *settings, *notes, *schema, *kept;
    } cases[] = {
        {"",
         "{'columns': '[\\'b\\',\\'a\\']', 'header': '[\\'a\\',\\'id\\',\\'y\\',\\'b\\']',"
         "'label_column': '[\\'y\\']', 'classes': '[\\'cat\\']', 'row_shape': '[1,2]', 'by': 'me'}",
         "{'columns': [{'name': 'a', 'feature': 1}, {'name': 'id', 'role': 'extra'},"
         "{'name': 'y', 'role': 'label'}, {'name': 'b', 'feature': 0}], 'header': true,"
         "'classes': ['cat']}",
         "{'row_shape': '[1,2]', 'by': 'me'}"},
        {"", "{'columns': '[\\'2\\',\\'3\\']', 'header': '[\\'1\\',\\'2\\',\\'3\\']'}",
         "{'columns': [{'name': '1', 'role': 'extra'}, {'name': '2'}, {'name': '3'}]}", "{}"},
        {"", "{'columns': '[\\'1\\',\\'2\\']'}", NULL, "{}"},
        {"shape=2x1", "{'label_column': '[\\'y\\']', 'resized': 'true'}",
         "{'columns': [{'name': 'y', 'role': 'label'}], 'resized': true}", "{}"},
        {"", "{'columns': 'a, b', 'classes': '[1]', 'header': '[\\'a\\']', 'resized': 'no'}", NULL,
         "{'columns': 'a, b', 'classes': '[1]', 'header': '[\\'a\\']', 'resized': 'no'}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pith_model *model = model_of(2, cases[i].settings), *loaded;
        file_edit edit = {.format = "1", .key = "pith.notes", .json = cases[i].notes};
        OK(load_edited(model, edit, &loaded));
        expect_schema(loaded, cases[i].schema);
        json_t *notes = item_of(loaded, "pith.notes"), *kept = json_of(cases[i].kept);
        cr_assert(json_equal(notes, kept), "case %zu", i);
        json_decref(kept);
        json_decref(notes);
        pith_destroy(loaded);
        pith_destroy(model);
    }
}
