/* PNG and JPEG files, and folders of them. */
#include "support.h"

#include <jpeglib.h>
#include <png.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(images, .init = enter_scratch, .fini = leave_scratch);

/* One line of pixels, as the file stores them. A palette is black, red. */
static void put_png(const char *path, uint32_t width, int colour, int depth, const char *line)
{
    FILE *file = create(path);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, width, 1, depth, colour, PNG_INTERLACE_ADAM7, 0, 0);
    if (colour == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (png_color[]){{0, 0, 0}, {255, 0, 0}}, 2);
    png_write_info(png, info);
    png_write_image(png, &(png_bytep){(png_bytep)line});
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

static void put_grey(const char *path, const char *line)
{
    put_png(path, (uint32_t)strlen(line), PNG_COLOR_TYPE_GRAY, 8, line);
}

/* Three flat blocks of 8x8 across and two down, of the values 10, 20 ... 60 in each channel. */
static void put_jpeg(const char *path, J_COLOR_SPACE space, uint8_t orientation)
{
    struct jpeg_compress_struct jpeg;
    struct jpeg_error_mgr errors;
    FILE *file = create(path);
    jpeg.err = jpeg_std_error(&errors);
    jpeg_create_compress(&jpeg);
    jpeg_stdio_dest(&jpeg, file);
    jpeg.image_width = 24;
    jpeg.image_height = 16;
    jpeg.in_color_space = space;
    int channels = jpeg.input_components = space == JCS_CMYK ? 4 : space == JCS_RGB ? 3 : 1;
    jpeg_set_defaults(&jpeg);
    jpeg_set_quality(&jpeg, 100, TRUE);
    jpeg_simple_progression(&jpeg);
    jpeg_start_compress(&jpeg, TRUE);
    uint8_t exif[32] = "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1";
    exif[25] = orientation;
    /* An editor's Exif segments, with no entries, stand on both sides of the camera's. */
    static const uint8_t empty[20] = "Exif\0\0MM\0*\0\0\0\x08";
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, empty, sizeof empty);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, exif, sizeof exif);
    jpeg_write_marker(&jpeg, JPEG_APP0 + 1, empty, sizeof empty);
    for (int y = 0; y < 16; y++) {
        uint8_t line[24 * 4];
        for (int i = 0; i < 24 * channels; i++)
            line[i] = channels == 4 && i % 4 == 3 ? 255 : 10 + i / channels / 8 * 10 + y / 8 * 30;
        jpeg_write_scanlines(&jpeg, &(JSAMPROW){line}, 1);
    }
    jpeg_finish_compress(&jpeg);
    jpeg_destroy_compress(&jpeg);
    fclose(file);
}

/* The tens of each block, line by line: "123/456/". */
static const char *blocks_of(const pith_dataset *set)
{
    static char text[16];
    char *out = text;
    const uint8_t *values = set->data.values;
    for (size_t y = 4; y < set->shape.height; y += 8) {
        for (size_t x = 4; x < set->shape.width; x += 8)
            *out++ = (char)('0' + values[y * set->shape.width + x] / 10);
        *out++ = '/';
    }
    *out = '\0';
    return text;
}

Test(images, png_of_each_kind_shows_as_in_a_viewer)
{
    static const struct {
        int colour, depth;
        const char *line, *expected;
    } cases[] = {
        {PNG_COLOR_TYPE_GRAY, 1, "\x40", "0 255"},
        {PNG_COLOR_TYPE_GRAY, 4, "\x1f", "17 255"},
        {PNG_COLOR_TYPE_GRAY, 16, "\1\2\xff\xff", "258 65535"},
        {PNG_COLOR_TYPE_PALETTE, 8, "\1\0", "255 0 0 0 0 0"},
        {PNG_COLOR_TYPE_RGB, 8, "\1\2\3\4\5\6", "1 2 3 4 5 6"},
        {PNG_COLOR_TYPE_RGB, 8, "\7\7\7\5\5\5", "7 5"},
        {PNG_COLOR_TYPE_GRAY_ALPHA, 8, "\0\0\0\x33", "255 204"},
        {PNG_COLOR_TYPE_RGB_ALPHA, 8, "\1\2\3\xff\1\2\3\0", "1 2 3 255 255 255"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_png("a", 2, cases[i].colour, cases[i].depth, cases[i].line);
        cr_expect_str_eq(values_of(load("a", NULL)), cases[i].expected, "case %zu", i);
    }
}

Test(images, jpeg_is_turned_as_its_camera_says)
{
    static const char *const upright[] = {"123/456/",  "321/654/",  "654/321/",  "456/123/",
                                          "14/25/36/", "41/52/63/", "63/52/41/", "36/25/14/"};
    static const J_COLOR_SPACE spaces[] = {JCS_GRAYSCALE, JCS_RGB, JCS_CMYK};
    for (size_t i = 0; i < COUNT_OF(upright); i++) {
        put_jpeg("a", spaces[i % 3], (uint8_t)(i + 1));
        cr_expect_str_eq(blocks_of(load("a", NULL)), upright[i], "orientation %zu", i + 1);
    }
}

Test(images, subfolders_are_labels)
{
    put_grey("pets/dog/10.png", "c");
    put_grey("pets/dog/9.PNG", "b");
    put_grey("pets/cat/old/no-ending", "a");
    put_text("pets/cat/._junk.png", "resource fork");
    put_text("pets/Thumbs.db", "x");
    const pith_dataset *set = load("pets/", NULL);
    cr_expect_str_eq(values_of(set), "97;98;99");
    cr_expect_str_eq(labels_of(set), "cat:0,dog:1,dog:1");
    cr_expect_str_eq(pith_dataset_text(set, 1, 0), "dog/9.PNG");
    EXPECT_HAS(joined(set->notices), "skipped 1 file that is not PNG or JPEG, such as Thumbs.db");
    set = load("pets/dog", NULL);
    cr_expect(!set->data.labels && set->carried.count == 1);
    cr_expect_str_eq(pith_dataset_text(set, 1, 0), "10.png");
    cr_expect_eq(load("pets", OPTIONS(.limit = 2))->data.rows, 2);
}

Test(images, links_are_followed_but_not_in_circles)
{
    put_grey("elsewhere/1.png", "b");
    put_grey("pets/cat/1.png", "a");
    cr_assert(symlink("../elsewhere", "pets/dog") == 0 && symlink("..", "pets/cat/up") == 0 &&
              mkfifo("pets/cat/pipe.png", 0600) == 0);
    cr_expect_str_eq(values_of(load("pets", NULL)), "97;98");
    cr_assert(symlink("nowhere", "pets/cat/2.png") == 0);
    EXPECT_HAS(refusal("pets", NULL), "cat/2.png");
}

Test(images, train_and_test_subfolders_are_splits)
{
    put_grey("parts/train/good/1.png", "a");
    put_grey("parts/test/bent/1.png", "b");
    cr_expect(pith_has_test_split("parts"));
    cr_expect_str_eq(labels_of(load("parts", NULL)), "good:0");
    cr_expect_str_eq(values_of(load("parts", OPTIONS(.split = PITH_SPLIT_TEST))), "98");
}

/* Puts an image of one pixel, 1, 2 and so on, in each of the subfolders that ',' separates. */
static void put_folders(const char *root, const char *subfolders)
{
    char list[128], *rest = list, path[256], pixel[2] = "\1";
    snprintf(list, sizeof list, "%s", subfolders);
    for (const char *name; (name = strsep(&rest, ",")); pixel[0]++) {
        snprintf(path, sizeof path, "%s/%s/a.png", root, name);
        put_grey(path, pixel);
    }
}

Test(images, only_the_training_split_trains)
{
    static const char *const cases[][3] = {
        /* subfolders, the training pixels, the test pixels */
        {"train/good,val/spot,ground_truth/spot", "1", "2"},
        {"Train,Test", "1", "2"},
        {"TRAINING,valid,testing", "1", "3"},
        {"training_set/a,validation/a,extra", "1", "2"},
        {"seg_train,seg_test,seg_pred,more", "1", "2"},
        {"train2017,val2017", "1", "2"},
        {"train/good,ground_truth/spot", "1", "1"},
        {"train/good,spare,old", "1", "1"},
        {"train/images,train/masks,test/images,test/masks", "1", "3"},
        {"train/bus,train/car,train/train,test/train", "1;2;3", "4"},
        {"good,Ground Truth", "1", "1"},
        {"invalid,valid", "1;2", "1;2"},
        {"mask,no_mask,test_tube,train_station", "1;2;3;4", "1;2;3;4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char root[] = {(char)('a' + i), '\0'};
        put_folders(root, cases[i][0]);
        cr_expect_str_eq(values_of(load(root, NULL)), cases[i][1], "%s", cases[i][0]);
        cr_expect_str_eq(values_of(load(root, OPTIONS(.split = PITH_SPLIT_TEST))), cases[i][2],
                         "%s", cases[i][0]);
        cr_expect_eq(pith_has_test_split(root), strcmp(cases[i][1], cases[i][2]) != 0, "%s",
                     cases[i][0]);
    }
}

Test(images, a_folder_whose_training_split_is_in_doubt_is_refused)
{
    put_folders("all", "bottle/train/good,bottle/test/bad,cable/Train/good,cable/Test/bad");
    EXPECT_HAS(refusal("all", NULL), "name one such set, as in all/bottle");
    cr_expect_str_eq(values_of(load("all/cable", NULL)), "3");
    put_folders("twice", "train,training,test");
    EXPECT_HAS(refusal("twice", NULL), "could be the training split");
    put_folders("vehicles", "bus,car,train");
    EXPECT_HAS(refusal("vehicles", NULL), "the training split or one class among 3");
}

Test(images, a_mixed_folder_takes_the_richest_form)
{
    put_grey("mix/1.png", "\2");
    put_png("mix/2.png", 1, PNG_COLOR_TYPE_RGB, 8, "\xff\0\0");
    put_png("mix/3.png", 1, PNG_COLOR_TYPE_GRAY, 16, "\0\5");
    cr_expect_str_eq(values_of(load("mix", NULL)), "514 514 514;65535 0 0;5 5 5");
    cr_expect_str_eq(values_of(load("mix", OPTIONS(.size = {1, 1, 1}, .limit = 2))), "2;76");
}

Test(images, mixed_sizes_need_a_size_which_the_model_remembers)
{
    put_grey("mix/1.png", "\x0a\x0a\x50\x50");
    put_grey("mix/2.png", "\x30");
    EXPECT_HAS(refusal("mix", NULL), "mix: 2.png: it is 1x1, but 1.png is 4x1; --size");
    const pith_dataset *set = load("mix", OPTIONS(.size = {2, 1, 0}));
    cr_expect_str_eq(values_of(set), "20 70;48 48"); /* as Pillow's bilinear filter gives */

    put_png("red.png", 1, PNG_COLOR_TYPE_RGB, 8, "\xff\0\0");
    cr_expect_str_eq(values_of(load("red.png", OPTIONS(.model = model_of(set, false)))), "76 76");
    pith_model *unresized = model_of(load("mix/1.png", NULL), false);
    EXPECT_HAS(refusal("red.png", OPTIONS(.model = unresized)),
               "the images are 1x1x1, but the model takes 4x1x1");
}

Test(images, damaged_files_are_named)
{
    size_t size;
    put_jpeg("whole", JCS_RGB, 1);
    const char *bytes = contents("whole", &size);
    put_bytes("a/cut.jpg", bytes, size - 40);
    EXPECT_HAS(refusal("a", NULL), "a: cut.jpg: the JPEG is damaged");
    put_grey("whole", "abc");
    bytes = contents("whole", &size);
    put_bytes("b/cut.png", bytes, size - 20);
    EXPECT_HAS(refusal("b", NULL), "b: cut.png: the PNG is damaged");
    put_text("c/page.jpeg", "<html>");
    EXPECT_HAS(refusal("c", NULL), "page.jpeg: it is not a PNG or JPEG image");
    put_text("d/notes.txt", "none");
    EXPECT_HAS(refusal("d", NULL), "the folder holds no PNG or JPEG images");
}
