/* The writers, and reading back what they wrote. */
#include "support.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>

TestSuite(write, .init = enter_scratch, .fini = leave_scratch);

Test(write, codes_read_back_as_they_were)
{
    float values[10][2];
    for (size_t i = 0; i < 10; i++) {
        values[i][0] = (float)i; /* as an index would count */
        values[i][1] = expf(9.0F * (float)i - 40);
    }
    pith_output output = {.values = values[0], .rows = 10, .features = 2, .prefix = "z"};
    static const char *const paths[] = {"codes.csv", "codes.NPY"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        MUST(pith_write(paths[i], &output, &error));
        const pith_dataset *set = load(paths[i], NULL);
        cr_assert(set->data.rows == 10 && set->data.features == 2 && !set->notices.count);
        float read[10][2];
        for (size_t row = 0; row < set->data.rows; row++)
            pith_data_row(&set->data, row, read[row]);
        cr_expect_arr_eq(read, values, sizeof values);
    }
}

Test(write, csv_carries_text_as_text)
{
    const pith_dataset *set =
        load_text("note,-a,label\n=1+1,1,-1\n\"x,\"\"y\"\"\",2,1\n@z,3,1\n", OPTIONS(.window = 2));
    pith_output output = {.values = (float[]){0.5F, NAN, -2, 1e20F},
                          .rows = 2,
                          .features = 2,
                          .names = set->columns,
                          .source = set};
    MUST(pith_write("out.csv", &output, &error));
    cr_expect_str_eq(contents("out.csv", NULL),
                     "note,label,'-a[-1],'-a\n\"x,\"\"y\"\"\",1,0.5,\n'@z,1,-2,1e+20\n");
    cr_expect_str_eq(joined(load("out.csv", OPTIONS(.columns = "-a"))->columns), "-a");

    FILE *file = create("cells");
    static const char *const cells[] = {"-1.5", "-1+1", "=A1", "\tx"};
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        pith_csv_write_text(file, cells[i]);
    fclose(file);
    cr_expect_str_eq(contents("cells", NULL), "-1.5'-1+1'=A1\"'\tx\"");
}

Test(write, csv_gets_labels_and_a_header_that_is_not_numbers)
{
    put_text("labels", "4\n");
    const pith_dataset *set = load_text("7,5\n", OPTIONS(.labels = "labels"));
    pith_output output = {
        .values = (float[]){7, 5}, .rows = 1, .features = 2, .names = set->columns, .source = set};
    MUST(pith_write("out.csv", &output, &error));
    cr_expect_str_eq(contents("out.csv", NULL), "label,x0,x1\n4,7,5\n");
}

Test(write, images_make_a_grid_or_an_array)
{
    pith_output output = {.values = (float[]){0, 1, 2, -1, NAN, 0.5F},
                          .rows = 3,
                          .features = 2,
                          .shape = {1, 2, 1},
                          .full_scale = 2};
    MUST(pith_write("grid.png", &output, &error));
    cr_expect_str_eq(values_of(load("grid.png", NULL)), "0 255 128 0 0 0 64 0");
    void *bytes;
    size_t size, file_size;
    MUST(pith_write_png_memory(&output, &bytes, &size, &error));
    const char *file = contents("grid.png", &file_size);
    cr_expect(size == file_size && memcmp(bytes, file, size) == 0);
    free(bytes);
    output.zero_level = -1;
    MUST(pith_write("grid.png", &output, &error));
    cr_expect_str_eq(values_of(load("grid.png", NULL)), "85 255 170 0 0 0 128 0");
    MUST(pith_write("all.npy", &output, &error));
    cr_expect_eq(load("all.npy", NULL)->shape.height, 2);

    cr_expect_eq(pith_write_check("a.png", (pith_shape){0}, &error), PITH_INVALID);
    cr_expect_eq(pith_write_check("a.txt", output.shape, &error), PITH_INVALID);
    EXPECT_HAS(error.message, ".csv, .npy or .png");
}

Test(write, a_full_disk_leaves_the_old_file)
{
    static const char *const paths[] = {"a.csv", "a.npy", "a.png"};
    static float values[64 * 64];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = fabsf(sinf((float)(i * i)));
    pith_output output = {
        .values = values, .rows = 1, .features = COUNT_OF(values), .shape = {64, 64, 1}};
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        put_text(paths[i], "old");
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, usual.rlim_max});
        pith_status status = pith_write(paths[i], &output, &error);
        setrlimit(RLIMIT_FSIZE, &usual);
        cr_expect_eq(status, PITH_IO);
        EXPECT_HAS(error.message, paths[i]);
        cr_expect_str_eq(contents(paths[i], NULL), "old");
    }
    glob_t left;
    cr_expect(glob("*", 0, NULL, &left) == 0 && left.gl_pathc == COUNT_OF(paths));
    globfree(&left);
}
