/* The schema's rules, through the C API: roles, the label, matching, units and classes. */
#include "support.h"

enum { ROWS = 30, MOST_COLUMNS = 12 };

/* A column's cells, by the letter after its name. */
static pith_profile profile_of(char kind)
{
    pith_profile profile = {0};
    for (int row = 0; row < ROWS && kind != 'e'; row++) {
        if (kind == 'w')
            pith_profile_word(&profile, "word", 4);
        else
            pith_profile_number(&profile, kind == 'c'   ? row              /* counts */
                                          : kind == 'b' ? row % 2          /* binary */
                                          : kind == 'u' ? 1.7e9 + 60 * row /* Unix time */
                                                        : sin(row + 1));   /* real */
    }
    return profile;
}

/* From "name:kind,name,...", where the kind is real unless given; "name:kg" has that unit. */
static pith_source table(const char *text, pith_source source)
{
    pith_source_column *columns = scratch(MOST_COLUMNS, sizeof *columns);
    char *rest = memcpy(scratch(strlen(text) + 1, 1), text, strlen(text));
    source.columns = columns;
    for (char *kind; (kind = strsep(&rest, ",")); source.width++) {
        pith_source_column *column = &columns[source.width];
        column->name = strsep(&kind, ":");
        bool unit = kind && strlen(kind) > 1;
        column->profile = profile_of(kind && !unit ? *kind : 'r');
        if (unit)
            snprintf(column->unit.after, sizeof column->unit.after, "%s", kind);
        source.has_header |= *column->name != '\0';
    }
    return source;
}

static pith_status create(const char *text, pith_source options, pith_schema **schema)
{
    pith_source source = table(text, options);
    describe_case("%s", text);
    return pith_schema_create(&source, schema, &last_error);
}

static pith_schema *schema_of(const char *text, pith_source options)
{
    pith_schema *schema = NULL;
    OK(create(text, options, &schema));
    return schema;
}

/* `expected` has a feature's place, or a role's letter, for each column. */
static void expect_roles(const char *text, pith_source options, const char *expected)
{
    static const char letters[] = {
        [PITH_ROLE_PADDING] = 'P', [PITH_ROLE_LABEL] = 'L', [PITH_ROLE_OTHER_LABEL] = 'O',
        [PITH_ROLE_INDEX] = '#',   [PITH_ROLE_ID] = 'I',    [PITH_ROLE_TIME] = 'T',
        [PITH_ROLE_TEXT] = 'W',    [PITH_ROLE_EMPTY] = 'E', [PITH_ROLE_IGNORED] = '-',
        [PITH_ROLE_EXTRA] = 'X'};
    pith_schema *schema = schema_of(text, options);
    char found[MOST_COLUMNS + 1] = "";
    for (size_t i = 0; i < schema->column_count; i++) {
        const pith_column *c = &schema->columns[i];
        found[i] = c->role == PITH_ROLE_FEATURE ? "0123456789"[c->feature] : letters[c->role];
    }
    cr_expect_str_eq(found, expected, "%s: %s, not %s", text, found, expected);
    pith_schema_destroy(schema);
}

Test(schema, a_column_is_set_aside_only_on_good_evidence)
{
    static const char *const cases[][2] = {
        {"a,sensor_id:b,userId:c,note:w,spare:e,b,:e", "0IIWE1P"},
        {"Id,Iq,humid:b,width:c", "0123"},
        {"timestamp:u,created_at:w,elapsed:c,a", "TTT0"},
        {"T,time_constant,count:c", "012"},
        {":c,a,index:b,row_no:c", "#0##"},
        {"n:c,a", "#0"},
        {"n:c", "0"},
        {"note:w,X:c,a", "WT0"},
        {"date:w,x:c", "T0"},
        {":c,,", "#01"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_roles(cases[i][0], (pith_source){0}, cases[i][1]);
}

Test(schema, a_label_is_known_by_its_name_in_any_spelling)
{
    static const char *const names[] = {"label",   "Label",      "LABELS",     "Class",
                                        "target",  "is_anomaly", "Is Anomaly", "isAnomaly",
                                        "outlier", "Anomaly?",   "class-label"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[64];
        snprintf(text, sizeof text, "a,%s:b,b", names[i]);
        expect_roles(text, (pith_source){0}, "0L1");
        expect_roles(text, (pith_source){.labels_apart = true}, "0O1");
    }
    expect_roles("a,class:w,anomaly:b", (pith_source){0}, "0OL");
    expect_roles("a,class:w,anomaly:b", (pith_source){.conditional = true}, "0LO");
    expect_roles("a,label:w,anomaly:b", (pith_source){.conditional = true}, "0LO");
}

Test(schema, measurements_and_annotations_are_set_aside_but_make_no_classes)
{
    expect_roles("a,target,classroom:b", (pith_source){0}, "0O1");
    expect_roles("a,target:c", (pith_source){0}, "0O");
    expect_roles("a,class:c", (pith_source){0}, "0L");
    expect_roles("a,target:c", (pith_source){.label_column = "target"}, "0L");
    expect_roles("a,valve:b,anomaly:b,changepoint:b", (pith_source){0}, "01LO");
    expect_roles("a,Change Point:b,motor_fault:b", (pith_source){0}, "0O1");
}

Test(schema, a_target_that_is_the_only_feature_stays_one_and_is_said_to)
{
    expect_roles("date:w,target:b", (pith_source){0}, "T0");
    expect_roles("date:w,target,anomaly:b", (pith_source){0}, "T0L");
    pith_schema *schema = schema_of("target", (pith_source){0});
    cr_assert_eq(schema->notices.count, 1);
    cr_expect(strstr(schema->notices.text[0], "target is named like a label"));
    pith_schema_destroy(schema);
}

Test(schema, a_first_column_that_rises_evenly_is_a_time_base)
{
    static const struct {
        const char *name;
        double first, step, jitter;
        pith_role role;
    } cases[] = {
        {"X_Value", 12.5, 0.1, 0, PITH_ROLE_TIME}, {"x-axis", -1e-5, 1e-6, 1e-7, PITH_ROLE_TIME},
        {"Zeit", 0, 20, 0, PITH_ROLE_TIME},        {"", 3.5, 0.5, 0, PITH_ROLE_TIME},
        {"oven", 20, 0.5, 0, PITH_ROLE_FEATURE},   {"litres", 0, 2, 0.2, PITH_ROLE_FEATURE},
        {"x", 0, 1, 0.5, PITH_ROLE_FEATURE},       {"x1", 2, 0.5, 0, PITH_ROLE_FEATURE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pith_source_column columns[] = {{.name = cases[i].name}, {.profile = profile_of('r')}};
        for (int row = 0; row < ROWS; row++)
            pith_profile_number(&columns[0].profile, cases[i].first + row * cases[i].step +
                                                         (row % 3 == 2) * cases[i].jitter);
        pith_source source = {.width = 2, .columns = columns, .has_header = *cases[i].name};
        pith_schema *schema;
        OK(pith_schema_create(&source, &schema, &last_error));
        cr_expect_eq(schema->columns[0].role, cases[i].role, "%s", cases[i].name);
        pith_schema_destroy(schema);
    }
}

Test(schema, the_users_lists_overrule)
{
    expect_roles("id:c,a,b,label:b", (pith_source){.features = "b, id"}, "1X0L");
    expect_roles("a,b,c,label:b", (pith_source){.ignore = "a", .label_column = "c"}, "-0LO");
    pith_schema *schema;
    REFUSED(PITH_INVALID, "no column 'c'", create("a,b", (pith_source){.ignore = "c"}, &schema));
    REFUSED(PITH_INVALID, "'a' twice",
            create("a,b", (pith_source){.ignore = "a", .features = "a"}, &schema));
    REFUSED(PITH_BAD_FILE, "--columns", create("id:c,label:b", (pith_source){0}, &schema));
}

Test(schema, new_columns_are_matched_by_name_or_else_by_position)
{
    pith_schema *known =
        schema_of("id:c,flow_rate,speed,gear:b", (pith_source){.label_column = "gear"});
    const pith_source matched = {.known = known};
    expect_roles("gear:b,speed,more,flow_rate", matched, "L1X0");
    expect_roles("SPEED,Flow Rate", matched, "10");
    expect_roles("speed:c,flow_rate:e", matched, "10"); /* whatever they look like now */
    expect_roles(":b,,,:b", matched, "X01L");
    expect_roles(":c,", matched, "01");
    pith_schema *schema;
    REFUSED(PITH_BAD_DATA, "no column 'speed'", create("flow_rate,sped", matched, &schema));
    REFUSED(PITH_BAD_DATA, "3 values, but the model takes 2", create(",,", matched, &schema));
    REFUSED(PITH_INVALID, "needs the column 'speed'",
            create("flow_rate,speed", (pith_source){.known = known, .ignore = "speed"}, &schema));
    pith_schema_destroy(known);

    /* A column that the training data had beside a feature is not that feature. */
    known = schema_of("a,A", (pith_source){.ignore = "A"});
    REFUSED(PITH_BAD_DATA, "no column 'a'", create("A", (pith_source){.known = known}, &schema));
    pith_schema_destroy(known);
}

Test(schema, every_column_has_a_name_of_its_own)
{
    pith_schema *schema = schema_of("a,a,,\xB0,a (column 6),a", (pith_source){0});
    cr_expect_str_eq(schema->columns[1].name, "a (column 2)");
    cr_expect_str_eq(schema->columns[2].name, "column 3");
    cr_expect_str_eq(schema->columns[3].name, "\\xB0");
    cr_expect_str_neq(schema->columns[5].name, schema->columns[4].name);
    pith_schema_destroy(schema);
}

Test(schema, units_must_agree_and_missing_value_codes_carry_over)
{
    pith_schema *known = schema_of("a: kg,b", (pith_source){.missing_values = "-9999, ERR"}),
                *schema;
    REFUSED(PITH_BAD_DATA, "'a' is in 'lb', but the model was trained on 'kg'",
            create("b,a: lb", (pith_source){.known = known}, &schema));
    expect_roles("b,a:kg", (pith_source){.known = known}, "10");
    schema = schema_of("b,a", (pith_source){.known = known, .missing_values = "ERR,1e30"});
    cr_expect_str_eq(schema->columns[1].unit.after, " kg");
    cr_assert(schema->missing_values.count == 3 && schema->missing_number_count == 2);
    cr_expect(schema->missing_numbers[0] == -9999 && schema->missing_numbers[1] == 1e30);
    pith_schema_destroy(schema);
    pith_schema_destroy(known);
}

Test(schema, labels_become_as_few_classes_as_they_need)
{
    static const struct {
        const char *labels[4];
        int32_t classes[4];
        size_t count;
    } cases[] = {
        {{"1000", "100", "1e3", "100.0"}, {1, 0, 1, 0}, 2},
        {{"3", "01", "1.0", ""}, {3, 1, 1, PITH_NO_LABEL}, 4},
        {{"-1", "1", "NaN", "1"}, {0, 1, PITH_NO_LABEL, 1}, 2},
        {{"True", "false", "1", "0"}, {1, 0, 1, 0}, 2},
        {{"fan10", "fan9", "Fan9", "fan9"}, {2, 1, 0, 1}, 3},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pith_schema *schema = schema_of("a,label:w", (pith_source){0});
        int32_t classes[4];
        OK(pith_schema_number_labels(schema, (pith_names){4, cases[i].labels}, 0, classes,
                                     &last_error));
        cr_expect(same_bits(classes, cases[i].classes, sizeof classes), "case %zu", i);
        cr_expect_eq(schema->classes.count, cases[i].count, "case %zu", i);
        pith_schema_destroy(schema);
    }
}

Test(schema, a_models_classes_keep_their_numbers)
{
    const char *trained[] = {"100", "1000"}, *fresh[] = {"1000", "7"};
    int32_t classes[2];
    pith_schema *known = schema_of("a,label:w", (pith_source){0});
    OK(pith_schema_number_labels(known, (pith_names){2, trained}, 0, classes, &last_error));
    pith_schema *schema = schema_of("a,label:w", (pith_source){.known = known});
    REFUSED(PITH_BAD_DATA, "'7' is not a class",
            pith_schema_number_labels(schema, (pith_names){2, fresh}, 2, classes, &last_error));
    OK(pith_schema_number_labels(schema, (pith_names){2, fresh}, 0, classes, &last_error));
    cr_expect(classes[0] == 1 && classes[1] == 2);
    pith_schema_destroy(schema);
    pith_schema_destroy(known);
}

/* Work that grew with the square of the width would outlast the suite's limit. */
Test(schema, a_million_columns_are_saved_and_matched)
{
    enum { WIDTH = 1000000, NAME = 12 };
    pith_source_column *columns = scratch(WIDTH, sizeof *columns);
    char *names = scratch(WIDTH, NAME);
    const pith_profile real = profile_of('r');
    for (size_t i = 0; i < WIDTH; i++) {
        snprintf(names + i * NAME, NAME, "gene_%zu", i);
        columns[i] = (pith_source_column){.name = names + i * NAME, .profile = real};
    }
    pith_source source = {.width = WIDTH, .columns = columns, .has_header = true};
    pith_schema *schema;
    OK(pith_schema_create(&source, &schema, &last_error));
    pith_config config = config_of(WIDTH, "hidden=none latent=1 batch-size=1");
    pith_model *model = model_from(&config, (pith_options){.inference_only = true});
    OK(pith_set_schema(model, schema, &last_error));
    pith_schema_destroy(schema);
    pith_model *loaded = saved_and_loaded(model, (pith_options){.inference_only = true});

    for (size_t i = 0; i < WIDTH; i++)
        snprintf(names + i * NAME, NAME, "Gene %zu", WIDTH - 1 - i);
    source.known = pith_get_schema(loaded);
    OK(pith_schema_create(&source, &schema, &last_error));
    size_t misplaced = 0;
    for (size_t i = 0; i < WIDTH; i++)
        misplaced += schema->columns[i].feature != WIDTH - 1 - i;
    cr_assert_eq(misplaced, 0);
    pith_schema_destroy(schema);
    pith_destroy(loaded);
    pith_destroy(model);
}

Test(schema, more_text_than_a_file_holds_is_refused_as_that)
{
    enum { LENGTH = 100000000 };
    pith_model *model = model_of(2, "hidden=2");
    OK(pith_set_note(model, "long", memset(scratch(LENGTH + 1, 1), 'x', LENGTH), &last_error));
    void *bytes;
    size_t size;
    REFUSED(PITH_INVALID, "names and notes", pith_save_memory(model, &bytes, &size, &last_error));
    pith_destroy(model);
}
