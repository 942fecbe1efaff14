/* NumPy archives. */
#include "support.h"

#include <zip.h>

TestSuite(npz, .init = enter_scratch, .fini = leave_scratch);

/* Zips the files that ',' separates as "a.npz", with the 64-bit fields that NumPy writes. */
static void put_zip(const char *files, bool deflated)
{
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", files);
    zipFile zip = zipOpen64("a.npz", APPEND_STATUS_CREATE);
    for (const char *name; (name = strsep(&rest, ","));) {
        size_t size;
        const char *bytes = contents(name, &size);
        cr_assert_eq(zipOpenNewFileInZip64(zip, name, NULL, NULL, 0, NULL, 0, NULL,
                                           deflated ? Z_DEFLATED : 0, deflated, 1),
                     ZIP_OK);
        cr_assert_eq(zipWriteInFileInZip(zip, bytes, (unsigned)size), ZIP_OK);
    }
    cr_assert_eq(zipClose(zip, NULL), ZIP_OK);
}

static void put_rows(const char *name, float first)
{
    put_npy(name, "<f4", false, "2, 2", (float[]){first, 2, 3, 4}, 16);
}

static void put_labels(const char *name, int64_t first)
{
    put_npy(name, "<i8", false, "2,", (int64_t[]){first, 0}, 16);
}

Test(npz, a_single_array_stored_or_deflated_from_a_file_or_memory)
{
    put_rows("arr_0.npy", 1);
    for (int deflated = 0; deflated < 2; deflated++) {
        put_zip("arr_0.npy", deflated);
        cr_expect_str_eq(values_of(load("a.npz", NULL)), "1 2;3 4");
        cr_expect_not(pith_has_test_split("a.npz"));
        size_t size;
        const char *bytes = contents("a.npz", &size);
        pith_dataset *set;
        MUST(pith_dataset_open_memory(bytes, size, NULL, &set, &error));
        cr_expect_str_eq(values_of(set), "1 2;3 4");
        pith_dataset_close(set);
    }
}

Test(npz, rows_and_labels_in_any_case_and_order)
{
    put_rows("X.npy", 1);
    put_rows("x.npy", 1);
    put_labels("y.npy", 7);
    put_labels("Y.npy", 7);
    static const char *const archives[] = {"X.npy,y.npy", "Y.npy,x.npy"};
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        put_zip(archives[i], true);
        const pith_dataset *set = load("a.npz", OPTIONS(.split = PITH_SPLIT_TEST));
        cr_expect_str_eq(values_of(set), "1 2;3 4");
        cr_expect_str_eq(labels_of(set), "7:7,0:0");
    }
    cr_expect_str_eq(labels_of(load("a.npz", OPTIONS(.limit = 1))), "7:7");
    put_text("labels", "3\n4\n");
    cr_expect_str_eq(labels_of(load("a.npz", OPTIONS(.labels = "labels"))), "3:3,4:4");

    put_rows("y.npy", 1);
    put_zip("X.npy,y.npy", false);
    EXPECT_HAS(joined(load("a.npz", NULL)->notices), "not used: y has 2 values in a row");
    put_npy("y.npy", "|u1", false, "3,", "abc", 3);
    put_zip("X.npy,y.npy", false);
    EXPECT_HAS(refusal("a.npz", NULL), "3 labels for 2 rows");
}

Test(npz, splits)
{
    put_rows("x_train.npy", 1);
    put_rows("x_test.npy", 5);
    put_rows("val_images.npy", 6);
    put_labels("y_train.npy", 1);
    put_labels("y_test.npy", 5);
    put_zip("x_test.npy,x_train.npy,val_images.npy,y_train.npy,y_test.npy", false);
    cr_expect(pith_has_test_split("a.npz"));
    const pith_dataset *set = load("a.npz", NULL);
    cr_expect_str_eq(values_of(set), "1 2;3 4");
    cr_expect_str_eq(labels_of(set), "1:1,0:0");
    set = load("a.npz", OPTIONS(.split = PITH_SPLIT_TEST));
    cr_expect_str_eq(values_of(set), "5 2;3 4");
    cr_expect_str_eq(labels_of(set), "5:5,0:0");

    put_zip("x_train.npy,y_train.npy,val_images.npy", false);
    set = load("a.npz", OPTIONS(.split = PITH_SPLIT_TEST));
    cr_expect_str_eq(values_of(set), "6 2;3 4");
    cr_expect_null(set->data.labels);
}

Test(npz, a_doubtful_choice_is_refused_with_the_names)
{
    put_rows("left.npy", 1);
    put_rows("right.npy", 1);
    put_zip("left.npy,right.npy", true);
    EXPECT_HAS(refusal("a.npz", NULL), "which of its arrays to read: left, right.");
    put_rows("X.npy", 1);
    put_rows("x_train.npy", 1);
    put_zip("X.npy,x_train.npy", true);
    EXPECT_HAS(refusal("a.npz", NULL), "X, x_train");
    put_text("sheet.xml", "<a/>");
    put_zip("sheet.xml", true);
    EXPECT_HAS(refusal("a.npz", NULL), "a zip archive (or .xlsx) without NumPy arrays");
}

Test(npz, a_header_that_promises_too_much_reserves_nothing)
{
    put_npy("X.npy", "<f8", false, "100000000, 2", (double[]){1, 2}, 16);
    put_zip("X.npy", true);
    EXPECT_HAS(refusal("a.npz", NULL), "promises 100000000 rows, but it holds 1");
}

Test(npz, damage_anywhere_is_refused_or_harmless)
{
    enum { END_RECORD_BYTES = 22 }; /* whose last fields may be lost unnoticed */
    put_rows("X.npy", 1);
    for (int deflated = 0; deflated < 2; deflated++) {
        put_zip("X.npy", deflated);
        size_t size, refused = 0;
        char bytes[512];
        const char *whole = contents("a.npz", &size);
        memcpy(bytes, whole, size);
        for (size_t at = 4; at < size; at++) {
            pith_dataset *set;
            if (at < size - END_RECORD_BYTES)
                cr_expect_neq(pith_dataset_open_memory(bytes, at, NULL, &set, &error), PITH_OK,
                              "cut at %zu", at);
            bytes[at] ^= 0x10;
            if (pith_dataset_open_memory(bytes, size, NULL, &set, &error) == PITH_OK)
                cr_expect_str_eq(values_of(set), "1 2;3 4", "byte %zu", at);
            refused += !set;
            pith_dataset_close(set);
            bytes[at] ^= 0x10;
        }
        cr_expect_gt(refused, size / 2);
    }
}
