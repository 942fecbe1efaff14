/* Rows from a pipe. It does not block, so a reader that asked for more than it was sent fails. */
#include "support.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <unistd.h>

static pith_stream *stream;
static const pith_dataset *rows;
static int writer;

static void finish(void)
{
    pith_stream_close(stream);
    leave_scratch();
}

TestSuite(stream, .init = enter_scratch, .fini = finish);

static void start(const char *training, uint32_t window)
{
    int ends[2];
    cr_assert(pipe2(ends, O_NONBLOCK) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO);
    writer = ends[1];
    pith_model *model = model_of(load_text(training, OPTIONS(.window = window)), false);
    MUST(pith_stream_open("-", OPTIONS(.model = model), &stream, &error));
}

/* Sends the text, and gives the next row's values or the complaint about it. */
static const char *answer(const char *text)
{
    if (write(writer, text, strlen(text)) < 0 && *text)
        cr_assert_fail("the pipe is full");
    pith_status status = pith_stream_next(stream, &rows, &error);
    if (status != PITH_OK && status != PITH_BAD_DATA)
        cr_assert_fail("%s", error.message);
    return status ? error.message : rows ? values_of(rows) : "end";
}

#define EXPECT_ANSWER(text, expected)                                                              \
    do {                                                                                           \
        const char *got = answer(text);                                                            \
        EXPECT_HAS(got, expected);                                                                 \
    } while (0)

Test(stream, answers_each_line_and_outlives_bad_ones)
{
    start("a,b\n1,2\n", 1);
    EXPECT_ANSWER("Boiler\nb;label;a\r\n2,5;x;1\r", "1 2.5");
    cr_expect_str_eq(joined(rows->carried), "label");
    EXPECT_ANSWER("\n4;y;oops\n", "standard input: line 4, column 'a': 'oops'");
    EXPECT_ANSWER("4\n", "line 5 has 1 cell");
    EXPECT_ANSWER("4;\"y;3\n", "line 6 has a quote");
    EXPECT_ANSWER("\n4;y;3\n", "3 4");
    cr_expect(pith_dataset_line(rows, 0) == 8 && rows->notices.count == 0);
    cr_expect_str_eq(labels_of(rows), "y:1");
    cr_expect_str_eq(answer(";;\n"), "");
    cr_expect_str_eq(joined(rows->notices), "line 9 has nothing in it");
    cr_assert(write(writer, "6;x;5", 5) == 5 && close(writer) == 0);
    EXPECT_ANSWER("", "5 6");
    EXPECT_ANSWER("", "end");
}

Test(stream, uses_the_models_decimal_mark)
{
    start("site;a;b\nA;1.512;30,5\n", 1);
    EXPECT_ANSWER("site;a;b\nA;1.500;30\n", "1500 30");
    EXPECT_ANSWER("A;1.510;30,2\n", "1510 30.2");
    EXPECT_ANSWER("A;1.510;30.2\n", "another decimal mark");
}

Test(stream, follows_a_mark_that_is_plainly_the_other)
{
    start("a;b\n1,5;30\n", 1);
    EXPECT_ANSWER("a;b\n1;30\n", "1 30");
    EXPECT_ANSWER("1.5;30\n", "1.5 30");
    EXPECT_ANSWER("1.250;30\n", "1.25 30");
}

Test(stream, passes_a_preamble_with_numbers_and_counts_comments)
{
    start("time,a,b\n10:00,1,2\n", 1);
    EXPECT_ANSWER("Logger\nSamples,60,60\nGain,1,2\ntime,a,b\ns,V,V\n10:00,5,6\n", "5 6");
    cr_expect_str_eq(answer("# paused\n"), "");
    cr_expect_str_eq(joined(rows->notices), "skipped line 7, which is not a row");
    EXPECT_ANSWER("10:01,1700000001,3\n", "1.7e+09 3");
    cr_expect(((const double *)rows->data.values)[0] == 1700000001 && rows->data.lines[0] == 8);
}

/* Another process sends each line once the one before has been read. */
static void trickle(const char *text)
{
    cr_assert(fcntl(STDIN_FILENO, F_SETFL, 0) == 0);
    const pid_t test = getpid(); /* which may end before it has read every line */
    if (fork() != 0)
        return;
    for (size_t size; *text; text += size) {
        size = strcspn(text, "\n") + 1;
        int unread = write(writer, text, size) > 0;
        while (unread && getppid() == test && ioctl(STDIN_FILENO, FIONREAD, &unread) == 0)
            sched_yield();
    }
    _exit(0);
}

Test(stream, a_preamble_may_arrive_line_by_line)
{
    start("a,b\n1,2\n", 1);
    trickle("#group,false,true\nScope\nGain,1,2\na,b,Start,Step\nVolt,Volt,-1.0e-03,1.0e-05\n5."
            "125e0,6.125e0,\n1.5,2.5,\n3.5,4.5,\n");
    close(writer);
    cr_expect_str_eq(answer(""), "5.125 6.125");
}

Test(stream, needs_no_header)
{
    start("time,a,b\nMo,1,2\n", 1);
    EXPECT_ANSWER("5,7,3\n", "7 3");
    cr_expect_str_eq(pith_dataset_text(rows, 0, 0), "5");
}

Test(stream, a_short_first_line_is_enough)
{
    start("a\n1\n", 1);
    EXPECT_ANSWER("7\n", "7");
}

Test(stream, the_first_row_may_be_bad)
{
    start("a,b\n1,2\n", 1);
    EXPECT_ANSWER("a,b\n1,oops\n", "line 2, column 'b'");
    EXPECT_ANSWER("3,4\n", "3 4");
}

Test(stream, windows_slide)
{
    start("a\n1\n5\n", 2);
    cr_expect_str_eq(answer("day,a\nMo,1\n"), "");
    EXPECT_ANSWER("Tu,2\n", "1 2");
    EXPECT_ANSWER("We,x\n", "line 4");
    EXPECT_ANSWER("Th,3\n", "2 3");
    cr_expect_str_eq(pith_dataset_text(rows, 0, 0), "Th");
}

Test(stream, a_missing_column_ends_it)
{
    start("a,b\n1,2\n", 1);
    cr_assert(write(writer, "a,c\n1,2\n1,2\n1,2\n", 16) == 16);
    cr_expect_eq(pith_stream_next(stream, &rows, &error), PITH_BAD_FILE);
    EXPECT_HAS(error.message, "no column 'b'");
}

Test(stream, memory_stays_constant)
{
    start("a,b\n1,2\n", 1);
    answer("note,a,b,label\nfirst,1,2,0\n");
    size_t before = 0;
    for (int i = 0; i < 5000; i++) {
        answer(i % 2 ? "some words to carry along,1,2,1\n" : "bad,x,2,0\n");
        if (i == 100)
            before = mallinfo2().uordblks;
    }
    cr_expect_leq(mallinfo2().uordblks, before + 4096);
}

Test(stream, an_array_comes_whole)
{
    put_npy("a.npy", "<f4", false, "2, 1", (float[]){1, 2}, 8);
    pith_model *model = model_of(load("a.npy", NULL), false);
    MUST(pith_stream_open("a.npy", OPTIONS(.model = model), &stream, &error));
    MUST(pith_stream_next(stream, &rows, &error));
    cr_expect_str_eq(values_of(rows), "1;2");
    MUST(pith_stream_next(stream, &rows, &error));
    cr_expect_null(rows);
}
