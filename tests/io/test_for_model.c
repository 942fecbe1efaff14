/* Reading new data as a model's training data was read. */
#include "support.h"

TestSuite(for_model, .init = enter_scratch, .fini = leave_scratch);

static const char training[] = "when,a,\xb0\x43,kind\nMo,1,2,dog\nTu,3,4,cat\n";

static const pith_read_options *trained_on(const char *text, const pith_read_options *options,
                                           bool conditional)
{
    static pith_read_options reading;
    reading.model = model_of(load_text(text, options), conditional);
    return &reading;
}

Test(for_model, columns_match_by_name_in_any_order)
{
    const pith_read_options *options = trained_on("a,b\n1,2\n", NULL, false);
    const pith_dataset *set = load_text("b;extra;a\n1;2;\n3;4;\n", options);
    cr_expect_str_eq(table_of(set), "a,b=nan 1;nan 3");
    cr_expect_str_eq(joined(set->carried), "extra");
    EXPECT_HAS(text_refusal("a,c\n1,2\n", options),
               "no column 'b', which the model was trained on");
    EXPECT_HAS(text_refusal("a,b\n1,x\n2,y\n", options), "line 2, column 'b'");
}

Test(for_model, names_match_in_another_spelling_unless_that_is_a_column_too)
{
    const pith_read_options *options = trained_on("flow_rate,v,V\n1,2,3\n", NULL, false);
    cr_expect_str_eq(table_of(load_text("V,v,Flow Rate\n6,5,4\n", options)), "flow_rate,v,V=4 5 6");
    EXPECT_HAS(text_refusal("flow_rate,V\n1,2\n", options), "no column 'v'");
}

Test(for_model, the_decimal_mark_is_remembered_unless_the_file_shows_another)
{
    const pith_read_options *options = trained_on("a;b\n1.512;30,5\n", NULL, false);
    cr_expect_str_eq(values_of(load_text("a;b\n1.500;30\n", options)), "1500 30");
    cr_expect_str_eq(values_of(load_text("a;b\n1.500;30.25\n", options)), "1.5 30.25");
    cr_expect_str_eq(values_of(load_text("a,b\n1.500,30\n", options)), "1.5 30");
}

Test(for_model, numbers_that_speak_against_the_remembered_mark_are_refused)
{
    const pith_dataset *set =
        load_text("a;b\n1.512;30,5\n1.490;29,5\n1.505;30,25\n1.480;29,75\n", NULL);
    pith_model *model = model_of(set, false);
    MUST(pith_fit(model, &set->data, NULL, NULL, NULL, &error));
    cr_expect_str_eq(values_of(load_text("a;b\n1.500;30\n", OPTIONS(.model = model))), "1500 30");
    EXPECT_HAS(text_refusal("a;b\n1500;30.250\n", OPTIONS(.model = model)), "--decimal");
}

Test(for_model, units_and_missing_values_are_remembered)
{
    const pith_read_options *options =
        trained_on("a,b\n1,2 kg\n", OPTIONS(.missing_values = "ERR"), false);
    cr_expect_str_eq(values_of(load_text("a,b\nERR,3 kg\n1,4\n", options)), "nan 3;1 4");
    EXPECT_HAS(text_refusal("a,b\n1,2 g\n", options), "'g', but the model was trained on 'kg'");
    EXPECT_HAS(text_refusal("a,b\n1,2\n1,2\n1,2 g\n", options), "'g', but the column is in 'kg'");
}

Test(for_model, a_schema_serves_before_there_is_a_model)
{
    pith_schema *schema;
    MUST(pith_schema_copy(load_text("a,b\n1,2\n", NULL)->data.schema, &schema, &error));
    cr_expect_str_eq(table_of(load_text("b,c,a\n1,2,3\n", OPTIONS(.schema = schema))), "a,b=3 1");
    pith_schema_destroy(schema);
}

Test(for_model, a_row_must_reach_each_feature)
{
    EXPECT_HAS(text_refusal("a,b,c\n1,2\n3,4\n", trained_on("a,b,c\n1,2,3\n", NULL, false)),
               "line 2 has 2 cells, not 3");
}

Test(for_model, a_chosen_column_stays_a_feature)
{
    const pith_read_options *options =
        trained_on("id,label\n1,2\n", OPTIONS(.columns = "id,label"), false);
    const pith_dataset *set = load_text("label,id\n5,6\n", options);
    cr_expect_str_eq(table_of(set), "id,label=6 5");
    cr_expect_null(set->data.labels);
}

Test(for_model, without_a_header_columns_match_by_position)
{
    const pith_read_options *options = trained_on(training, OPTIONS(.label_column = "kind"), false);
    const pith_dataset *set = load_text("We,5,6,dog\n", options);
    cr_expect_str_eq(table_of(set), "a,\\xB0C=5 6");
    cr_expect_str_eq(labels_of(set), "dog:1");
    cr_expect_str_eq(values_of(load_text("5,6\n", options)), "5 6");
    EXPECT_HAS(text_refusal("5,6,7\n", options), "a row has 3 values, but the model takes 2");

    options = trained_on("9,8,7\n", OPTIONS(.ignore = "2"), false);
    cr_expect_str_eq(values_of(load_text("6,5,4\n", options)), "6 4");
    cr_expect_str_eq(values_of(load_text("x,y,z\n6,5,4\n", options)), "6 4");
    put_npy("a.npy", "<f4", false, "1, 2", (float[]){1, 2}, 8);
    cr_expect_str_eq(values_of(load("a.npy", options)), "1 2");
}

Test(for_model, classes_keep_their_numbers)
{
    const pith_read_options *by_kind = OPTIONS(.label_column = "kind");
    const char *fresh = "kind,\xb0\x43,a\ndog,1,2\nant,3,4\n";
    const pith_read_options *options = trained_on(training, by_kind, false);
    cr_expect_str_eq(labels_of(load_text(fresh, options)), "dog:1,ant:2");
    options = trained_on(training, by_kind, true);
    EXPECT_HAS(text_refusal(fresh, options), "the label 'ant' is not a class of the model");

    pith_dataset *known;
    MUST(pith_dataset_of_model(options->model, &known, &error));
    cr_expect_str_eq(joined(known->columns), "a,\\xB0C");
    cr_expect_eq(pith_names_find(known->classes, "dog"), 1);
    cr_expect_eq(pith_names_find(known->classes, "ant"), -1);
    pith_dataset_close(known);
}

Test(for_model, window_and_shape_come_from_the_model)
{
    const pith_read_options *options = trained_on("a\n1\n5\n", OPTIONS(.window = 2), false);
    cr_expect_str_eq(values_of(load_text("a\n7\n8\n4\n", options)), "7 8;8 4");

    options = trained_on("7,0,255,3,4\n", OPTIONS(.shape = {2, 2, 1}), false);
    const pith_dataset *set = load_text("2,9,8,0,0\n", options);
    cr_expect(set->shape.width == 2 && set->data.type == PITH_U8);
    cr_expect_str_eq(labels_of(set), "2:2");
    cr_expect_str_eq(values_of(load_text("9,8,0,0\n", options)), "9 8 0 0");
}

Test(for_model, pixels_match_by_name_if_they_have_the_same_names)
{
    const pith_read_options *options =
        trained_on("p,q,r,s\n0,255,3,4\n", OPTIONS(.shape = {2, 2, 1}), false);
    cr_expect_str_eq(values_of(load_text("s,r,q,p\n9,8,0,7\n", options)), "7 0 8 9");
    cr_expect_str_eq(labels_of(load_text("digit,s,r,q,p\n2,9,8,0,7\n", options)), "2:2");
    cr_expect_str_eq(values_of(load_text("a,b,c,d\n9,8,0,7\n", options)), "9 8 0 7");
}

Test(for_model, codes_are_floats_whatever_the_file)
{
    pith_read_options options = *trained_on(training, NULL, false);
    options.codes = true;
    static const char *const texts[] = {"n,z1,z0\n9,4,3\n", "3 4\n", "u,v\n3,4\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        cr_expect_str_eq(values_of(load_text(texts[i], &options)), "3 4");
    put_npy("a.npy", "<f8", false, "2,", (double[]){3, 4}, 16);
    const pith_dataset *set = load("a.npy", &options);
    cr_expect_str_eq(values_of(set), "3 4");
    cr_expect_eq(set->data.type, PITH_F32);
    EXPECT_HAS(text_refusal("5,2,3\n", &options), "the model has codes of 2");
}
