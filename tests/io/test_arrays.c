/* IDX and NumPy files, MNIST-style folders and files of labels. */
#include "support.h"

#include <unistd.h>

TestSuite(arrays, .init = enter_scratch, .fini = leave_scratch);

static const uint8_t pixels[] = {0, 1, 2, 255, 4, 5, 6, 7}, digits[] = {3, 1};
static const char pixel_text[] = "0 1 2 255;4 5 6 7";

Test(arrays, idx_is_known_by_content_not_name)
{
    put_idx("raw", 2, 2, pixels);
    put_idx("packed.gz", 2, 2, pixels);
    cr_assert(rename("raw", "raw.gz") == 0 && rename("packed.gz", "packed.csv") == 0);
    cr_expect_str_eq(values_of(load("raw.gz", NULL)), pixel_text);
    const pith_dataset *set = load("packed.csv", NULL);
    cr_expect_str_eq(values_of(set), pixel_text);
    cr_expect(set->data.type == PITH_U8 && !set->data.packed);
    cr_expect(set->shape.width == 2 && set->shape.height == 2 && set->shape.channels == 1);
    cr_expect_str_eq(values_of(load("packed.csv", OPTIONS(.limit = 1))), "0 1 2 255");
}

Test(arrays, mnist_folders_under_each_naming)
{
    static const char *const forms[][2] = {
        {"a", "a/%s-%s-idx3-ubyte"},
        {"b/", "b/%s-%s.idx3-ubyte"},
        {"c [1]", "c [1]/%s-%s-idx3-ubyte.gz"},
        {"d", "d/MNIST/raw/%s-%s-idx3-ubyte"},
        {"d/MNIST", "d/MNIST/raw/%s-%s-idx3-ubyte.gz"},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char path[64];
        for (size_t file = 0; file < 4; file++) {
            bool test = file / 2, labels = file % 2;
            snprintf(path, sizeof path, forms[i][1], test ? "t10k" : "train",
                     labels ? "labels" : "images");
            put_idx(path, test ? 1 : 2, labels ? 0 : 2, labels ? digits : pixels);
        }
        const pith_dataset *set = load(forms[i][0], NULL);
        cr_expect_str_eq(values_of(set), pixel_text);
        cr_expect_str_eq(labels_of(set), "3:3,1:1");
        cr_expect_str_eq(labels_of(load(forms[i][0], OPTIONS(.limit = 1))), "3:3");
        cr_expect_eq(load(forms[i][0], OPTIONS(.split = PITH_SPLIT_TEST))->data.rows, 1);
        cr_expect(pith_has_test_split(forms[i][0]));
    }
    put_idx("d/FashionMNIST/raw/train-images-idx3-ubyte", 2, 2, pixels);
    EXPECT_HAS(refusal("d", NULL), "could be meant");
    cr_expect_not(pith_has_test_split("d/FashionMNIST"));
    const pith_dataset *set = load("d/FashionMNIST", OPTIONS(.split = PITH_SPLIT_TEST));
    EXPECT_HAS(joined(set->notices), "there are no test images");
}

Test(arrays, failed_downloads_name_the_file_and_the_cause)
{
    put_text("m/train-images-idx3-ubyte.gz", "\n<!DOCTYPE html>\n<html>404</html>\n");
    EXPECT_HAS(refusal("m", NULL), "m/train-images-idx3-ubyte.gz: it is a web page");
    EXPECT_HAS(refusal("absent", NULL), "absent: No such file");

    size_t size;
    char bytes[128];
    put_idx("whole.gz", 2, 2, pixels);
    const char *whole = contents("whole.gz", &size);
    memcpy(bytes, whole, size);
    for (size_t cut = 2; cut < size; cut++) {
        put_bytes("cut.gz", bytes, cut);
        EXPECT_HAS(refusal("cut.gz", NULL), "cut.gz: the gzip data is cut off");
    }
    bytes[size - 6] ^= 1;
    put_bytes("flipped.gz", bytes, size);
    EXPECT_HAS(refusal("flipped.gz", NULL), "damaged");
}

Test(arrays, a_header_that_promises_too_much_reserves_nothing)
{
    /* A petabyte: reserving it first would give another message. */
    uint8_t bytes[20] = {0, 0, 8, 3, 0x40, 0, 0, 0, 0, 0, 4, 0, 0, 0, 4, 0};
    put_bytes("raw", bytes, sizeof bytes);
    put_gzip("packed", bytes, sizeof bytes);
    EXPECT_HAS(refusal("raw", NULL), "the header promises 1073741824 rows, but it holds 0");
    EXPECT_HAS(refusal("packed", NULL), "the header promises 1073741824 rows, but it holds 0");
    bytes[4] = 0x80;
    put_bytes("raw", bytes, sizeof bytes);
    EXPECT_HAS(refusal("raw", NULL), "the limit is");
    put_npy("wide", "<f4", false, "1, 4294967296, 4294967296", "", 0);
    EXPECT_HAS(refusal("wide", NULL), "longer than the limit");
    put_bytes("long", (uint8_t[]){0, 0, 8, 1, 0, 0, 0, 1, 5, 6}, 10);
    EXPECT_HAS(refusal("long", NULL), "more than the 1 rows");
}

Test(arrays, numpy_types)
{
    const struct {
        const char *type;
        const void *values;
        size_t size;
        const char *expected;
    } cases[] = {
        {"|b1", "\1\0", 2, "1;0"},
        {"|i1", "\xfe\x7f", 2, "-2;127"},
        {"<u2", (uint16_t[]){65535, 2}, 4, "65535;2"},
        {">u2", "\1\2\0\3", 4, "258;3"},
        {">i2", "\xff\xfe\0\3", 4, "-2;3"},
        {"<i4", (int32_t[]){-70000, 2}, 8, "-70000;2"},
        {"<u4", (uint32_t[]){4000000000U, 2}, 8, "4e+09;2"},
        {"<i8", (int64_t[]){-5000000000, 2}, 16, "-5e+09;2"},
        {"<f2", (uint16_t[]){0xC100, 0x0001}, 4, "-2.5;5.960464e-08"},
        {"<f4", (float[]){NAN, 0.5F}, 8, "nan;0.5"},
        {">f4", "\x3f\xc0\0\0\xc0\0\0\0", 8, "1.5;-2"},
        {"<f8", (double[]){1e30, -0.25}, 16, "1e+30;-0.25"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_npy("a", cases[i].type, false, "2,", cases[i].values, cases[i].size);
        cr_expect_str_eq(values_of(load("a", NULL)), cases[i].expected, "%s", cases[i].type);
    }
    put_npy("a", "|O", false, "1,", pixels, 8);
    EXPECT_HAS(refusal("a", NULL), "Python objects");
    put_npy("a", "<c8", false, "1,", pixels, 8);
    EXPECT_HAS(refusal("a", NULL), "complex numbers");
    put_npy("a", "<f4", false, "0, 3", pixels, 0);
    EXPECT_HAS(refusal("a", NULL), "no rows");
}

Test(arrays, numpy_orders)
{
    static const uint8_t counting[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
    put_npy("a", "|u1", true, "2, 3", counting, 6);
    cr_expect_str_eq(table_of(load("a", NULL)), "1,2,3=0 2 4;1 3 5");
    cr_expect_str_eq(values_of(load("a", OPTIONS(.limit = 1))), "0 2 4");
    put_npy("a", "|u1", true, "2, 2, 3", counting, 12);
    cr_expect_str_eq(values_of(load("a", NULL)), "0 4 8 2 6 10;1 5 9 3 7 11");
    put_npy("a", "|u1", false, "1, 3, 1, 5", counting, 15);
    const pith_dataset *set = load("a", NULL);
    cr_expect_str_eq(values_of(set), "0 5 10 1 6 11 2 7 12 3 8 13 4 9 14");
    cr_expect(set->shape.width == 5 && set->shape.height == 1 && set->shape.channels == 3);
}

Test(arrays, declared_missing_numbers_reach_the_schema)
{
    put_npy("a.npy", "<f4", false, "2, 1", (float[]){1, -9999}, 8);
    const pith_schema *schema = load("a.npy", OPTIONS(.missing_values = "-9999"))->data.schema;
    cr_expect(schema->missing_number_count == 1 && schema->missing_numbers[0] == -9999);
}

Test(arrays, other_integers_are_packed_without_loss)
{
    const struct {
        int64_t value;
        pith_type type;
    } cases[] = {{255, PITH_U8}, {256, PITH_U16},     {65535, PITH_U16},    {65536, PITH_F32},
                 {-1, PITH_F32}, {1 << 24, PITH_F32}, {20240101, PITH_F64}, {-20240101, PITH_F64}};
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        int64_t value = cases[i / 2].value;
        if (i % 2)
            put_npy("a", "<i8", false, "1, 1, 2", (int64_t[]){value, 0}, 16);
        else
            put_npy("a", "<i4", false, "1, 2", (int32_t[]){(int32_t)value, 0}, 8);
        pith_data data = load("a", NULL)->data;
        float first[2];
        pith_data_row(&data, 0, first);
        cr_expect(data.packed && data.type == cases[i / 2].type, "case %zu", i);
        cr_expect_eq(data.type == PITH_F64 ? *(const double *)data.values : first[0],
                     (double)value);
    }
    put_npy("a", "|u1", false, "1, 1, 2", pixels, 2);
    cr_expect_not(load("a", NULL)->data.packed);
}

Test(arrays, a_large_file_is_mapped)
{
    put_npy("large.npy", "<f4", false, "1000000, 4", (float[]){1, 2, 3, 4}, 16);
    cr_assert(truncate("large.npy", 128 + 16000000) == 0);
    const pith_dataset *set = load("large.npy", NULL);
    const float *values = set->data.values;
    FILE *file = fopen("large.npy", "r+b");
    cr_assert(file && fseek(file, 128, SEEK_SET) == 0);
    fwrite(&(float){9}, sizeof(float), 1, file);
    fclose(file);
    cr_expect(values[0] == 9 && values[3] == 4 && set->data.rows == 1000000);
}

Test(arrays, labels_from_a_file)
{
    const pith_read_options *options = OPTIONS(.labels = "labels");
    put_idx("images", 2, 2, pixels);
    put_npy("labels", "<i8", false, "2,", (int64_t[]){1, -1}, 16);
    cr_expect_str_eq(labels_of(load("images", options)), "1:1,-1:0");
    static const char *const texts[] = {"dog\ncat\n", "label\r\n\"dog\"\r\ncat",
                                        ",class\n0,dog\n1,cat\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        put_text("labels", texts[i]);
        cr_expect_str_eq(labels_of(load("images", options)), "dog:1,cat:0");
    }
    put_text("labels", "1\n2\n3\n");
    EXPECT_HAS(refusal("images", options), "labels: it has 3 labels for 2 rows");
    EXPECT_HAS(refusal("images", OPTIONS(.ignore = "1")), "--ignore is for CSV files");
}
