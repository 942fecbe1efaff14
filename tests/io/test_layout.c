/* The block of data, below what loggers write above it and above what they write below. */
#include "support.h"

TestSuite(layout, .init = enter_scratch, .fini = leave_scratch);

enum { ROWS = 60 };

typedef struct log_file {
    const char *top;
    const char *row; /* its formats take the row's number, then two readings */
    const char *bottom, *columns;
} log_file;

static double reading(int row, int column) { return 20 * column + (row * 37 % 64) / 8.0 + 0.125; }

/* The preamble starts with `count` copies of `setting`, which takes their number. */
static void put_export(const log_file *e, const char *setting, int count)
{
    FILE *file = create("log");
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    for (int i = 0; i < count; i++)
        fprintf(file, setting, i);
    fputs(e->top, file);
    for (int i = 0; i < ROWS; i++)
        fprintf(file, e->row, i, reading(i, 0), reading(i, 1));
    fputs(e->bottom, file);
    fclose(file);
}

static void expect_export(const log_file *e, const char *setting, int count)
{
    put_export(e, setting, count);
    pith_dataset *set;
    if (pith_dataset_open("log", NULL, &set, &error) != PITH_OK) {
        cr_expect_fail("%s%s%s\ngave %s", setting, e->top, e->bottom, error.message);
        return;
    }
    bool right = set->data.rows == ROWS && strcmp(joined(set->columns), e->columns) == 0;
    for (int i = 0; right && i < ROWS; i++) {
        float row[2];
        pith_data_row(&set->data, (size_t)i, row);
        right = row[0] == reading(i, 0);
    }
    cr_expect(right, "%s%s%s\ngave %zu rows: %.60s", setting, e->top, e->bottom, set->data.rows,
              table_of(set));
    pith_dataset_close(set);
}

static const log_file exports[] = {
    {"\"TOA5\",\"shed\",\"CR6\",\"1\",\"OS\",\"CPU:x\",\"1\",\"Min\"\n\"TIMESTAMP\",\"RECORD\","
     "\"a\",\"b\"\n"
     "\"TS\",\"RN\",\"Deg C\",\"%\"\n\"\",\"\",\"Avg\",\"Smp\"\n",
     "\"2025-01-01 00:%1$02d:00\",%1$d,%2$g,%3$g\n", "", "a,b"},
    {"Measurement\t\nVersion\t2\n***End***\t\n\t\nChannels\t2\t\t\nSamples\t60\t60\t\nX0\t0.0\t0."
     "0\t\n***End***\t\t\t\nX_Value\ta\tb\tComment\n",
     "%d\t%g\t%g\n", "", "a,b"},
    {"#group,false,false,false,false,true\n#datatype,string,long,dateTime,double,string\n#default,_"
     "result,,,,\n,result,row_id,_time,_value,_field\n",
     ",,0,2025-01-01T00:%02d:00Z,%g,temp\n", "\n", "_value"},
    {"x-axis,1,2\nsecond,Volt,Volt\n", "%d,%+.4E,%+.4E\n", "", "1,2"},
    {"X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,-1.0e-03,1.0e-05\n", "%d,%g,%g,\n", "",
     "CH1,CH2"},
    {"% Made up, first edition, 2025\n% pages 10,20,30\n@relation room\n@attribute n "
     "numeric\n@ATTRIBUTE 'a b' real\n% 1,2,3\n@attribute c numeric\n\n@data\n",
     "%d,%g,%g\n", "%\n%\n", "a b,c"},
    {"[Header]\nRate;10,5\n[Data]\nZeit;a;b\n[s];[V];[V]\n", "10:%02d;%.4f;%.4f\n",
     "[End]\nChecksum;4711\n", "a,b"},
    {"time | a | b\n-----+---+---\n", "10:%02d | %g | %g\n", "(60 rows)\n", "a,b"},
    {"Model: X5\nDate: 2025-01-01\n% t a b\n", "%d %g %g\n", "End of file\n", "a,b"},
    {"Operator,Bob\nInterval,10\ntime,a\n", "2025-01-01 10:%02d,%g\n", "\nCount,60\nMean,4.1\n",
     "a"},
    {"Gain,1,2\nOffset,0.5,0.25\nsite,a,b\n", "S%d,%g,%g\n", "Total,250,1450\n", "a,b"},
    {"1,1,1\n-9999,-9999,-9999\nA note\nn,a,b\n", "%d,%g,%g\n", "\nMin,0,20\nMax,8,28\n", "a,b"},
    {"Logger 7,,\nStarted,2025-01-01,\n,,\ntime,a,b\n", "%d.5,%g,%g\n", ",,\nStopped,,\n", "a,b"},
    {"agency\tsite_id\ta\tb\n5s\t15s\t14n\t14n\n", "X\t%d\t%g\t%g\n", "", "a,b"},
    {"\"a\" \"b\"\n", "\"%d\" %g %g\n", "", "a,b"},
    {"@attribute n real\n@attribute a real\n@attribute kind {p,q}\n@data\n", "%1$d,%2$g,p\n", "",
     "a"},
    {"Gain,5\nRate,1000\n\n", "%d,%g\n", "", "2"},
    {"CH,Range,Max\nCH1,10V,1\nCH2,10V,1\nCH3,5V,1\nCH4,5V,1\nCH5,1V,1\nData\nn,a,b\n",
     "%d,%g,%g\n", "", "a,b"},
    {"Name,Bob\nSite,north\n", "%d,%g,%g\n", "", "2,3"},
};

Test(layout, loggers_exports)
{
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        expect_export(&exports[i], "", 0);
}

Test(layout, a_preamble_may_be_longer_than_the_table)
{
    static const char *const settings[] = {"Setting %1$d,%1$d.0625\n",
                                           "Gain of input %d: 1.03125\n", "Key%d\t100\n",
                                           "# %d,2,3\n", "Key%d=1.5;\n"};
    for (size_t i = 0; i < COUNT_OF(exports); i++)
        for (size_t j = 0; j < COUNT_OF(settings); j++)
            expect_export(&exports[i], settings[j], 700);
}

Test(layout, notes_beside_the_data_are_carried)
{
    log_file e = {"Record Length,61,,60,0.5\nSample Interval,1e-3,,61,1.5\nSource,CH1,,62,2.5\n",
                  ",,,%d.5,%g\n", "", ""};
    put_export(&e, "", 0);
    const pith_dataset *set = load("log", NULL);
    cr_expect_str_eq(joined(set->columns), "4,5");
    cr_expect_eq(set->data.rows, ROWS + 3);
    cr_expect_str_eq(pith_dataset_text(set, 2, 1), "CH1");
}

Test(layout, files_joined_end_to_end_are_one_table_and_every_other_line_is_counted)
{
    const pith_dataset *set =
        load_text("Run 1\na,b\nV,V\n1,2\n7,4\nDone\nRun 2\na,b\nV,V\n5,6\nDone\n", NULL);
    cr_expect_str_eq(table_of(set), "a,b=1 2;7 4;5 6");
    cr_expect_str_eq(joined(set->notices),
                     "skipped 2 lines above the rows; line 2 has the names,"
                     "skipped 5 lines that are not rows, the first on line 6");
}

Test(layout, rows_are_never_taken_for_a_preamble_or_a_trailer)
{
    static const log_file faulty[] = {
        {"n,a,b\n1,2,3\n2,open,shut\n", "%d,%g,%g\n", "", "line 3, column 'a'"},
        {"n,a\n1,2\n", "%d,%g,%g\n", "", "line 3 has 3 cells"},
        {"1,2\n", "%d,%g,%g\n", "", "--skip-lines N"},
        {"n,a,b\n", "%d,%g,%g\n", "60,1", "line 62 has 2 cells"},
        {"n,a,b\n", "%d,%g,%g\n", "\nm,c,d\n1,2,3\n", "line 63"},
    };
    for (size_t i = 0; i < COUNT_OF(faulty); i++) {
        put_export(&faulty[i], "", 0);
        EXPECT_HAS(refusal("log", NULL), faulty[i].columns);
    }
    put_export(&(log_file){"n,a,b\n", "%d,%g,%g\n", "", ""}, "%d,5\n", 40);
    EXPECT_HAS(refusal("log", NULL), "--header-line N");
    cr_expect_eq(load("log", OPTIONS(.header_line = 41))->data.rows, ROWS);
}

Test(layout, words_below_most_rows_are_no_header)
{
    EXPECT_HAS(text_refusal("5,2\n3,4\nopen,shut\n5,6\n", NULL), "line 3 looks like a header");
}

Test(layout, options_settle_doubt)
{
    const char *text = "0,1\n1,0\n0,1\n";
    cr_expect_str_eq(table_of(load_text(text, NULL)), "1,2=0 1;1 0;0 1");
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.header_line = 1))), "0,1=1 0;0 1");
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.header_line = PITH_NO_HEADER))),
                     "1,2=0 1;1 0;0 1");

    text = "3,2\n\na,b\n9,9\n5,6\n7,1\n";
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.skip_lines = 4))), "1,2=5 6;7 1");
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.skip_lines = 1))), "a,b=9 9;5 6;7 1");
    cr_expect_str_eq(table_of(load_text(text, OPTIONS(.header_line = 3, .skip_lines = 4))),
                     "a,b=5 6;7 1");
    EXPECT_HAS(text_refusal(text, OPTIONS(.header_line = 2)), "is blank");
    EXPECT_HAS(text_refusal(text, OPTIONS(.skip_lines = 9)), "ends at line 6");
}
