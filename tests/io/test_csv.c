/* Tables as people save them. */
#include "io/dataset/dataset.h"
#include "support.h"

TestSuite(csv, .init = enter_scratch, .fini = leave_scratch);

typedef struct example {
    const char *text, *expected;
} example;

static void expect_tables(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const char *got = table_of(load_text(examples[i].text, NULL));
        cr_expect_str_eq(got, examples[i].expected, "%s\ngave %s", examples[i].text, got);
    }
}

Test(csv, every_way_of_saving_gives_the_same_table)
{
    static const char *const forms[] = {
        "a,b\n1.5,-2\n3,4000.25\n",
        "a,b\r\n1.5,-2\r\n3,4000.25",
        "a,b\r1.5,-2\r3,4000.25\r",
        "a,b\r\r\n1.5,-2\r\r\n3,4000.25\r\r\n",
        "\xef\xbb\xbf\"a\",\"b\"\n\"1.5\",\"-2\"\n\"3\",\"4,000.25\"\n",
        "a;b\n1,5;-2\n3;4000,25\n",
        "a;b\n1,5;-2\n3;4.000,25\n",
        "a;b\n1,5;\u22122\n3;4\u00a0000,25\n",
        "a;b\n1.5;-2\n3;4'000.25\n",
        "a,b\n\"1,5\",-2\n3,\"4000,25\"\n",
        "a\tb\n1.5\t-2\n3\t4000.25\n",
        "a\tb\n1,5\t-2\n3\t4000,25\n",
        "a|b\n1.5|-2\n3|4000.25\n",
        "    a        b\n  1.5       -2\n    3  4000.25 \n",
        "a b\n1,5 -2\n3 4000,25\n",
        "a , b\n 1.5 , -2 \n3,  4000.25\n",
        "a,b,\n1.5,-2,\n3,4000.25,\n",
        "a,b\n1.5,-2,\n3,4000.25,\n",
        "a,b,\n1.5,-2\n3,4000.25\n",
        ",a,b\n,1.5,-2\n,3,4000.25\n",
        "\n\na,b\n\n1.5,-2\n   \n,\n3,4000.25\n\n\x1a",
        "Boiler 7\nExported: 2024-01-31\n\na,b\n1.5,-2\n3,4000.25\n",
        "Boiler 7,\n,\na,b\n1.5,-2\n3,4000.25\n",
        "Boiler, north\n\na,b\n1.5,-2\n3,4000.25\n",
        "sep=;\na;b\n1,5;-2\n3;4000,25\n",
        "Inlet,Outlet\n\na,b\n-,kg\n1.5,-2\n3,4000.25\n",
        "a,b\n-,-\n1.5,-2\n3,4000.25\n",
        "a,b\n(m),(kg)\n1.5,-2\n3,4000.25\n",
        "# by a logger, v2\na,b\n1.5,-2\n# restarted\n3,4000.25\n",
        "# a b\n1.500000000000000000e+00 -2.000000000000000000e+00\n3e0 4.00025E+03\n",
        "a,b\n1.5,-2\na,b\n3,4000.25\n",
        "a,b\n+1.5,(2)\n3.,4000.25\n",
        "a,b\n1.5 kg,-$2\n3 kg,\"$4,000.25\"\n",
        ",a,b\n7,1.5,-2\n2,3,4000.25\n",
        "\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",3,4000.25\n",
        "name,a,b\nx,1.5,-2\ny,3,4000.25\nTotal,4.5,3998.25\n",
        "a,note,b\n1.5,\"one, \"\"two\"\"\nthree\",-2\n3,5\" pipe,4000.25\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        example e = {forms[i], "a,b=1.5 -2;3 4000.25"};
        if (strstr(e.text, "\"1\",1.5"))
            cr_expect_str_eq(joined(load_text(e.text, NULL)->carried), "column 1");
        expect_tables(&e, 1);
    }
}

Test(csv, utf16_and_gzip)
{
    static const uint16_t wide[] = u"\ufeff\u00b0C\tb\r\n1\t2\r\n";
    put_bytes("wide.txt", wide, sizeof wide - 2);
    cr_expect_str_eq(table_of(load("wide.txt", NULL)), "\u00b0C,b=1 2");
    put_gzip("packed", wide, sizeof wide - 2);
    cr_expect_str_eq(table_of(load("packed", NULL)), "\u00b0C,b=1 2");
}

Test(csv, headers)
{
    static const example examples[] = {
        {"5,7\n3,4\n", "1,2=5 7;3 4"},
        {"A title\n5,7.5\n3,4\n", "1,2=5 7.5;3 4"},
        {"A title,,\n5,7,1\n", "1,2,3=5 7 1"},
        {"sep=,\n5,7,1\n", "1,2,3=5 7 1"},
        {"Inlet,Outlet\nspeed,flow\n5,7\n", "speed,flow=5 7"},
        {"land,2019,2020,2021\nA,5,1,3\n", "2019,2020,2021=5 1 3"},
        {"Inlet,Outlet,Drain\n\n# speed,flow\n5,7\n3,4\n", "speed,flow=5 7;3 4"},
        {"Operator,Bob\nSite,north\nspeed\n5.25\n3.75\n", "speed=5.25;3.75"},
        {"NaN,7\n3,4\n", "1,2=nan 7;3 4"},
        {"2024-01-31 10:00,7\n2024-01-31 10:01,4\n", "2=7;4"},
        {"0,1,2\n0.5,1,7\n", "0,1,2=0.5 1 7"},
        {"0,1,2\n100,200,50\n107,205,53\n", "0,1,2=100 200 50;107 205 53"},
        {"0,1\n100,200\n107,205\n", "0,1=100 200;107 205"},
        {",0\n0,5\n1,7\n", "0=5;7"},
        {"a,b,remark\n1,2\n3,4\n", "a,b=1 2;3 4"},
        {",0,1\n0,5,1\n1,7,3\n", "0,1=5 1;7 3"},
        {"gain,400,410,420\n1,9,2,7\n", "gain,400,410,420=1 9 2 7"},
        {"a,a,\n1,2,3\n", "a,a (column 2),column 3=1 2 3"},
        {"\xb0\x43,b\n1,2\n", "\\xB0C,b=1 2"},
        {"\"two\nlines\",b\n1,2\n", "two lines,b=1 2"},
        {"t (s)\n5\n\"\"\n1.5\n", "t (s)=5;nan;1.5"},
        {"temp\n1,5\n2\n-3,25\n", "temp=1.5;2;-3.25"},
        {"1,5\n2,7\n", "1,2=1 5;2 7"},
        {"4\n2\n", "1=4;2"},
    };
    expect_tables(examples, COUNT_OF(examples));
}

Test(csv, missing_cells)
{
    const pith_dataset *set = load_text("t,a,b\nx,,NaN\ny,1,NA\n,,\nz,true,2\nw,null,#N/A\n", NULL);
    cr_expect_str_eq(table_of(set), "a,b=nan nan;1 nan;1 2;nan nan");
    EXPECT_HAS(joined(set->notices), "3 rows have nothing in them, the first on line 2");
    cr_expect_eq(pith_dataset_line(set, 2), 5);
}

Test(csv, faults_name_their_place)
{
    static const example examples[] = {
        {"a,b\n1,2\n3,oops\n5,6\n", "table.csv: line 3, column 'b': 'oops' is not a number"},
        {"a,b\n1,oops\n3,4\n5,6\n", "line 2, column 'b'"},
        {"t,b\nx,oops\ny,4\nz,6\n", "line 2, column 'b'"},
        {"a\noops\n4\n6\n", "line 2, column 'a'"},
        {"1,2,oops\n4,5,6\n1,2,3\n", "line 1, column 3"},
        {"a,b,c\n1,2,3\n4,5\n", "line 3 has 2 cells, not 3: it ends before column 'c'"},
        {"a,b\n1,2\n3,4\n4,5,6\n", "line 4 has 3 cells, not 2: it goes on after column 'b'"},
        {"1,2\n4,5,6\n7,8,9\n", "line 1 has 2 cells"},
        {"a,b\n1,5,2,5\n3,5,4,5\n", "line 2 has 4 cells, not 2"},
        {"a,b\n1,inf\n", "line 2, column 'b': 'inf' is infinite"},
        {"a,b\n1,1e999\n", "is infinite"},
        {"a,b\n1,2\n3,oops\n", "line 3, column 'b'"},
        {"a,b\n1,2\nrestart\n3,4\n", "line 3 has 1 cell"},
        {"time,a\n10:00\n10:01,4\n10:02,5\n", "line 2 has 1 cell"},
        {"a,b\n1,2\n3,4\n5;6\n", "line 4 has 1 cell"},
        {"a,b\n1,2\n####,4\n", "line 3, column 'a'"},
        {"a,b\n1 kg,2\n2 kg,3\n4 g,5\n",
         "line 4, column 'a': '4 g' is in 'g', but the column is in 'kg'"},
        {"a,b\n1 , 2\n - , 3\n", "accountant's zero or a missing cell"},
        {"%%MatrixMarket matrix coordinate integer general\n3 3 2\n1 1 5\n2 3 7\n",
         "Matrix Market"},
        {"a;b\n1,5;2,5\n3.5;4\n", "line 3, column 'a': '3.5' has another decimal mark"},
        {"a;b\n1.234;2\n987;4\n", "--decimal"},
        {"n,b\n\"open,1\n\"shut\",2\nx,3\n", "line 2 has a quote that is not closed"},
        {"a,b\n", "no rows"},
        {"a,b\nx,y\n", "no rows of numbers"},
        {"", "it is empty"},
        {"\n \n", "no rows"},
        {"{\"a\": 1}", "JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        EXPECT_HAS(text_refusal(examples[i].text, NULL), examples[i].expected);
}

Test(csv, accountants_numbers)
{
    static const example examples[] = {
        {"a,b\r\n 5.25 ,1\r\n -   ,2\r\n (3.50),3\r\n", "a,b=5.25 1;0 2;-3.5 3"},
        {"a,b\n$5.25 ,1\n($3.50),2\n $-   ,3\n $(1.00),4\n$ - ,5\n-$2,6\n",
         "a=5.25;-3.5;0;-1;0;-2"},
        {"a;b\n5,25 \u20ac;7\n - \u20ac;2\n(3,50 \u20ac);3\n", "a,b=5.25 7;0 2;-3.5 3"},
        {"a,b\n5,1\n-,7\n", "a,b=5 1;nan 7"},
    };
    for (size_t i = 0; i < COUNT_OF(examples); i++)
        cr_expect_str_eq(
            table_of(load_text(examples[i].text, OPTIONS(.ignore = i == 1 ? "b" : NULL))),
            examples[i].expected);
}

Test(csv, words_for_a_missing_cell)
{
    cr_expect_str_eq(table_of(load_text("entity,state\nx,unavailable\nx,2\nx,Unknown\n", NULL)),
                     "state=nan;2;nan");
    const pith_read_options *options = OPTIONS(.missing_values = "ERR, no data,-9999,inf");
    const pith_dataset *set = load_text("a,b\nERR,no data\nERR,2\nERR,inf\n5,-9999\n", options);
    cr_expect_str_eq(table_of(set), "a,b=nan nan;nan 2;nan nan;5 -9999");
    cr_expect_eq(set->data.schema->missing_numbers[0], -9999);
}

Test(csv, a_row_may_start_with_a_hash_and_comments_are_counted)
{
    const pith_dataset *set =
        load_text("site,a,b\n# 3 pump,5,6\nA,1,2\n# paused, for, tea\n#4,7,8\n", NULL);
    cr_expect_str_eq(table_of(set), "a,b=5 6;1 2;7 8");
    cr_expect_str_eq(pith_dataset_text(set, 0, 0), "# 3 pump");
    EXPECT_HAS(joined(set->notices), "skipped line 4");
    set = load_text("time,a\n0.1,5\n# 0.2,6\n0.3,1\n% 0.4,6\n0.5,4\n", NULL);
    cr_expect_str_eq(table_of(set), "a=5;1;4");
    EXPECT_HAS(joined(set->notices), "skipped 2 lines that are not rows, the first on line 3");
}

Test(csv, nul_bytes_are_named)
{
    static const char spliced[] = "a,b\n1,2\n19\0\0\0\0"
                                  "19.6,5\n3,4\n",
                      cut[] = "a,b\n1,2\n3,4\0\0\0";
    put_bytes("log.csv", spliced, sizeof spliced - 1);
    EXPECT_HAS(refusal("log.csv", NULL), "line 3 holds NUL bytes");
    put_bytes("log.csv", cut, sizeof cut - 1);
    EXPECT_HAS(refusal("log.csv", NULL), "line 3 holds NUL bytes");
}

Test(csv, padding_may_follow_gzip_data)
{
    static const char *const paddings[] = {"\n\n", "\r\n", "\0\0", "\0\n"};
    for (size_t i = 0; i < COUNT_OF(paddings); i++) {
        put_gzip("packed", "a\n1\n", 4);
        FILE *file = fopen("packed", "ab");
        cr_assert(file && fwrite(paddings[i], 1, 2, file) == 2 && fclose(file) == 0);
        cr_expect_str_eq(table_of(load("packed", NULL)), "a=1");
    }
}

Test(csv, values_are_held_exactly_in_the_narrowest_type)
{
    static const struct {
        const char *cell;
        pith_type type;
    } examples[] = {{"255", PITH_U8},         {"256", PITH_U16},          {"65536", PITH_F32},
                    {"-1", PITH_F32},         {"0.5", PITH_F32},          {"0.1", PITH_F64},
                    {"1700000001", PITH_F64}, {"3.4028235e38", PITH_F64}, {"-1e300", PITH_F64}};
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        char text[64];
        snprintf(text, sizeof text, "a,b\n7,200\n\n9,%s\n", examples[i].cell);
        const pith_data *data = &load_text(text, NULL)->data;
        const double wanted[] = {7, 200, 9, strtod(examples[i].cell, NULL)};
        cr_assert(data->type == examples[i].type && data->packed, "%s", examples[i].cell);
        for (size_t j = 0; j < COUNT_OF(wanted); j++)
            cr_expect_eq(load_value(data->values, data->type, j), wanted[j]);
        cr_expect(data->lines[1] == 4 && data->schema->width == 2);
    }
}

Test(csv, large_labels_in_an_array_stay_apart)
{
    put_npy("y.npy", "<i8", false, "3,", (int64_t[]){20240103, 20240101, 20240102}, 24);
    cr_expect_str_eq(labels_of(load_text("a\n5\n1\n3\n", OPTIONS(.labels = "y.npy"))),
                     "20240103:2,20240101:0,20240102:1");
}

Test(csv, the_decimal_option_settles_doubt)
{
    const char *text = "a;b\n1.234;2\n987;4\n";
    cr_expect_str_eq(values_of(load_text(text, OPTIONS(.decimal = ','))), "1234 2;987 4");
    cr_expect_str_eq(values_of(load_text(text, OPTIONS(.decimal = '.'))), "1.234 2;987 4");
}

Test(csv, bookkeeping_columns_are_set_aside_and_carried)
{
    const pith_dataset *set = load_text("index,ts,sensorId,site,a,Label\n"
                                        "5,1700000900,7,\"A, \"\"B\"\"\",1,ok\n"
                                        "3,1700000000,007,C,2,bad\n"
                                        "9,1700000300,8,D,3,\n",
                                        NULL);
    cr_expect_str_eq(table_of(set), "a=1;2;3");
    cr_expect_str_eq(joined(set->carried), "index,ts,sensorId,site,Label");
    cr_expect_str_eq(joined(set->notices),
                     "set aside: index (an index), ts (a timestamp), sensorId "
                     "(an ID), site (text), Label (the label)");
    cr_expect_str_eq(pith_dataset_text(set, 0, 3), "A, \"B\"");
    cr_expect_str_eq(pith_dataset_text(set, 1, 2), "007");
    cr_expect_str_eq(labels_of(set), "ok:1,bad:0,:-1");
}

Test(csv, columns_named_like_a_label_are_set_aside)
{
    static const char *const names[] = {"target",     "Class",     "anomaly",
                                        "is_anomaly", "isOutlier", "outlier"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        char text[64];
        snprintf(text, sizeof text, "a,%s,b\n5,0,6\n2,1,3\n", names[i]);
        const pith_dataset *set = load_text(text, NULL);
        cr_expect_str_eq(table_of(set), "a,b=5 6;2 3");
        cr_expect_str_eq(labels_of(set), "0:0,1:1");
        EXPECT_HAS(joined(set->notices), names[i]);
    }
    cr_expect_str_eq(table_of(load_text("a,class,label\n5,1,0\n2,3,1\n", NULL)), "a=5;2");
    cr_expect_str_eq(table_of(load_text("a,target\n5,0.25\n2,1.5\n", NULL)), "a=5;2");
    cr_expect_str_eq(table_of(load_text("date,target\nMo,7\nTu,3\n", NULL)), "target=7;3");
}

Test(csv, a_conditional_model_takes_the_label_and_not_the_mark_of_anomalies)
{
    const char *text = "a,label,anomaly\n5,cat,0\n2,dog,1\n";
    cr_expect_str_eq(labels_of(load_text(text, NULL)), "0:0,1:1");
    cr_expect_str_eq(labels_of(load_text(text, OPTIONS(.conditional = true))), "cat:0,dog:1");
}

Test(csv, a_target_with_many_values_makes_no_classes)
{
    static const size_t counts[] = {10, 40, 80, 300};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        FILE *file = create("t.csv");
        fputs("a,target\n", file);
        for (size_t row = 0; row < 400; row++)
            fprintf(file, "%zu,%zu\n", row % 7, row % counts[i]);
        fclose(file);
        const pith_dataset *set = load("t.csv", NULL);
        cr_expect_str_eq(joined(set->columns), "a");
        cr_expect_eq(set->classes.count, counts[i] < 50 ? counts[i] : 0);
        EXPECT_HAS(joined(set->notices), "set aside: target");
    }
}

Test(csv, large_labels_make_no_unused_classes)
{
    cr_expect_str_eq(labels_of(load_text("a,label\n1,50000\n2,404\n", NULL)), "50000:1,404:0");
}

Test(csv, labels_that_differ_only_in_case_are_pointed_out)
{
    const pith_dataset *set = load_text("a,label\n1,ok\n2,OK\n", NULL);
    cr_expect_str_eq(labels_of(set), "ok:1,OK:0");
    EXPECT_HAS(joined(set->notices), "'OK' and 'ok' are different classes");
}

Test(csv, real_features_are_kept)
{
    static const example examples[] = {
        {"age,NO,grid\n18,4,1\n19,2,2\n20,9,3\n", "age,NO,grid=18 4 1;19 2 2;20 9 3"},
        {"time,response_time\n5,1\n2,2\n9,3\n", "time,response_time=5 1;2 2;9 3"},
        {"T,Id,uv_index\n1,0.5,1\n2,0.25,2\n3,1,3\n", "T,Id,uv_index=1 0.5 1;2 0.25 2;3 1 3"},
        {"a,bytes\n1,1700000000\n2,1800000000\n", "a,bytes=1 1.7e+09;2 1.8e+09"},
        {"Time,a\n0,1\n0.5,2\n0.5,3\n", "a=1;2;3"},
        {"0,7\n1,7\n2,7\n3,7\n4,7\n5,7\n6,7\n7,7\n", "2=7;7;7;7;7;7;7;7"},
        {"1700000000,7\n1700000060,8\n", "2=7;8"},
    };
    expect_tables(examples, COUNT_OF(examples));
}

Test(csv, columns_that_start_empty_are_judged_by_what_comes)
{
    FILE *file = create("late.csv");
    fputs("a;late;note;never\n", file);
    for (int i = 0; i < 3000; i++)
        fprintf(file, "%d;%s;%s;\n", i % 7, i == 2500 ? "2,5" : "", i == 2900 ? "hot" : "");
    fclose(file);
    const pith_dataset *set = load("late.csv", NULL);
    cr_expect_str_eq(joined(set->columns), "a,late");
    float row[2];
    pith_data_row(&set->data, 2500, row);
    cr_expect_eq(row[1], 2.5F);
    cr_expect_str_eq(pith_dataset_text(set, 2900, 0), "hot");
}

Test(csv, options_choose_columns)
{
    const char *text = "id,a,b,kind\n1,2,3,1.0\n4,5,6,3\n";
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.columns = "b, id"))), "b,id=3 1;6 4");
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.ignore = "a", .limit = 1))), "b,kind=3 1");
    const pith_dataset *set = load_text(text, OPTIONS(.label_column = "kind"));
    cr_expect_str_eq(labels_of(set), "1:1,3:3");
    cr_expect_str_eq(joined(set->classes), "0,1,2,3");
    EXPECT_HAS(text_refusal(text, OPTIONS(.ignore = "c")), "no column 'c', which --ignore names");
    EXPECT_HAS(text_refusal(text, OPTIONS(.ignore = "a", .columns = "a")), "twice");
}

Test(csv, windows_overlap_and_belong_to_their_last_row)
{
    const char *text = "day,a,b,label\nMo,1,2,0\nTu,3,4,1\n\nWe,5,6,0\n";
    const pith_dataset *set = load_text(text, OPTIONS(.window = 2));
    cr_expect_str_eq(table_of(set), "a,b=1 2 3 4;3 4 5 6");
    cr_expect_eq(set->data.stride, 2);
    cr_expect_str_eq(labels_of(set), "1:1,0:0");
    cr_expect_str_eq(pith_dataset_text(set, 1, 0), "We");
    cr_expect_eq(pith_dataset_line(set, 1), 5);
    EXPECT_HAS(text_refusal(text, OPTIONS(.window = 4)), "3 rows, too few for a window of 4");
}

Test(csv, a_label_and_pixels_are_images_of_bytes)
{
    static const char *const forms[] = {
        "7,0,255,3,4\n2,9,8,0,0\n",
        "label,1x1,1x2,2x1,2x2\n7,0,255,3,4\n2,9,8,0,0\n",
        "p1,p2,p3,p4,class\n0,255,3,4,7\n9,8,0,0,2\n",
    };
    const pith_read_options *options = OPTIONS(.shape = {2, 2, 0});
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const pith_dataset *set = load_text(forms[i], options);
        cr_expect_str_eq(table_of(set), "=0 255 3 4;9 8 0 0");
        cr_expect_str_eq(labels_of(set), "7:7,2:2");
        cr_expect(set->data.type == PITH_U8 && set->data.packed);
        cr_expect_eq(set->shape.channels, 1);
    }
    cr_expect_str_eq(values_of(load_text("1,0,0,1\n0,0.5,1,0\n", options)), "1 0 0 1;0 0.5 1 0");
    EXPECT_HAS(text_refusal("5,2,3\n", options), "a row has 3 values, but --shape 2x2x1 needs 4");
}

Test(csv, a_line_past_the_limit_is_refused)
{
    char *text = malloc(PITH_MAX_LINE_BYTES + 2);
    pith_dataset *set;
    cr_assert(text);
    memset(text, '1', PITH_MAX_LINE_BYTES + 2);
    cr_expect_neq(pith_dataset_open_memory(text, PITH_MAX_LINE_BYTES + 2, NULL, &set, &error),
                  PITH_OK);
    EXPECT_HAS(error.message, "line 1 is longer than");
    free(text);
}
