/* The page's content, for every kind of model. */
#include "pith/io.h"
#include "pith/report.h"
#include "report/html.h"
#include "synthetic.h"

/* Destroys the model. */
static char *page_of(pith_model *model, const pith_data *data, const pith_report_input *input)
{
    char *html;
    size_t size;
    pith_diagnosis diagnosis;
    OK(pith_report_memory(model, data, input, NULL, &html, &size, &diagnosis, &last_error));
    pith_destroy(model);
    char *page = memcpy(scratch(size + 1, 1), html, size);
    free(html);
    cr_assert_str_eq(page + size - 8, "</html>\n");
    cr_assert_eq(diagnosis.count == 0, strstr(page, "id=\"healthy\"") != NULL);
    const char *training = strstr(page, "<h2>Training");
    cr_assert_not_null(training);
    for (size_t i = 0; i < diagnosis.count; i++) {
        const char *title = strstr(page, diagnosis.findings[i].title);
        cr_assert(title && title < training, "%s is not at the top", diagnosis.findings[i].id);
    }
    const char *const leaks[] = {"nan%", "inf%", ">nan", ">inf", "-nan", " nan", "(null)"};
    for (size_t i = 0; i < COUNT_OF(leaks); i++)
        cr_assert_null(strstr(page, leaks[i]), "%s: the page holds %s", current_case(), leaks[i]);
    return page;
}

static char *page_after(const pith_data *data, const char *settings)
{
    char all[256];
    snprintf(all, sizeof all, "epochs=2 %s", settings);
    return page_of(fitted_model(data, NULL, all), data, NULL);
}

/* Each of `phrases`, which '|' separates, is on the page or, after '!', is not. */
static void expect_phrases(const char *page, const char *phrases)
{
    char list[256], *rest = list;
    snprintf(list, sizeof list, "%s", phrases);
    for (const char *phrase; (phrase = strsep(&rest, "|"));) {
        bool absent = *phrase == '!';
        cr_assert_eq(!strstr(page, phrase + absent), absent, "%s: %s", current_case(), phrase);
    }
}

Test(report, shows_what_suits_each_model_of_images)
{
    static const char *const cases[][2] = {
        {"shape=8x8 latent=3",
         "KL per unit|The worst|From the prior|Between two rows|Along each|t-SNE|"
         "Nearest-neighbour|data:image/png|!latent plane|!Error per column"},
        {"shape=8x8", "latent plane|codes themselves|!t-SNE"},
        {"shape=8x8 latent=1", "codes themselves|!latent plane"},
        {"shape=8x8 model=ae", "From a mixture|!From the prior|!KL per unit"},
        {"shape=8x8 classes=4", "conditional|told the label"},
        {"shape=8x8 classes=4 model=ae likelihood=l1", "L1 likelihood"},
        {"shape=8x8 likelihood=gaussian scaling=standard", "Gaussian likelihood|data:image/png"},
        {"shape=8x4x2 likelihood=mse validation=0.2 patience=1", "validation|weights kept"},
        {"shape=8x8 conv=4 hidden=none", "convolutions|!hidden|data:image/png"},
        {"shape=4x4x4 samples=3 iwae=true", "data:image/png"}};
    pith_data data = spot_rows(40);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_phrases(page_after(&data, cases[i][0]), cases[i][1]);
}

Test(report, shrinks_large_colour_images)
{
    pith_data data = random_rows(3, (size_t)100 * 2 * 3, 1);
    /* The PNG's header, in base 64: 150 by 2 pixels of 8-bit colour. */
    expect_phrases(page_after(&data, "shape=100x2x3"), "SUhEUgAAAJYAAAACCAI|!Nearest-neighbour");
}

Test(report, shows_tables_with_missing_cells_and_windows)
{
    enum { ROWS = 60, COLUMNS = 4 };
    float *values = normal_floats((size_t)ROWS * COLUMNS);
    for (size_t i = 0; i < (size_t)ROWS * COLUMNS; i++)
        values[i] = i % 7 == 0 || i < COLUMNS ? NAN : i % COLUMNS == 2 ? 5 : values[i];
    pith_data data = float_rows(values, ROWS, COLUMNS);
    expect_phrases(page_after(&data, "scaling=standard likelihood=gaussian missing=true"),
                   "Error per column|Real against generated|column 4|!data:image/png");
    data = (pith_data){
        .values = values, .rows = ROWS - 2, .features = (size_t)3 * COLUMNS, .stride = COLUMNS};
    expect_phrases(
        page_after(&data, "scaling=standard likelihood=mse missing=true window=3 model=ae"),
        "windows of 3 rows and 4 columns|over the window|!column 5");
}

Test(report, keeps_the_digits_of_a_column_with_a_large_offset)
{
    enum { ROWS = 100 };
    double values[ROWS][2];
    for (size_t row = 0; row < ROWS; row++) {
        values[row][0] = 1.7e9 + (row ? 5 * random_normal() : 41);
        values[row][1] = 3;
    }
    pith_data data = {.values = values, .type = PITH_F64, .rows = ROWS, .features = 2};
    expect_phrases(page_after(&data, "scaling=standard likelihood=gaussian"),
                   "<b>1700000041|!rebuilt as 1.7e|!rebuilt as 1700000000<|&plusmn;0<");
}

/* Checks the first two pixels of the page's first picture, which are an original's. */
static void expect_first_picture(const char *page, float first, float second)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(page, "base64,");
    cr_assert_not_null(text);
    text += strlen("base64,");
    size_t count = strspn(text, digits);
    uint8_t *bytes = scratch(count, 1);
    for (size_t bit = 0; bit < 6 * count; bit++)
        bytes[bit / 8] |= (uint8_t)(((strchr(digits, text[bit / 6]) - digits) >> (5 - bit % 6) & 1)
                                    << (7 - bit % 8));
    pith_dataset *set;
    OK(pith_dataset_open_memory(bytes, 6 * count / 8, NULL, &set, &last_error));
    const uint8_t *pixels = set->data.values;
    cr_expect(fabsf(pixels[0] - first) <= 1 && fabsf(pixels[1] - second) <= 1, "%s: %d and %d",
              current_case(), pixels[0], pixels[1]);
    pith_dataset_close(set);
}

Test(report, draws_images_in_their_own_range)
{
    static const struct {
        float values[2], drawn[2]; /* the first pixel and the second */
        const char *settings;
    } cases[] = {{{0, 4095}, {0, 255}, ""},
                 {{-1, 1}, {0, 255}, ""},
                 {{200, 40}, {200, 40}, "invert=true"},
                 {{100, 200}, {100, 200}, "normalize=true likelihood=mse"},
                 {{120, 130}, {0, 255}, "normalize=true likelihood=mse"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        float *values = FLOATS((size_t)10 * SPOT_PIXELS);
        for (size_t j = 0; j < (size_t)10 * SPOT_PIXELS; j++)
            values[j] = cases[i].values[j % 2];
        pith_data data = float_rows(values, 10, SPOT_PIXELS);
        char settings[64];
        snprintf(settings, sizeof settings, "shape=8x8 %s", cases[i].settings);
        expect_first_picture(page_after(&data, settings), cases[i].drawn[0], cases[i].drawn[1]);
    }
}

Test(report, tells_close_values_apart)
{
    cr_assert_str_eq(pith_html_beside(1013.25, 1013.5).text, "1013.25");
    cr_assert_str_eq(pith_html_beside(1013.25, 3).text, "1013");
    cr_assert_str_eq(pith_html_count(1002003).text, "1,002,003");
}

Test(report, takes_a_model_without_history_or_shape_and_very_few_rows)
{
    for (size_t rows = 1; rows <= 5; rows++) {
        pith_data data = spot_rows(rows);
        pith_report_input input = {.shape = {rows % 2 ? 8 : 0, 8, 1}};
        expect_phrases(page_of(model_of(SPOT_PIXELS, "hidden=8 latent=3"), &data, &input),
                       rows % 2 ? "no history|data:image/png" : "no history|Error per column");
    }
}

Test(report, says_when_it_shows_a_sample_and_groups_rare_labels)
{
    enum { ROWS = 10001 };
    int32_t *labels = scratch(ROWS, sizeof *labels);
    for (int32_t row = 0; row < ROWS; row++)
        labels[row] = row % 2 ? 77 : -1;
    pith_data data = random_rows(ROWS, 2, 1);
    expect_phrases(page_of(model_of(2, "hidden=2 latent=1"), &data, NULL),
                   "sample of 10,000 of the 10,001");
    data.rows = 100;
    data.labels = labels;
    expect_phrases(page_of(model_of(2, "hidden=2 latent=1"), &data, NULL),
                   "</i>77<|no label|!sample of");
    for (int32_t row = 0; row < 100; row++)
        labels[row] = row;
    expect_phrases(page_of(model_of(2, "hidden=2 latent=1"), &data, NULL), "all others");
}

Test(report, escapes_the_users_text)
{
    const char *const names[] = {"<script>", "a&b", "\"'", "`%s`"};
    pith_data data = spot_rows(30);
    data.features = 4;
    pith_report_input input = {.model_name = "</title><script>",
                               .data_name = "<script>",
                               .column_names = names,
                               .label_names = names,
                               .label_count = 3};
    expect_phrases(page_of(model_of(4, "hidden=4 latent=2"), &data, &input),
                   "!<script|!a&b|&#60;script&#62;|a&#38;b|&#34;&#39;|`%s`");
}

Test(report, names_a_path_that_it_cannot_write)
{
    pith_data data = spot_rows(4);
    pith_model *model = model_of(SPOT_PIXELS, "hidden=4 latent=2");
    REFUSED(PITH_IO, "no-such-folder",
            pith_report(model, &data, NULL, NULL, "no-such-folder/r.html", NULL, &last_error));
    pith_destroy(model);
}
