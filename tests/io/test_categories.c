/* Columns of words: which are categories, how they are numbered, and how cells are filled in. */
#include "support.h"

TestSuite(categories, .init = enter_scratch, .fini = leave_scratch);

static const char *categories_of(const pith_dataset *set, size_t feature)
{
    return set->data.schema->categories ? joined(set->data.schema->categories[feature]) : "";
}

Test(categories, repeated_words_are_numbered_commonest_first_in_any_letter_case)
{
    const pith_dataset *set = load_text("x,kind\n1,dog\n2,Cat\n3,cat\n4,cat\n5,dog\n6,\n7,cat\n8,?"
                                        "\n9,dog\n10,cat\n11,yak\n12,cat\n",
                                        OPTIONS(.columns = "x,kind"));
    cr_expect_str_eq(categories_of(set, 1), "cat,dog");
    cr_expect_str_eq(values_of(set), "1 1;2 0;3 0;4 0;5 1;6 nan;7 0;8 nan;9 1;10 0;11 2;12 0");
    cr_expect_str_eq(pith_dataset_text(set, 1, 0), "Cat");
}

static const pith_dataset *load_column(const char *name, const char *format, size_t period,
                                       size_t run)
{
    FILE *file = create("t.csv");
    fprintf(file, "value,%s\n", name);
    for (size_t row = 0; row < 3000; row++) {
        fprintf(file, "%zu.5,", row * 7 % 100);
        fprintf(file, format, row / run % period);
        putc('\n', file);
    }
    fclose(file);
    return load("t.csv", NULL);
}

Test(categories, text_dates_and_ids_are_set_aside)
{
    static const struct {
        const char *name, *format;
        size_t period, run;
        bool category;
    } cases[] = {
        {"colour", "c%zu", 9, 1, true},
        {"colour", "c%zu", 2, 1500, true}, /* sorted, so that the first rows show one */
        {"colour", "c%zu", 1, 1, false},
        {"comment", "note %zu", 3000, 1, false},
        {"message", "a sentence that goes on for a good while and for more: number %zu", 3, 1,
         false},
        {"day", "2024-03-1%zu", 9, 24, false},
        {"month", "Jan 202%zu", 9, 24, false},
        {"sensor_id", "s%zu", 3, 1, true},
        {"run_id", "r%zu", 9, 200, false},
        {"user_id", "u%zu", 200, 1, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pith_dataset *set =
            load_column(cases[i].name, cases[i].format, cases[i].period, cases[i].run);
        cr_expect_eq(set->data.features, 1U + cases[i].category, "case %zu", i);
    }
    load_column("colour", "c%zu", 9, 1);
    cr_expect_eq(load("t.csv", OPTIONS(.numbers_only = true))->data.features, 1);
    cr_expect_eq(load("t.csv", OPTIONS(.window = 2))->data.features, 2);
}

Test(categories, a_column_with_100000_values_keeps_a_bounded_number)
{
    FILE *file = create("t.csv");
    fputs("x,zip\n", file);
    for (size_t row = 0; row < 250000; row++)
        fprintf(file, "%zu.5,%zu\n", row % 7, row % 5 < 3 ? 1000000 + row / 5 % 200 : row);
    fclose(file);
    const pith_dataset *set = load("t.csv", OPTIONS(.types = "zip=category"));
    cr_expect_eq(set->data.schema->categories[1].count, PITH_MAX_CATEGORIES);
    float row[2];
    pith_data_row(&set->data, 3, row);
    cr_expect_eq(row[1], PITH_MAX_CATEGORIES);
}

Test(categories, a_table_may_have_no_numbers_with_or_without_names)
{
    const char *rows = "red;big\nred;small\nblue;big\nblue;big\nred;small\n";
    char text[200];
    snprintf(text, sizeof text, "A title\ncolour;size\n%s", rows);
    cr_expect_str_eq(table_of(load_text(text, NULL)), "colour,size=0 0;0 1;1 0;1 0;0 1");
    cr_expect_str_eq(table_of(load_text(rows, NULL)), "1,2=0 0;0 1;1 0;1 0;0 1");
}

Test(categories, ranges_grades_and_none_are_categories)
{
    const char *ranges =
        "age,size\nlt-20,big\n20-29,big\n20-29,small\nlt-20,big\n20-29,\n20-29,big\n";
    cr_expect_str_eq(table_of(load_text(ranges, NULL)), "age,size=1 0;0 0;0 1;1 0;0 nan;0 0");
    const pith_dataset *set =
        load_text("children,phone,pay\n0,yes,5\n3+,none,7\n0,none,2\n1,yes,9\n"
                  "3+,none,4\n1,none,1\n3+,yes,8\n0,none,3\n0,none,6\n",
                  NULL);
    cr_expect_str_eq(categories_of(set, 0), "0,3+,1");
    cr_expect_str_eq(categories_of(set, 1), "none,yes");
}

Test(categories, types_are_checked)
{
    const char *text = "a,b\n1.5,2\n2.5,3\n";
    EXPECT_HAS(text_refusal(text, OPTIONS(.types = "c=real")), "no column 'c'");
    EXPECT_HAS(text_refusal(text, OPTIONS(.types = "a=text")), "heavy-tailed");
    EXPECT_HAS(text_refusal(text, OPTIONS(.types = "a")), "NAME=TYPE");
    EXPECT_HAS(text_refusal(text, OPTIONS(.types = "a=category", .window = 2)), "only numbers");
    cr_expect_eq(
        load_text("a,label\n1.5,2\n2.5,3\n", OPTIONS(.types = "label=whole"))->data.features, 2);
}

/* Fills each missing cell with `value`, or with `category`. */
static const char *filled(const char *text, pith_read_options options, double value,
                          double category, size_t draws)
{
    options.keep_text = true;
    const pith_dataset *set = load_text(text, &options);
    const pith_data *data = &set->data;
    double exact[200];
    for (size_t i = 0; i < draws * data->rows * data->features; i++) {
        float row[16];
        const size_t j = i % data->features;
        pith_data_row(data, i / data->features % data->rows, row);
        exact[i] = !isnan(row[j])                                 ? row[j]
                   : *categories_of(set, j % data->schema->width) ? category
                                                                  : value;
    }
    const pith_output output = {
        .rows = draws * data->rows, .features = data->features, .exact = exact, .fills = set};
    MUST(pith_write("out.csv", &output, &error));
    size_t size;
    return contents("out.csv", &size);
}

Test(categories, filling_in_keeps_every_other_byte)
{
    const pith_read_options none = {0}, worded = {.types = "k=category"};
    cr_expect_str_eq(filled("\xef\xbb\xbfTitle\r\nid; x ;y\r\n007;1,50;NA\r\n\r\n# note\r\n008; "
                            ";\"2,0\"\r\n009;\"\";3,0",
                            none, 2.25, 0, 1),
                     "\xef\xbb\xbfTitle\r\nid; x ;y\r\n007;1,50;2,25\r\n\r\n# note\r\n008; "
                     "2,25;\"2,0\"\r\n009;\"2,25\";3,0");
    cr_expect_str_eq(filled("p,w,ok\n$5,3 kg,True\n$6,4 kg,False\n,,\n?,?,?\n", none, 1, 0, 1),
                     "p,w,ok\n$5,3 kg,True\n$6,4 kg,False\n,,\n$1,1 kg,True\n");
    cr_expect_str_eq(filled("x,k\n4,\"a,\"\"b\"\n2,\n9,\"\"\n", worded, 0, 0, 1),
                     "x,k\n4,\"a,\"\"b\"\n2,\"a,\"\"b\"\n9,\"a,\"\"b\"\n");
    cr_expect_str_eq(filled("x,k\n4,=1+1\n2,\n", worded, 0, 0, 1), "x,k\n4,=1+1\n2,'=1+1\n");
    cr_expect_str_eq(filled("x,k\n4,caf\xe9\n2,\n", worded, 0, 0, 1),
                     "x,k\n4,caf\xe9\n2,caf\xe9\n");
    cr_expect_str_eq(
        filled("x,y\n,5\n3,4\n1,\n7,\n", (pith_read_options){.window = 2, .limit = 3}, 8, 0, 1),
        "x,y\n8,5\n3,4\n1,8\n");
    cr_expect_str_eq(filled("Title\nx\ty\n4\t\n3\t4\n", none, 8, 0, 2),
                     "draw\tx\ty\n0\t4\t8\n0\t3\t4\n1\t4\t8\n1\t3\t4\n");
}
